"""The files that a trial sees: the real ones, and those that are made up."""

import os
import re
import stat
from collections.abc import Callable
from contextlib import suppress
from itertools import count
from pathlib import Path

from ..model.platform import Platform
from ..system.disk.confinement import ConfinedFiles
from ..system.disk.files import Files, is_inside, with_native_separators
from ..system.disk.folders import is_link
from ..system.origins import ignored_by_git
from .commands import MADE_UP_NAME
from .folders import Folders
from .known_commands import OS_RELEASE

_MOST_DESCRIBED = 50
_LONGEST_DESCRIBED = 1 << 16
_ABOUT_THE_DISTRIBUTION = re.compile(r"/(etc|usr/lib)/([\w-]+-release|debian_version)|/lib/ld-musl-[\w.]+")


class TrialFiles(Files):
    """`on_missing` gets each path that the plugin wants and that is not there, and says whether it should seem to be.

    A Lua file in the plugin's own folder never is: `require` looks in several places, and finds nothing in most. The
    files that tell Linux distributions apart are those of Ubuntu, whatever this machine is.
    """

    def __init__(self, folders: Folders, platform: Platform, on_missing: Callable[[str], bool]) -> None:
        super().__init__(folders.top)
        self._folders, self._platform, self._on_missing = folders, platform, on_missing
        # Set once a command would have made a folder: any that a write lacks is then taken to be that one.
        self.makes_folders = False
        # Where the plugin sees each of the author's folders whose line ends must make no difference.
        self.checkouts: dict[str, Path] = {}
        self._stand_in = os.path.join(folders.top, "stand-in")
        self.changed_paths: list[str] = []
        self._numbers = count(1_000_001)

    @property
    def temp_dir(self) -> str:
        return self._folders.temp

    def unique_path(self, folder: str, prefix: str = "") -> str:
        # Nobody else has this view, so each life can have the same names.
        return os.path.join(folder, f"{prefix}{next(self._numbers)}")

    def for_reading(self, path: str) -> str:
        if _ABOUT_THE_DISTRIBUTION.fullmatch(path):
            return self._distribution_file(path)
        real = super().for_reading(path := self._native(path))
        is_module = path.endswith(".lua") and path.startswith(self._folders.plugin)
        if is_module:
            return real
        if os.path.exists(real):
            return self._as_committed(path, real)
        return _made_up(self._stand_in) if self._on_missing(path) else real

    def _as_committed(self, path: str, real: str) -> str:
        """A text file of a checkout, without the CRLF that git may have given it."""
        for seen, checkout in self.checkouts.items():
            if is_inside(path, seen) and os.path.isfile(real) and os.path.getsize(real) <= _LONGEST_DESCRIBED:
                name = Path(os.path.relpath(path, seen))
                with suppress(OSError):
                    content, original = Path(real).read_bytes(), (checkout / name).read_bytes()
                    has_crlf = content == original and b"\r\n" in content and b"\0" not in content
                    if has_crlf and not ignored_by_git(checkout, [name.as_posix()]):
                        copy = Path(f"{self._stand_in}-{hash(path)}")
                        copy.write_bytes(content.replace(b"\r\n", b"\n"))
                        return str(copy)
        return real

    def for_writing(self, path: str, *, follow: bool = True) -> str:
        real = super().for_writing(self._native(path), follow=follow)
        self.changed_paths.append(self._native(path))
        folder = os.path.dirname(real)
        if not os.path.isdir(folder) and (self.makes_folders or self._on_missing(self._native(path))):
            with suppress(OSError):
                os.makedirs(folder)
        return real

    def link_status(self, path: str) -> os.stat_result:
        self._expect(path)
        return super().link_status(self._native(path))

    def list_folder(self, path: str) -> list[str]:
        # Whatever it holds, a real install might have put more there.
        self._on_missing(self._native(path))
        return super().list_folder(self._native(path))

    def replace(self, source: str, target: str) -> None:
        self._expect(source)
        super().replace(self._native(source), self._native(target))

    def remove(self, path: str) -> None:
        self.changed_paths.append(self._native(path))
        self._expect(path)
        super().remove(self._native(path))

    def remove_tree(self, path: str) -> None:
        self.changed_paths.append(self._native(path))
        super().remove_tree(self._native(path))

    def describe_changes(self, named_in: str | None = None) -> dict[str, bytes | str]:
        """What is now at each of `changed_paths`, or those that a line names. Of very many, the first stand for all."""
        first = list(dict.fromkeys(self.changed_paths))[:_MOST_DESCRIBED]
        paths = (path for path in first if named_in is None or os.path.basename(path) in named_in)
        # Whether a folder such as /tmp is there, or is a link, depends on the machine.
        own = (path for path in paths if is_inside(path, self._folders.top) or not os.path.isdir(path))
        return {path: self._describe(path) for path in own}

    def _describe(self, path: str) -> bytes | str:
        try:
            status = super().link_status(path)
            if is_link(status):
                return f"a link to {self.read_link(path)}"
            if stat.S_ISDIR(status.st_mode):
                return "a folder"
            with open(super().for_reading(path), "rb") as file:
                return file.read() if status.st_size <= _LONGEST_DESCRIBED else "a long file"
        except (OSError, ValueError):
            return "nothing"

    def _distribution_file(self, path: str) -> str:
        stand_in = f"{self._stand_in}-{os.path.basename(path)}"
        if path.endswith("/os-release") and self._platform.os == "linux":
            with open(stand_in, "wb") as file:
                file.write(OS_RELEASE.encode() + b"\n")
        return stand_in

    def _expect(self, path: str) -> None:
        """Note that an entry is missing, and make it if it should seem to exist."""
        if self.for_reading(path) == self._stand_in:
            with suppress(OSError):
                _made_up(self.for_writing(path))

    def _native(self, path: str) -> str:
        """A plugin that takes itself to be on Windows may write backslashes."""
        return self.located(with_native_separators(path) if self._platform.os == "windows" else path)


def _made_up(path: str) -> str:
    with open(path, "wb") as file:
        file.write(MADE_UP_NAME.encode())
    return path


class ConfinedTrialFiles(TrialFiles, ConfinedFiles):
    """The files of each trial whose commands do not run. One that does must find what Lua has written."""
