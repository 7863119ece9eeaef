"""Unpack an archive as vfox does, but never outside its folder, and whole or not at all."""

import os
import tempfile
from contextlib import suppress
from pathlib import PureWindowsPath

from ..model import limits
from ..model.errors import ArchiveError, LimitError, VfoxSdkError, os_cause
from .archive_formats import Entry, Format, format_of
from .deadline import Deadline
from .files import is_inside
from .folders import remove_tree

_JUNK = ("__MACOSX", ".DS_Store")
_CHUNK_SIZE = 1 << 20


def unpack(archive: str, folder: str, deadline: Deadline) -> None:
    kind = format_of(archive)
    if kind is None:
        raise ArchiveError(f"unsupported archive type: {os.path.splitext(archive)[1]}")
    is_new = not os.path.lexists(folder)
    try:
        with open(archive, "rb") as file:
            os.makedirs(folder, exist_ok=True)
            scratch = os.path.realpath(tempfile.mkdtemp(prefix=".unpack-", dir=folder))
            try:
                staging = _Staging(os.path.join(scratch, "tree"), kind, deadline)
                for entry in kind.read(file, scratch, deadline):
                    staging.add(entry)
                staging.move_into(os.path.realpath(folder))
            finally:
                remove_tree(scratch)
    except BaseException as error:
        if is_new:
            with suppress(OSError):
                os.rmdir(folder)
        if isinstance(error, VfoxSdkError) or not isinstance(error, Exception):
            raise
        # Each decoder has errors of its own for damaged input.
        cause = os_cause(error) if isinstance(error, OSError) else str(error) or "it is damaged"
        raise ArchiveError(f"cannot unpack {os.path.basename(archive)}: {cause}") from error


class _Staging:
    """A fresh folder to unpack into. It gets its links last, so no file is ever written through one."""

    def __init__(self, root: str, kind: Format, deadline: Deadline) -> None:
        os.mkdir(root)
        self._root, self._kind, self._deadline = root, kind, deadline
        self._folders = {root}
        self._links: dict[str, Entry] = {}
        self._tops: set[str] = set()
        self._size = self._count = 0

    def add(self, entry: Entry) -> None:
        self._deadline.check()
        self._count += 1
        self._size += entry.size
        if self._count > limits.ARCHIVE_ENTRIES:
            raise LimitError(f"the archive has more than the limit of {limits.ARCHIVE_ENTRIES:,} entries")
        if self._size > limits.ARCHIVE_SIZE:
            raise LimitError(f"the archive unpacks to more than the limit of {limits.in_mib(limits.ARCHIVE_SIZE)}")
        if (path := self._place(entry.name)) is None:
            return
        if entry.kind == "folder":
            self._make_folder(path)
        elif entry.kind == "link":
            self._make_folder(os.path.dirname(path))
            self._links[path] = entry
        elif entry.kind == "file":
            self._make_folder(os.path.dirname(path))
            with open(path, "wb", opener=lambda name, flags: os.open(name, flags, entry.mode & 0o777)) as file:
                while chunk := entry.read(_CHUNK_SIZE):
                    self._deadline.check()
                    file.write(chunk)

    def _place(self, name: str) -> str | None:
        if self._kind.always_strips:
            name_inside = name.split("/", 1)[-1]
        else:
            name_inside = name.replace("\\", "/")
            if not name_inside.startswith(_JUNK):
                self._tops.add(name_inside.partition("/")[0])
            elif self._kind.skips_junk:
                return None
        path = os.path.normpath(os.path.join(self._root, name_inside))
        if not is_inside(path, self._root) or name.startswith(("/", "../")) or PureWindowsPath(name[:3]).is_absolute():
            raise ArchiveError(f"archive entry {name!r} is outside the destination")
        return path

    def _make_folder(self, path: str) -> None:
        if path not in self._folders:
            os.makedirs(path, exist_ok=True)
            self._folders.add(path)

    def move_into(self, folder: str) -> None:
        shared = os.path.normpath(os.path.join(self._root, *self._tops)) if len(self._tops) == 1 else self._root
        root = shared if os.path.isdir(shared) else self._root
        for path, entry in self._links.items():
            remove_tree(path)
            os.symlink(entry.target, path)
            self._check_link(path, root)
        # A later link can change where an earlier one leads.
        for path in self._links:
            self._check_link(path, root)
        _merge(root, folder)

    def _check_link(self, path: str, root: str) -> None:
        entry = self._links[path]
        inside = os.path.normpath(os.path.join(os.path.relpath(os.path.dirname(path), root), entry.target))
        if os.path.isabs(inside) or inside.split(os.sep)[0] == ".." or not is_inside(os.path.realpath(path), root):
            raise ArchiveError(f"archive link {entry.name!r} leads outside the destination, to {entry.target!r}")


def _merge(source: str, target: str) -> None:
    for entry in list(os.scandir(source)):
        place = os.path.join(target, entry.name)
        if entry.is_dir(follow_symlinks=False) and os.path.lexists(place):
            if not os.path.islink(place):
                _merge(entry.path, place)
                continue
            os.remove(place)
        os.replace(entry.path, place)
