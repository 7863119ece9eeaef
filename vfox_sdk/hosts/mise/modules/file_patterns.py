"""The patterns of `file.glob`, which are those of Rust's `glob` crate."""

import os
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase

from ....model.text import valid_utf8
from ....system.deadline import Deadline
from ....system.disk.files import Files

_ANY_FOLDERS = "**"
_SEPARATOR = re.compile(r"[/\\]" if os.name == "nt" else "/")
_WILDCARD = re.compile(r"[*?[]")
# Closed classes, single stars and other characters. A class may start with its own `]`.
_VALID_PART = re.compile(r"(?:\[!?+.[^\]]*\]|\*(?!\*)|[^[*])*+", re.DOTALL)


def find_matches(pattern: str, files: Files, deadline: Deadline) -> Iterator[str]:
    """Each path that matches, once for each way in which it does. A malformed pattern raises `ValueError`."""
    drive, rest = os.path.splitdrive(pattern)
    parts = _SEPARATOR.split(rest)
    for part in parts:
        if part != _ANY_FOLDERS and not _VALID_PART.fullmatch(part):
            raise ValueError("pattern syntax error: `[` must be closed, and `**` must be a whole part of the path")
    if not pattern:
        return
    start = drive or "."
    if _SEPARATOR.match(rest):
        start = drive + rest[0]
        del parts[0]
    wants_folders = not parts[-1]
    if wants_folders:
        del parts[-1]
    walker = _Walker(files, deadline, parts)
    yield from (path for path in walker.walk(start) if not wants_folders or walker.is_folder(path))


class _Walker:
    """Follows the parts of a pattern through the file system, links to folders included."""

    def __init__(self, files: Files, deadline: Deadline, parts: list[str]) -> None:
        self._files = files
        self._deadline = deadline
        self._parts = parts

    def walk(self, start: str) -> Iterator[str]:
        # Each path that matches so far, with the number of parts that it has used up.
        pending = [(start, 0)]
        while pending:
            self._deadline.check()
            path, used = pending.pop()
            if used == len(self._parts):
                yield path
            elif self._parts[used] == _ANY_FOLDERS:
                pending += self._step_at_any_depth(path, used)
            else:
                pending += [(match, used + 1) for match in self._matches(path, self._parts[used])]

    def is_folder(self, path: str) -> bool:
        return os.path.isdir(self._files.for_reading(path))

    def _step_at_any_depth(self, folder: str, used: int) -> Iterator[tuple[str, int]]:
        """`**` goes on into each folder. At the end of a pattern it matches those; else the next part is tried here."""
        following = used
        while following < len(self._parts) and self._parts[following] == _ANY_FOLDERS:
            following += 1
        is_last = following == len(self._parts)
        for name in self._names_in(folder):
            path = _join(folder, name)
            if self.is_folder(path):
                yield path, used
                if is_last:
                    yield path, following
            if not is_last and _fits(name, self._parts[following]):
                yield path, following + 1

    def _matches(self, folder: str, part: str) -> list[str]:
        if not _WILDCARD.search(part):
            path = _join(folder, part)
            return [path] if self._exists(path) else []
        paths = [_join(folder, name) for name in self._names_in(folder) if _fits(name, part)]
        if part.startswith(".") and self.is_folder(folder):
            paths += [os.path.join(folder, name) for name in (".", "..") if _fits(name, part)]
        return paths

    def _names_in(self, folder: str) -> list[str]:
        return self._files.list_folder(folder) if self.is_folder(folder) else []

    def _exists(self, path: str) -> bool:
        try:
            self._files.link_status(path)
        except (OSError, ValueError):
            return False
        return True


def _join(folder: str, name: str) -> str:
    return name if folder == "." and name else os.path.join(folder, name)


def _fits(name: str, part: str) -> bool:
    """A name that is not UTF-8 fits nothing."""
    return valid_utf8(name) == name and fnmatchcase(name, part)
