"""Readers that turn each archive format into a stream of entries."""

import importlib
import os
import stat
import sys
import tarfile
from collections.abc import Callable, Iterator
from functools import partial
from typing import TYPE_CHECKING, Any, BinaryIO, Literal, NamedTuple, Self

from ...model import limits
from ...model.errors import LimitError
from ...model.text import to_text
from ..deadline import Deadline

if TYPE_CHECKING:
    from zipfile import ZipInfo

ZSTD_MODULE = "compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd"
_LONGEST_LINK = 4096
_LARGEST_HEADER = 16 * limits.MIB

# Gives up to that many more bytes of an entry's content.
ReadContent = Callable[[int], bytes]


class Entry(NamedTuple):
    """One member of an archive. Its content can be read until the next entry is asked for."""

    name: str
    # A "header" is a pax global header, which some programs count as an entry. Nothing is written for it.
    kind: Literal["file", "folder", "symlink", "hard link", "device", "header"]
    size: int = 0
    # None if the archive records no permissions.
    mode: int | None = None
    read: ReadContent = lambda _: b""
    # Where a symlink leads, or the name of the entry that a hard link repeats.
    target: str = ""
    # Seconds since 1970. Only a tar gives it.
    modified: float | None = None


# Takes the open archive, a scratch folder and the deadline.
Reader = Callable[[BinaryIO, str, Deadline], Iterator[Entry]]


class _StrictTarInfo(tarfile.TarInfo):
    @classmethod
    def fromtarfile(cls, archive: tarfile.TarFile) -> Self:
        try:
            return super().fromtarfile(archive)
        except tarfile.HeaderError as error:
            # tarfile takes a damaged header for the end of the archive.
            if str(error) in ("end of file header", "empty header"):
                raise
            raise tarfile.ReadError(str(error)) from None


class _BoundedReads:
    """tarfile reads an extended header in one piece, however large it claims to be."""

    def __init__(self, stream: BinaryIO) -> None:
        self._stream = stream
        self.seek = stream.seek
        self.tell = stream.tell

    def read(self, size: int) -> bytes:
        if not 0 <= size <= _LARGEST_HEADER:
            raise LimitError(f"an archive header is larger than the limit of {limits.in_mib(_LARGEST_HEADER)}")
        return self._stream.read(size)


def _read_tar(codec_module: str, file: BinaryIO, _: str, deadline: Deadline, *, to_end: bool = True) -> Iterator[Entry]:
    with importlib.import_module(codec_module).open(file) as stream:
        bounded: Any = _BoundedReads(stream)
        archive: Any = tarfile.TarFile(fileobj=bounded, tarinfo=_StrictTarInfo, encoding="utf-8")
        while member := archive.next():
            archive.members.clear()
            yield _tar_entry(archive, member)
        if archive.pax_headers:
            yield Entry("pax_global_header", "header")
        # The checksum comes last.
        while to_end and stream.read(limits.MIB):
            deadline.check()


def _tar_entry(archive: Any, member: tarfile.TarInfo) -> Entry:
    if member.isreg():
        content = archive.extractfile(member)
        return Entry(member.name, "file", member.size, member.mode, content.read, modified=member.mtime)
    if member.isdir():
        return Entry(member.name + "/", "folder")
    if member.issym():
        return Entry(member.name, "symlink", member.size, target=member.linkname)
    if member.islnk():
        return Entry(member.name, "hard link", member.size, target=member.linkname)
    return Entry(member.name, "device", member.size, member.mode)


read_tar_gzip: Reader = partial(_read_tar, "gzip")
# It stops where the tar ends, so it never sees a gzip's ending that is cut off or followed by junk.
read_tar_gzip_loosely: Reader = partial(_read_tar, "gzip", to_end=False)
read_tar_xz: Reader = partial(_read_tar, "lzma")
read_tar_bzip2: Reader = partial(_read_tar, "bz2")
read_tar_zstd: Reader = partial(_read_tar, ZSTD_MODULE)


def entry_from_mode(name: str, size: int, mode: int, is_folder: bool, read: ReadContent) -> Entry:
    """The entry for a member whose Unix mode, if not 0, gives its kind. A symlink's content is its target."""
    if is_folder or stat.S_ISDIR(mode) or name.endswith("\\"):
        return Entry(name, "folder")
    if stat.S_ISLNK(mode):
        return Entry(name, "symlink", target=to_text(read(_LONGEST_LINK)).strip())
    return Entry(name, "file", size, mode or None, read)


def zip_reader(to_entry: Callable[["ZipInfo", ReadContent], Entry]) -> Reader:
    """A reader of zip archives. Programs disagree on what a member's name and attributes mean, so `to_entry` says."""

    def read_zip(file: BinaryIO, _: str, deadline: Deadline) -> Iterator[Entry]:
        import zipfile

        with zipfile.ZipFile(file) as archive:
            for member in archive.infolist():
                with archive.open(member) as content:
                    yield to_entry(member, content.read)

    return read_zip


def read_7z(file: BinaryIO, scratch: str, deadline: Deadline) -> Iterator[Entry]:
    """The reader of 7z archives."""
    from .seven_zip import spooled_members

    for member, content in spooled_members(file, os.path.join(scratch, "spool"), deadline):
        mode = (stat.S_IFLNK if member.is_symlink else 0) | (member.posix_mode or 0)
        yield entry_from_mode(member.filename, member.uncompressed, mode, member.is_directory, content.read)
