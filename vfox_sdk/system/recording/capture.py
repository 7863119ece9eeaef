"""Record one system's commands, and what they and its packages leave on disk.

The root is scanned before and after each command. Other folders can't be, and a home or a temporary folder is mostly
caches whose names change each time. There, an entry is recorded when the plugin looks at it, if a command made it or
printed its path. A file's content is recorded when Lua reads it, wherever it has moved by then.
"""

import hashlib
import os
import re
import stat
import sys
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from attrs import evolve

from ...model import limits
from ...model.errors import ArchiveError
from ...model.platform import Platform, native_platform
from ...model.text import to_text
from ..archives.unpacking import staging_for
from ..programs.commands import Command, CommandResult, Commands
from ..system import System
from ..web.http import file_chunks
from .outlines import (
    File,
    Identity,
    Link,
    Node,
    Scan,
    change_of,
    changes_between,
    identity_of,
    is_real_folder,
    put,
    scan,
    status_or_none,
)
from .session import Session, Unpack
from .steps import ALGORITHMS, Changes, Content, Package, Run, Step, Unpacked

# Of a file that Lua reads at all, this much is kept.
_LEAST_KEPT = 1024
# A file's time can be this far behind the clock.
_CLOCK_TICK_SECONDS = 0.02
_LONGEST_CONFIGURATION = 4096
_NO_FILES = ("/dev/", "/proc/", "/sys/")


class _Origin(NamedTuple):
    """Where a recording keeps the content of a file that a replay will not really have."""

    contents: dict[str, Content]
    path: str
    # The SHA-256 of a download.
    download: str = ""


class Capture(Session):
    """Adds to `packages`, which all the sessions of a recorder share."""

    def __init__(
        self, system: System, folders: Mapping[str, str], platform: Platform, packages: dict[str, Package]
    ) -> None:
        super().__init__(system, folders, platform)
        self._packages = packages
        # None until it is known that commands can run.
        self._steps: list[Step] | None = None
        self._origins: dict[Identity, _Origin] = {}
        # The paths outside the scanned folders that the plugin has looked at, and those that commands have printed.
        self._looked_at: set[str] = set()
        self._printed: set[str] = set()
        self._written: set[str] = set()
        self._first_start = 0

    def recorded(self) -> Run | None:
        """The commands so far, unmasked. None if commands were refused."""
        if self._steps is None:
            return None
        return Run(self.platform, tuple(self._steps), {**os.environ, **self.system.env} | self.system.variables_held)

    @property
    def _own_folders(self) -> set[str]:
        return {folder for name, folder in self.folders.items() if name not in ("install", "download")}

    @property
    def _scanned(self) -> set[str]:
        folders = (self.folders.get(name) for name in ("root", "plugin", "project"))
        return {folder for folder in folders if folder and self.is_private(folder)}

    # Commands

    def commands(self, given: Commands | None) -> Commands | None:
        if given is None:
            return None
        if self.platform == native_platform():
            self._steps = self._steps or []
        return partial(self.run, commands=given)

    def run(self, command: Command, commands: Commands) -> CommandResult:
        """Run a command through `commands`, and record it."""
        if not self._first_start:
            self._first_start = time.time_ns()
            time.sleep(_CLOCK_TICK_SECONDS)
        scans = {top: self._scan(top) for top in sorted(self._scanned)}
        statuses = {path: status_or_none(path) for path in self._looked_at}
        written = tuple(self._take_written())
        result = commands(command)
        if not isinstance(result, CommandResult):
            # The system says what is wrong with it.
            return result

        stdout = to_text(result.stdout)
        step = evolve(
            self.step_of(command),
            status=result.status,
            stdout=self.hide(stdout),
            # Lua can't see the rest, which is mostly progress and timings.
            stderr=self.hide(to_text(result.stderr)) if result.status else "",
            timed_out=result.timed_out,
            start_error=result.start_error or "",
            origin=command.origin,
            variables=self.system.variables_set_for(command),
            written=written,
        )
        for top, before in scans.items():
            self._add_scan(step.changes, self.hide(top), top, before, self._scan(top))
        for path, status in sorted(statuses.items()):
            self._add_entry(step.changes, path, status)
        self._steps = self._steps or []
        self._steps.append(step)
        self._printed.update(_paths_in(stdout))
        return result

    def _take_written(self) -> Iterator[str]:
        paths, self._written = self._written, set()
        for real in filter(os.path.isfile, map(self.files.for_reading, paths)):
            with suppress(OSError), open(real, "rb") as file:
                yield to_text(file.read(_LONGEST_CONFIGURATION))

    def run_program(self, command: Command, run_really: Commands) -> CommandResult:
        # With no origins, a replay has every file, and can run the program itself.
        return self.run(command, run_really) if self._origins else run_really(command)

    def _scan(self, top: str) -> Scan:
        return scan(top, self._own_folders)

    def _add_scan(self, changes: Changes, name: str, top: str, before: Scan, after: Scan) -> None:
        for names, node in changes_between(top, before, after):
            self._add(changes, name, names, node, after.get(names))

    def _add_entry(self, changes: Changes, path: str, before: os.stat_result | None) -> None:
        after = status_or_none(path)
        folder, name = os.path.split(path)
        # What went with its folder must not bring that folder back.
        if (node := change_of(path, before, after)) is not None and name and os.path.isdir(folder):
            self._add(changes, self.hide(folder), (name,), node, after)

    def _add(
        self, changes: Changes, top: str, names: tuple[str, ...], node: Node, status: os.stat_result | None
    ) -> None:
        if isinstance(node, File) and status:
            self._origins[identity_of(status)] = _Origin(changes.contents, "/".join((top, *names)))
        put(changes.files.setdefault(top, {}), names, Link(self.hide(node.target)) if isinstance(node, Link) else node)

    # Folders that are not scanned

    def look_at(self, path: str) -> None:
        with suppress(OSError, ValueError):
            spelt = os.path.abspath(path)
            was_printed = any(folder in self._printed for folder in _with_parents(spelt))
            for each in dict.fromkeys((spelt, self.files.real_path(path))):
                self._look_at(each, was_printed)

    def _look_at(self, path: str, was_printed: bool) -> None:
        if path in self._looked_at or self._is_scanned(path) or path.startswith(_NO_FILES):
            return
        self._looked_at.add(path)
        status = status_or_none(path)
        if status is None:
            # The plugin may be about to write there, into a folder that a command has made.
            self._look_at(os.path.dirname(path), was_printed)
        elif self._steps and self._is_unknown(status, was_printed and not self._is_users(path)):
            self._add_entry(self._steps[-1].changes, path, None)

    def look_into(self, folder: str) -> None:
        if self._steps and not self._is_scanned(os.path.abspath(folder)):
            for name in self.files.list_folder(folder):
                self.look_at(os.path.join(folder, name))

    def before_move(self, path: str) -> None:
        path = os.path.abspath(path)
        status = status_or_none(path)
        if self._steps and status and is_real_folder(status) and not self._is_scanned(path):
            unknown = {names: each for names, each in scan(path).items() if self._is_unknown(each, False)}
            self._add_scan(self._steps[-1].changes, self.hide(path), path, {}, unknown)

    def _is_unknown(self, status: os.stat_result, was_printed: bool) -> bool:
        """Whether a replay would lack an entry, and nothing is recorded of it yet."""
        is_new = max(status.st_mtime_ns, status.st_ctime_ns) >= self._first_start
        return (is_new or was_printed) and identity_of(status) not in self._origins

    def _own_folder_of(self, path: str) -> str | None:
        return next(filter(self._own_folders.__contains__, _with_parents(path)), None)

    def _is_scanned(self, path: str) -> bool:
        return self._own_folder_of(path) in self._scanned

    def _is_users(self, path: str) -> bool:
        """Whether a replay has the path from the user too."""
        folder = self._own_folder_of(path)
        return folder is not None and folder in (self.folders.get("plugin"), self.folders.get("project"))

    # Content

    def _origin_of(self, real: str) -> _Origin | None:
        try:
            status = os.stat(real)
        except (OSError, ValueError):
            return None
        return self._origins.get(identity_of(status)) if stat.S_ISREG(status.st_mode) else None

    def note_read(self, real: str, extent: int) -> int:
        origin = self._origin_of(real)
        if origin is None:
            return sys.maxsize
        size = os.path.getsize(real)
        # Doubling keeps a loop over a file's lines from coming here for each.
        kept = min(max(2 * extent, _LEAST_KEPT) if extent else 0, size, limits.BODY_SIZE)
        known = origin.contents.get(origin.path)
        if known is None or (known.size is not None and kept > len(known.text)):
            with open(real, "rb") as file:
                text = self.hide(to_text(file.read(kept)))
            origin.contents[origin.path] = Content(text, None if kept == size else size, known.package if known else "")
        return sys.maxsize if kept == size else kept

    def before_write(self, path: str) -> None:
        self._written.add(path)
        real = self.files.for_reading(path)
        with suppress(OSError):
            if self._origin_of(real) and os.path.getsize(real) <= limits.STORED_FILE_SIZE:
                self.note_read(real, sys.maxsize)

    def note_copy(self, real_source: str, real_target: str) -> None:
        if origin := self._origin_of(real_source):
            self._origins[identity_of(os.stat(real_target))] = origin

    # Packages

    def note_download(self, real: str) -> None:
        if os.path.isfile(real) and os.path.getsize(real) > limits.STORED_FILE_SIZE:
            sha256 = self._add_package(real)
            self._origins[identity_of(os.stat(real))] = _Origin(self._packages[sha256].contents, ".", sha256)

    def _add_package(self, real: str) -> str:
        hashes = {name: hashlib.new(name, usedforsecurity=False) for name in ALGORITHMS}
        for chunk in file_chunks(real):
            for each in hashes.values():
                each.update(chunk)
        digests = {name: each.hexdigest() for name, each in hashes.items()}
        self._packages.setdefault(digests["sha256"], Package(digests))
        return digests["sha256"]

    def _package_of(self, real: str) -> Package | None:
        """The package that stands for a file, unless a replay will have the file itself."""
        origin = self._origin_of(real)
        if origin is None or origin.download:
            return origin and self._packages[origin.download]
        content = origin.contents.get(origin.path) or Content(size=os.path.getsize(real))
        if not content.package:
            content = origin.contents[origin.path] = evolve(content, package=self._add_package(real))
        return self._packages[content.package]

    def digest(self, real: str, algorithm: str) -> str | None:
        package = self._package_of(real)
        return package.digests.get(algorithm) if package else None

    def unpack(self, real: str, folder: str, way: str, unpack: Unpack) -> bool:
        package, folder = self._package_of(real), self.files.for_writing(folder)
        if package is None:
            return unpack(real, folder)
        # The outline is of the package alone, whatever else the folder holds.
        with staging_for(folder) as stage:
            try:
                is_archive = unpack(real, stage)
            except ArchiveError as error:
                package.unpacked[way] = Unpacked(error=self.hide(str(error)))
                raise
            known = package.unpacked.get(way)
            changes = (known and known.changes) or Changes()
            self._add_scan(changes, ".", stage, {}, scan(stage))
            package.unpacked[way] = Unpacked(changes if is_archive else None)
        return is_archive


def _with_parents(path: str) -> Iterable[str]:
    """A path, and each folder above it but the top one."""
    while (parent := os.path.dirname(path)) != path:
        yield path
        path = parent


def _paths_in(output: str) -> Iterable[str]:
    """The absolute paths that are a line or a word of a command's output."""
    pieces = (*output.splitlines(), *re.findall(r"[^\s\"'=,;]+", output))
    return (os.path.normpath(piece) for piece in pieces if os.path.isabs(piece))
