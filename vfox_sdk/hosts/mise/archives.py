"""Which archives mise unpacks, in an install and in `archiver.decompress`, and what it makes of their entries."""

import os
from collections.abc import Callable
from typing import TYPE_CHECKING

from ...model.errors import ArchiveError
from ...system.archives import readers
from ...system.archives.readers import Entry, ReadContent, Reader
from ...system.archives.unpacking import Rules, children, unpack
from ...system.deadline import Deadline
from ...system.disk.folders import is_folder

if TYPE_CHECKING:
    from zipfile import ZipInfo


def _zip_entry(member: "ZipInfo", read: ReadContent) -> Entry:
    """A zip has only files and folders: a symlink becomes a file that holds its target."""
    if member.filename.endswith(("/", "\\")):
        return Entry(member.filename, "folder")
    mode = member.external_attr >> 16
    return Entry(member.filename, "file", member.file_size, mode or None, read)


_read_zip = readers.zip_reader(_zip_entry)

_MODULE_READERS = {
    ".tar.gz": readers.read_tar_gzip,
    ".tar.xz": readers.read_tar_xz,
    ".tar.bz2": readers.read_tar_bzip2,
    ".zip": _read_zip,
}
_INSTALL_READERS = {
    **_MODULE_READERS,
    ".tgz": readers.read_tar_gzip,
    ".txz": readers.read_tar_xz,
    ".tbz2": readers.read_tar_bzip2,
    ".tbz": readers.read_tar_bzip2,
}


class _Rules(Rules):
    """Hard links are kept, and a device becomes an empty file."""

    restores_metadata = True

    def __init__(self, read: Reader, choose: Callable[[str], list[str]]) -> None:
        self._is_tar = read is not _read_zip
        self._choose = choose

    def adapt(self, entry: Entry) -> Entry | None:
        if not self._is_tar:
            return entry
        # mise keeps a tar's entries inside by itself. It does not a zip's, which we refuse.
        return None if ".." in entry.name.split("/") else entry._replace(name=entry.name.lstrip("/"))

    def choose(self, tree: str) -> list[str]:
        return self._choose(tree)


def _unpack(
    file: str, folder: str, deadline: Deadline, formats: dict[str, Reader], choose: Callable[[str], list[str]]
) -> bool:
    for suffix, read in formats.items():
        if file.endswith(suffix):
            unpack(file, folder, read, _Rules(read, choose), deadline)
            return True
    return False


def _without_lone_folder(tree: str) -> list[str]:
    top = children(tree)
    return children(top[0]) if len(top) == 1 and is_folder(top[0]) else top


def unpack_if_archive(file: str, folder: str, deadline: Deadline) -> bool:
    """Unpack a download into `folder` if mise takes its name for an archive's, and say whether it does."""
    return _unpack(file, folder, deadline, _INSTALL_READERS, _without_lone_folder)


def decompress(file: str, folder: str, deadline: Deadline, *, strip: bool, is_taken: Callable[[str], bool]) -> bool:
    """Unpack as `archiver.decompress` does, and say whether it knows the file's suffix.

    With `strip`, the content of every top folder moves up, and no name may be one that `is_taken` in the destination.
    """

    def without_top_folders(tree: str) -> list[str]:
        paths: dict[str, str] = {}
        for top in children(tree):
            for path in children(top) if is_folder(top) else [top]:
                name = os.path.basename(path)
                if name in paths or is_taken(name):
                    raise ArchiveError(f"archive strip destination already exists: {name}")
                paths[name] = path
        return list(paths.values())

    return _unpack(file, folder, deadline, _MODULE_READERS, without_top_folders if strip else children)
