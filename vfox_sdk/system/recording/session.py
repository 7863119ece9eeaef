"""What recording and replaying share: the tie between one system and a cassette."""

import os
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from itertools import count
from typing import IO

from ...model.platform import Platform
from ...model.text import to_text
from ..disk.files import Files, is_inside, with_native_separators
from ..placeholders import Placeholders
from ..programs.commands import Command, CommandResult, Commands
from ..system import System
from .steps import Step

# Unpacks a file into a folder, and says whether it takes the file for an archive.
Unpack = Callable[[str, str], bool]


class Session(ABC):
    """Sees what one system does with files. A *real* path is one that `Files` gave, and any other is the plugin's."""

    def __init__(self, system: System, folders: Mapping[str, str], platform: Platform) -> None:
        self.system, self.platform = system, platform
        self.folders = {"project": system.files.working_folder or os.getcwd(), **folders}
        # The hook that is running, with a backend's tool. Whoever calls hooks sets it.
        self.hook = ""
        # Whether `run_program` has answered for a program, and not run it.
        self.has_skipped_program = False
        # The system's files as they were, which tell us nothing.
        self.files = system.files
        self._first_env = dict(system.env)
        self._placeholders = Placeholders({**self.folders, "PATH": system.env.get("PATH", "")})
        system.files, system.session = SessionFiles(self), self

    def name_folder(self, name: str, folder: str) -> None:
        """Give one of the placeholders another folder from now on."""
        if self.folders.get(name) != folder:
            self.folders[name] = folder
            self._placeholders = Placeholders({**self.folders, "PATH": self._first_env.get("PATH", "")})

    def name_callers_folders(self, folders: Mapping[str, str]) -> None:
        """Name the folders of one call, unless the root names them already."""
        for name, folder in folders.items():
            if os.path.isabs(folder) and not self.is_private(folder):
                self.name_folder(name, folder)

    def hide(self, text: str) -> str:
        """Put placeholders in the place of this session's folders."""
        return self._placeholders.hide(text)

    def show(self, text: str) -> str:
        """The reverse of `hide`."""
        return self._placeholders.show(text)

    def is_private(self, path: str) -> bool:
        """Whether a path is in the root, where nothing is the user's."""
        return "root" in self.folders and is_inside(path, self.folders["root"])

    def step_of(self, command: Command) -> Step:
        """A command as a recording has it, with no result yet."""
        added = {name: self.hide(value) for name, value in command.env.items() if value != self._first_env.get(name)}
        cwd = os.path.normpath(os.path.join(self.folders["project"], command.cwd or ""))
        return Step(
            self.hide(command.line),
            "" if cwd == self.folders["project"] else self.hide(cwd),
            {name: value for name, value in sorted(added.items()) if "{{" in value and name != "PWD"},
            self.hide(to_text(command.stdin)),
            hook=self.hook,
        )

    @abstractmethod
    def commands(self, given: Commands | None) -> Commands | None:
        """What a system should run commands with, when the user gave this."""

    @abstractmethod
    def run_program(self, command: Command, run_really: Commands) -> CommandResult:
        """Run a program that the plugin has installed, or answer for one that is not really there."""

    @abstractmethod
    def look_at(self, path: str) -> None:
        """The plugin is about to use a path."""

    @abstractmethod
    def look_into(self, folder: str) -> None:
        """The plugin is about to list a folder."""

    def before_move(self, path: str) -> None:  # noqa: B027
        """The plugin is about to rename a path that it has looked at."""

    def before_write(self, path: str) -> None:  # noqa: B027
        """The plugin is about to write to a file, and may keep what is in it."""

    @abstractmethod
    def note_read(self, real: str, extent: int) -> int:
        """See `Files.note_read`."""

    @abstractmethod
    def note_copy(self, real_source: str, real_target: str) -> None:
        """See `Files.note_copy`."""

    @abstractmethod
    def note_download(self, real: str) -> None:
        """A response's body has become this file."""

    @abstractmethod
    def digest(self, real: str, algorithm: str) -> str | None:
        """The digest of a package that is not really there. None means that the file is to be hashed."""

    @abstractmethod
    def unpack(self, real: str, folder: str, way: str, unpack: Unpack) -> bool:
        """See `System.unpack`."""

    def close(self) -> None:  # noqa: B027
        """Remove what the session has made outside its folders."""


class SessionFiles(Files):
    """A system's files, with each use told to its session first."""

    def __init__(self, session: Session) -> None:
        super().__init__(session.files.temp_dir)
        self._session = session
        self._numbers = count(1_000_001)

    def _seen(self, path: str) -> str:
        if self._session.platform.os == "windows":
            path = with_native_separators(path)
        if path and "\0" not in path:
            self._session.look_at(self.located(path))
        return path

    @property
    def working_folder(self) -> str | None:
        return self._session.files.working_folder

    @working_folder.setter
    def working_folder(self, folder: str | None) -> None:
        self._session.files.working_folder = folder
        self._session.name_folder("project", folder or os.getcwd())

    def unique_path(self, folder: str, prefix: str = "") -> str:
        # Commands name these paths, so they are the same in each run wherever nobody else could take them.
        if self._session.is_private(folder):
            return os.path.join(folder, f"{prefix}{next(self._numbers)}")
        return self._session.files.unique_path(folder, prefix)

    def stdin(self) -> IO[bytes]:
        return self._session.files.stdin()

    def note_read(self, real: str, extent: int = sys.maxsize) -> int:
        return self._session.note_read(real, extent)

    def note_copy(self, real_source: str, real_target: str) -> None:
        self._session.note_copy(real_source, real_target)

    def for_reading(self, path: str) -> str:
        return self._session.files.for_reading(self._seen(path))

    def for_writing(self, path: str, *, follow: bool = True) -> str:
        path = self._seen(path)
        if follow:
            self._session.before_write(self.located(path))
        return self._session.files.for_writing(path, follow=follow)

    def real_path(self, path: str) -> str:
        return self._session.files.real_path(self._seen(path))

    def link_status(self, path: str) -> os.stat_result:
        return self._session.files.link_status(self._seen(path))

    def read_link(self, path: str) -> str:
        return self._session.files.read_link(self._seen(path))

    def list_folder(self, path: str) -> list[str]:
        self._session.look_into(self.located(path := self._seen(path)))
        return self._session.files.list_folder(path)

    def make_folders(self, path: str) -> None:
        self._session.files.make_folders(self._seen(path))

    def symlink(self, target: str, link: str) -> None:
        self._session.files.symlink(target, self._seen(link))

    def remove(self, path: str) -> None:
        self._session.files.remove(self._seen(path))

    def remove_tree(self, path: str) -> None:
        self._session.files.remove_tree(self._seen(path))

    def replace(self, source: str, target: str) -> None:
        self._session.before_move(self.located(source := self._seen(source)))
        self._session.files.replace(source, self._seen(target))
