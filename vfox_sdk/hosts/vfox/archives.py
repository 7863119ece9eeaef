"""Which archives vfox unpacks, and what it makes of their entries."""

import os
import posixpath
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, BinaryIO

from ...model.errors import ArchiveError
from ...model.text import to_text
from ...system.archives import readers
from ...system.archives.readers import Entry, ReadContent, Reader
from ...system.archives.unpacking import Rules, children, is_outside, outside_error, unpack
from ...system.deadline import Deadline
from ...system.disk.folders import is_folder

if TYPE_CHECKING:
    from zipfile import ZipInfo

_JUNK = ("__MACOSX", ".DS_Store")
_SKIPPED_KINDS = ("hard link", "device")
_ZIP_NAME_IS_UTF8 = 0x800
# The numbers by which a zip says that it was made on Unix or macOS.
_ZIP_SYSTEMS_WITH_MODES = (3, 19)
# Stored and deflated.
_ZIP_METHODS = (0, 8)
_XZ_MAGIC = b"\xfd7zXZ\0"
_XZ_HEADER_SIZE = 12


class _StripFirstFolder(Rules):
    """Each entry loses its first folder, whatever that is."""

    links_need_free_names = True

    def adapt(self, entry: Entry) -> Entry | None:
        if is_outside(entry.name):
            raise outside_error(entry.name)
        if entry.kind in _SKIPPED_KINDS:
            return None
        return entry._replace(name=entry.name.split("/", 1)[-1])


class _StripSharedFolder(Rules):
    """Entries lose their first folder only if all of them share it, junk aside."""

    def __init__(self) -> None:
        self._first_parts: set[str] = set()

    def adapt(self, entry: Entry) -> Entry | None:
        name = entry.name.replace("\\", "/")
        if not name.startswith(_JUNK):
            self._first_parts.add(name.partition("/")[0])
        return None if entry.kind in _SKIPPED_KINDS else entry._replace(name=name)

    def choose(self, tree: str) -> list[str]:
        if len(self._first_parts) == 1:
            shared = os.path.normpath(os.path.join(tree, *self._first_parts))
            if shared in children(tree) and is_folder(shared):
                return children(shared)
        return children(tree)


class _ZstdRules(_StripSharedFolder):
    """As its base, with the names that vfox's reader of `.tar.zst` can't place."""

    links_need_free_names = True

    def __init__(self) -> None:
        super().__init__()
        self._top_folder_entries: set[str] = set()

    def adapt(self, entry: Entry) -> Entry | None:
        name = posixpath.normpath(entry.name)
        if name == ".":
            raise ArchiveError(f"vfox refuses a .tar.zst with the entry {entry.name!r}, which `tar -C DIR .` makes")
        if entry.kind == "folder" and "/" not in name:
            self._top_folder_entries.add(name)
        return super().adapt(entry)

    def choose(self, tree: str) -> list[str]:
        chosen = super().choose(tree)
        # The shared folder's own entry has no first folder to lose, so vfox makes it inside the destination.
        for name in self._top_folder_entries:
            if (path := os.path.join(tree, name, name)) in chosen and not is_folder(path):
                raise ArchiveError(f"vfox refuses a .tar.zst whose top folder {name!r} holds a file of its own name")
        return chosen


class _StripSharedFolderAndJunk(_StripSharedFolder):
    """As its base, and what macOS adds to an archive is skipped."""

    def adapt(self, entry: Entry) -> Entry | None:
        return None if entry.name.startswith(_JUNK) else super().adapt(entry)


def _zip_entry(member: "ZipInfo", read: ReadContent) -> Entry:
    name = member.filename
    if member.compress_type not in _ZIP_METHODS:
        raise ArchiveError(f"vfox refuses the zip entry {name!r}, since it is neither stored nor deflated")
    if not member.flag_bits & _ZIP_NAME_IS_UTF8:
        # Go keeps the name's bytes, which Python has read as code page 437.
        name = to_text(member.orig_filename.encode("cp437"))
    mode = member.external_attr >> 16 if member.create_system in _ZIP_SYSTEMS_WITH_MODES else 0
    return readers.entry_from_mode(name, member.file_size, mode, member.is_dir(), read)


def _read_tar_xz(file: BinaryIO, scratch: str, deadline: Deadline) -> Iterator[Entry]:
    """vfox knows LZMA2 alone. The first block's flags count its filters, and other blocks have the same."""
    start = file.read(_XZ_HEADER_SIZE + 2)
    file.seek(0)
    if not start.startswith(_XZ_MAGIC):
        raise ValueError("it is not in the xz format")
    block_header_size, flags = start[_XZ_HEADER_SIZE:].ljust(2, b"\0")
    if block_header_size and flags & 0b11:
        raise ArchiveError("vfox refuses a .tar.xz that was packed with a filter, such as that of `xz --x86`")
    yield from readers.read_tar_xz(file, scratch, deadline)


_FORMATS: dict[str, tuple[Reader, Callable[[], Rules]]] = {
    ".tar.gz": (readers.read_tar_gzip_loosely, _StripFirstFolder),
    ".tgz": (readers.read_tar_gzip_loosely, _StripFirstFolder),
    ".tar.xz": (_read_tar_xz, _StripFirstFolder),
    ".tar.bz2": (readers.read_tar_bzip2, _StripFirstFolder),
    ".tar.zst": (readers.read_tar_zstd, _ZstdRules),
    ".tzst": (readers.read_tar_zstd, _ZstdRules),
    ".zip": (readers.zip_reader(_zip_entry), _StripSharedFolderAndJunk),
    ".7z": (readers.read_7z, _StripSharedFolderAndJunk),
}


def unpack_if_archive(file: str, folder: str, deadline: Deadline) -> bool:
    """Unpack `file` into `folder` if vfox takes its name for an archive's, and say whether it does."""
    for suffix, (read, new_rules) in _FORMATS.items():
        if file.endswith(suffix):
            unpack(file, folder, read, new_rules(), deadline)
            return True
    return False
