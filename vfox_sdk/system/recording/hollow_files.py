"""Lay outlines down as hollow files, and a large one only as far as the plugin looks.

A folder whose entries are not all there yet holds a marker. That keeps it from seeming empty, and tells it from a new
folder that got its inode. So the rest follows it through any rename.
"""

import os
import sys
from collections import deque
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import NamedTuple

from ...model.text import for_system, to_bytes
from ..disk.files import Files, make_link
from ..disk.folders import is_link
from .outlines import Chmod, File, Folder, Identity, Link, Node, identity_of, is_real_folder, merged, status_or_none
from .steps import Content

_MARKER = ".vfox-sdk-outline"
# So many entries of an outline are made at once, for those who look at the disk and not through `Files`.
_MADE_AT_ONCE = 200
_MOST_LINKS = 40
_PROGRAM = b"#!/bin/sh\necho 'vfox-sdk: a recording has only the outline of this program' >&2\nexit 127\n"


class Hollow(NamedTuple):
    """A file that is not really there: how many of its first bytes are right, and which package it is."""

    known: int = 0
    package: str = ""


class HollowFiles:
    """Makes entries through `files()`, and remembers which files are hollow. `show` gives a text its folders."""

    def __init__(self, files: Callable[[], Files], show: Callable[[str], str]) -> None:
        self._files, self._show = files, show
        self._hollow: dict[Identity, Hollow] = {}
        # What is still to be made in each folder that has a marker, by its device and inode.
        self._waiting: dict[tuple[int, int], Folder] = {}

    @property
    def is_empty(self) -> bool:
        """Whether every file is real."""
        return not (self._hollow or self._waiting)

    def find(self, real: str) -> Hollow | None:
        """What a file stands for, if it is hollow."""
        try:
            return self._hollow.get(identity_of(os.stat(real))) if self._hollow else None
        except (OSError, ValueError):
            return None

    def add(self, real: str, hollow: Hollow) -> None:
        """Take a file for a hollow one."""
        self._hollow[identity_of(os.stat(real))] = hollow

    def lay(self, folder: str, outline: Mapping[str, Node]) -> None:
        """Change a folder as an outline says. It is made if need be."""
        self.reach(folder)
        self._files().make_folders(folder)
        pending, budget = deque([(folder, outline)]), _MADE_AT_ONCE
        while pending:
            path, changes = pending.popleft()
            present = set(self._files().list_folder(path))
            real = self._files().for_writing(path)
            new = {name: node for name, node in changes.items() if name not in present}
            for name in changes.keys() & present:
                node = changes[name]
                if self._change(os.path.join(path, name), node):
                    new[name] = node
                elif isinstance(node, dict):
                    pending.append((os.path.join(path, name), node))
            waiting = merged(self._waiting_in(real) or {}, new)
            if len(waiting) <= budget:
                budget -= len(waiting)
                for name, node in waiting.items():
                    if self._make(real, name, node) and isinstance(node, dict):
                        pending.append((os.path.join(path, name), node))
                waiting = {}
            self._set_waiting(real, waiting)

    def _change(self, path: str, node: Node) -> bool:
        """Change an entry that is there. True if it was removed to make way for `node`."""
        files = self._files()
        status = files.link_status(path)
        if isinstance(node, Chmod):
            if not is_link(status):
                os.chmod(files.for_writing(path), node.mode)
            return False
        if isinstance(node, dict) and is_real_folder(status):
            return False
        files.remove_tree(path)
        return True

    def _make(self, folder: str, name: str, node: Node) -> bool:
        """Make one entry, and a folder empty. A name that this system can't hold is left out."""
        if os.path.basename(name) != name:
            return False
        path = os.path.join(folder, for_system(name))
        try:
            if isinstance(node, dict):
                os.mkdir(path)
            elif isinstance(node, Link):
                make_link(self._show(node.target), path)
            elif isinstance(node, File):
                with open(path, "xb") as file:
                    file.write(_PROGRAM if node.mode & 0o111 else b"")
                os.chmod(path, node.mode)
                self.add(path, Hollow())
        except (OSError, ValueError):
            return False
        return True

    def fill(self, real: str, content: Content) -> None:
        """Give a file the content that is known of it. The rest, up to its size, is a hole."""
        data, mode = to_bytes(self._show(content.text)), os.stat(real).st_mode
        os.chmod(real, mode | 0o200)
        with open(real, "wb") as file:
            file.write(data or (_PROGRAM if content.size and mode & 0o111 else b""))
            if content.size is not None:
                file.truncate(max(content.size, len(data)))
        os.chmod(real, mode)
        self.add(real, Hollow(sys.maxsize if content.size is None else len(data), content.package))

    # The rest of a large outline

    def _waiting_in(self, real: str) -> Folder | None:
        if not (self._waiting and os.path.lexists(os.path.join(real, _MARKER))):
            return None
        status = os.stat(real)
        return self._waiting.get((status.st_dev, status.st_ino))

    def _set_waiting(self, real: str, waiting: Folder) -> None:
        if not (waiting or self._waiting):
            return
        status, marker = os.stat(real), os.path.join(real, _MARKER)
        if waiting:
            open(marker, "wb").close()
            self._waiting[status.st_dev, status.st_ino] = waiting
        elif self._waiting.pop((status.st_dev, status.st_ino), None) is not None:
            with suppress(FileNotFoundError):
                os.remove(marker)

    def _make_waiting(self, folder: str, only: str | None = None) -> None:
        real = self._files().for_reading(folder)
        if waiting := self._waiting_in(real):
            for name in list(waiting) if only is None else {only} & waiting.keys():
                node = waiting.pop(name)
                if self._make(real, name, node) and isinstance(node, dict):
                    self._set_waiting(os.path.join(real, for_system(name)), merged({}, node))
            if not waiting:
                self._set_waiting(real, waiting)

    def reach(self, path: str, links_left: int = _MOST_LINKS) -> None:
        """Make the entries that lead to a path, and to where it leads."""
        if not self._waiting:
            return
        folder, name = os.path.split(path)
        with suppress(OSError, ValueError):
            if status_or_none(self._files().for_reading(path)) is None and folder != path:
                self.reach(folder or os.curdir, links_left)
                self._make_waiting(folder or os.curdir, name)
            if links_left and is_link(self._files().link_status(path)):
                self.reach(os.path.join(folder, self._files().read_link(path)), links_left - 1)

    def complete(self, folder: str) -> None:
        """Make all the entries of one folder."""
        if self._waiting:
            self._make_waiting(folder)
