"""A view of the file system in which a plugin can change nothing.

It is an overlay. Each path of the view has two places on the disk:

- its *copy*, in a shadow tree inside the root, which holds what the plugin wrote;
- its *original*, which is only ever read, and which shows where there is no copy.

A folder that has both shows the entries of both. A path inside the root is its own copy. Removing or renaming leaves
the original alone, and notes in a tree of `_Origin`s that the path now has no original, or another. So no operation
costs more for a large folder, or after many changes.
"""

import errno
import io
import os
import re
import stat
from functools import cached_property
from typing import IO, NamedTuple

from ...model.text import for_system
from .files import Files, make_link, sorted_names
from .folders import is_link, remove_tree

_SHADOW = "shadow"
_MOST_LINKS = 40
# Reading one of these would wait for a person.
_TERMINALS = frozenset(("/dev/stdin", "/dev/fd/0", "/dev/tty", "con", "conin$"))


class _Origin:
    """Where a path's original is, and the same for those paths below it that have changed."""

    def __init__(self, original: str | None) -> None:
        self.original = original
        self.below: dict[str, _Origin] = {}


class _Place(NamedTuple):
    """A path of the view, with no link above it."""

    parent: "_Place | None"
    name: str
    path: str
    copy: str
    original: str | None
    origin: _Origin | None
    has_copy: bool
    # Of the copy if there is one, else of the original. None if the view has nothing here.
    status: os.stat_result | None

    @property
    def visible(self) -> str:
        return self.copy if self.has_copy or self.original is None else self.original


class ConfinedFiles(Files):
    """Reads go anywhere, and every change lands inside `root`, which is made when it is first needed."""

    def __init__(self, root: str) -> None:
        super().__init__()
        self._given_root = root
        self._drives: dict[str, _Origin] = {}
        self._has_written = False

    @cached_property
    def _root(self) -> str:
        return os.path.realpath(self._given_root)

    @property
    def temp_dir(self) -> str:
        folder = os.path.join(self._root, "tmp")
        os.makedirs(folder, exist_ok=True)
        return folder

    def stdin(self) -> IO[bytes]:
        return io.BytesIO()

    def for_reading(self, path: str) -> str:
        if os.path.normcase(path) in _TERMINALS or path == os.devnull:
            return os.devnull
        if not self._has_written:
            return for_system(path)
        try:
            return self._resolve(path, follow=True).visible
        except OSError as error:
            # A caller may only want to know whether the path exists. Opening this one fails in the same way.
            return str(error.filename)

    def for_writing(self, path: str, *, follow: bool = True) -> str:
        if not path:
            return path
        self._begin_writing()
        place = self._resolve(path, follow=follow)
        if not place.has_copy:
            self._copy_up(place)
        return place.copy

    def _entry(self, path: str) -> str:
        return self._resolve(path, follow=False).visible

    def real_path(self, path: str) -> str:
        return self._resolve(path, follow=True).path

    def list_folder(self, path: str) -> list[str]:
        folder = self._resolve(path, follow=True)
        names = set(os.listdir(folder.visible))
        if folder.has_copy and folder.original:
            names.update(os.listdir(folder.original))
        changed = folder.origin.below if folder.origin else {}
        return sorted_names(
            name for name in names if os.path.normcase(name) not in changed or self._step(folder, name).status
        )

    def remove(self, path: str) -> None:
        self._require_no_entries(path)
        self.remove_tree(path)

    def remove_tree(self, path: str) -> None:
        self._begin_writing()
        place = self._resolve(path, follow=False)
        os.lstat(place.visible)
        remove_tree(place.copy)
        self._set_origin(place, _Origin(None))

    def replace(self, source: str, target: str) -> None:
        self.link_status(source)
        if self._resolve(source, follow=False).path == self._resolve(target, follow=False).path:
            return
        copies = self.for_writing(source, follow=False), self.for_writing(target, follow=False)
        moved, replaced = self._resolve(source, follow=False), self._resolve(target, follow=False)
        if _is_folder(moved.status) and replaced.status:
            self._require_no_entries(target)
        os.replace(*copies)
        self._set_origin(moved, _Origin(None))
        self._set_origin(replaced, moved.origin or _Origin(moved.original))

    def _require_no_entries(self, path: str) -> None:
        if _is_folder(self.link_status(path)) and self.list_folder(path):
            raise _error(errno.ENOTEMPTY, path)

    def _begin_writing(self) -> None:
        if not self._has_written:
            os.makedirs(os.path.join(self._root, _SHADOW), exist_ok=True)
            self._has_written = True

    def _copy_up(self, place: _Place) -> None:
        """Give a place a copy of its original. A folder's copy starts empty."""
        if place.parent and place.parent.status and not place.parent.has_copy:
            os.makedirs(place.parent.copy, exist_ok=True)
        if place.status is None or place.original is None:
            return
        if _is_folder(place.status):
            os.makedirs(place.copy, exist_ok=True)
            return
        if is_link(place.status):
            make_link(os.readlink(place.original), place.copy)
        elif stat.S_ISREG(place.status.st_mode):
            import shutil

            shutil.copy(place.original, place.copy)
        self._set_origin(place, _Origin(None))

    def _set_origin(self, place: _Place, origin: _Origin) -> None:
        self._origins_beside(place)[os.path.normcase(place.name)] = origin

    def _origins_beside(self, place: _Place) -> dict[str, _Origin]:
        """The table that holds a place's origin. This notes the origins of the folders above it."""
        if (parent := place.parent) is None:
            return self._drives
        origin = parent.origin or self._origins_beside(parent).setdefault(
            os.path.normcase(parent.name), _Origin(parent.original)
        )
        return origin.below

    def _resolve(self, path: str, *, follow: bool) -> _Place:
        """Walk a path as the system would. The system can't, since a link may lead to a path that has changed."""
        if not path:
            raise _error(errno.ENOENT, path)
        place, pending = self._start(for_system(path))
        links_followed = 0
        while pending:
            name = pending.pop()
            if place.status and not _is_folder(place.status):
                raise _error(errno.ENOTDIR, os.path.join(place.visible, name))
            if name == os.pardir:
                if place.status is None:
                    raise _error(errno.ENOENT, place.visible)
                place = place.parent or place
            elif name not in ("", os.curdir):
                folder, place = place, self._step(place, name)
                if place.status and is_link(place.status) and (pending or follow):
                    links_followed += 1
                    if links_followed > _MOST_LINKS:
                        raise _error(errno.ELOOP, place.visible)
                    place, names = self._start(os.path.join(folder.path, os.readlink(place.visible)))
                    pending += names
        return place

    def _start(self, path: str) -> tuple[_Place, list[str]]:
        """The top folder of a path, and the names below it, last first."""
        path = os.path.join(self.working_folder or "", path)
        if os.name == "nt":
            # Windows settles `..` before it looks at links, and spells a link's target with this prefix.
            path = os.path.abspath(path.removeprefix("\\\\?\\"))
        elif not os.path.isabs(path):
            path = os.path.join(os.getcwd(), path)
        drive, rest = os.path.splitdrive(path)
        top = drive + os.sep
        copy = os.path.join(self._root, _SHADOW, "drive" + re.sub(r"\W", "_", drive))
        origin = self._drives.get(os.path.normcase(top))
        place = _look(None, top, top, copy, origin.original if origin else top, origin)
        return place, rest.split(os.sep)[::-1]

    def _step(self, folder: _Place, name: str) -> _Place:
        path = os.path.join(folder.path, name)
        origin = folder.origin.below.get(os.path.normcase(name)) if folder.origin else None
        if os.path.normcase(folder.path) == os.path.normcase(self._root) and name != _SHADOW:
            copy, inherited = path, None
        else:
            copy, inherited = os.path.join(folder.copy, name), folder.original and os.path.join(folder.original, name)
        return _look(folder, name, path, copy, origin.original if origin else inherited, origin)


def _look(
    parent: _Place | None, name: str, path: str, copy: str, original: str | None, origin: _Origin | None
) -> _Place:
    """See what the disk has at the two places of a path."""
    # Below a folder that has no copy, only the paths inside the root have one.
    may_have_copy = parent is None or parent.has_copy or copy == path
    copy_status = _status(copy) if may_have_copy else None
    original_status = _status(original) if original else None
    if copy_status and not (_is_folder(copy_status) and _is_folder(original_status)):
        original = None
    return _Place(parent, name, path, copy, original, origin, bool(copy_status), copy_status or original_status)


def _status(path: str) -> os.stat_result | None:
    try:
        return os.lstat(path)
    except OSError:
        return None


def _is_folder(status: os.stat_result | None) -> bool:
    return status is not None and stat.S_ISDIR(status.st_mode) and not is_link(status)


def _error(number: int, path: str) -> OSError:
    return OSError(number, os.strerror(number), path)
