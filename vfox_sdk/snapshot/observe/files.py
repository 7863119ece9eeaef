"""The files that a trial sees: the real ones, confined, less the download that was never made."""

import os
import re
from collections.abc import Callable
from contextlib import suppress

from ...model.platform import Platform
from ...system.confinement import ConfinedFiles
from ...system.files import is_inside, with_native_separators
from .known_commands import OS_RELEASE

_ABOUT_THE_DISTRIBUTION = re.compile(r"/(etc|usr/lib)/([\w-]+-release|debian_version)|/lib/ld-musl-[\w.]+")


class TrialFiles(ConfinedFiles):
    """Calls `on_missing` with each path that the plugin wants and that is not there.

    With `assumes_files`, every file under `root` seems to exist, and so does the folder of every file written. The
    files that tell Linux distributions apart are those of Ubuntu, whatever this machine is.
    """

    def __init__(
        self, root: str, on_missing: Callable[[str], object], platform: Platform, *, assumes_files: bool
    ) -> None:
        super().__init__(root)
        self._on_missing = on_missing
        self._trial_root, self._platform, self._assumes_files = root, platform, assumes_files
        # Set once a command would have made a folder: any that a write lacks is then taken to be that one.
        self.makes_folders = False
        self._stand_in = os.path.join(root, "stand-in")
        self._has_own_files = False
        self.written_names: set[str] = set()

    @property
    def has_changed(self) -> bool:
        """Whether `root` may hold anything that it did not at first."""
        return self._has_written or self._has_own_files

    @property
    def temp_dir(self) -> str:
        self._has_own_files = True
        return super().temp_dir

    def for_reading(self, path: str) -> str:
        if _ABOUT_THE_DISTRIBUTION.fullmatch(path):
            return self._distribution_file(path)
        real = super().for_reading(self._native(path))
        if os.path.exists(real):
            return real
        self._on_missing(path)
        if not self._is_assumed(real):
            return real
        self._has_own_files = True
        with open(self._stand_in, "ab"):
            return self._stand_in

    def for_writing(self, path: str, *, follow: bool = True) -> str:
        real = super().for_writing(self._native(path), follow=follow)
        self.written_names.add(os.path.basename(real))
        if not os.path.isdir(folder := os.path.dirname(real)):
            if not self.makes_folders:
                self._on_missing(path)
            if self._assumes_files or self.makes_folders:
                with suppress(OSError):
                    os.makedirs(folder)
        return real

    def link_status(self, path: str) -> os.stat_result:
        self._expect(path)
        return super().link_status(self._native(path))

    def list_folder(self, path: str) -> list[str]:
        # Whatever it holds, a real install would have put more there.
        self._on_missing(path)
        return super().list_folder(self._native(path))

    def replace(self, source: str, target: str) -> None:
        self._expect(source)
        super().replace(self._native(source), self._native(target))

    def remove(self, path: str) -> None:
        self._expect(path)
        super().remove(self._native(path))

    def _distribution_file(self, path: str) -> str:
        stand_in = os.path.join(self._trial_root, os.path.basename(path))
        if path.endswith("/os-release") and self._platform.os == "linux":
            self._has_own_files = True
            with open(stand_in, "wb") as file:
                file.write(OS_RELEASE.encode() + b"\n")
        return stand_in

    def _expect(self, path: str) -> None:
        """Note that an entry is missing, and make it if it is assumed to exist."""
        if self.for_reading(path) == self._stand_in:
            with suppress(OSError), open(self.for_writing(path), "ab"):
                pass

    def _native(self, path: str) -> str:
        """A plugin that takes itself to be on Windows may write backslashes."""
        return with_native_separators(path) if self._platform.os == "windows" else path

    def _is_assumed(self, real: str) -> bool:
        return self._assumes_files and is_inside(os.path.abspath(real), self._trial_root)
