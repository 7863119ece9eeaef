"""Readers that turn each archive format into a stream of entries."""

import importlib
import os
import stat
import sys
import tarfile
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, BinaryIO, Literal, NamedTuple, Self

from ..model import limits
from ..model.errors import LimitError
from ..model.text import to_text
from .deadline import Deadline

_ZSTD = "compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd"
_LONGEST_LINK = 4096
_LARGEST_HEADER = 16 * limits.MIB


class Entry(NamedTuple):
    name: str
    kind: Literal["file", "folder", "link", "other"]
    size: int = 0
    mode: int = 0o666
    read: Callable[[int], bytes] = lambda _: b""
    target: str = ""


class Format(NamedTuple):
    # Takes the open archive, a scratch folder and the deadline.
    read: Callable[[BinaryIO, str, Deadline], Iterator[Entry]]
    # Whether each entry loses its first folder, or only a folder that all of them share.
    always_strips: bool = False
    skips_junk: bool = False
    # For a tar archive, the module that compresses it.
    codec: str = ""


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
        self._stream, self.seek, self.tell = stream, stream.seek, stream.tell

    def read(self, size: int) -> bytes:
        if not 0 <= size <= _LARGEST_HEADER:
            raise LimitError(f"an archive header is larger than the limit of {limits.in_mib(_LARGEST_HEADER)}")
        return self._stream.read(size)


def _read_tar(codec: str, file: BinaryIO, _: str, deadline: Deadline) -> Iterator[Entry]:
    with importlib.import_module(codec).open(file) as stream:
        bounded: Any = _BoundedReads(stream)
        archive: Any = tarfile.TarFile(fileobj=bounded, tarinfo=_StrictTarInfo, encoding="utf-8")
        while member := archive.next():
            archive.members.clear()
            if member.isreg():
                yield Entry(member.name, "file", member.size, member.mode, archive.extractfile(member).read)
            elif member.isdir():
                yield Entry(member.name + "/", "folder")
            else:
                # vfox skips hard links and devices.
                yield Entry(member.name, "link" if member.issym() else "other", member.size, target=member.linkname)
        # The checksum comes last.
        while stream.read(limits.MIB):
            deadline.check()


def _entry(name: str, size: int, mode: int, is_folder: bool, content: BinaryIO | Any) -> Entry:
    if is_folder or stat.S_ISDIR(mode) or name.endswith("\\"):
        return Entry(name, "folder")
    if stat.S_ISLNK(mode):
        return Entry(name, "link", target=to_text(content.read(_LONGEST_LINK)).strip())
    return Entry(name, "file", size, mode or 0o666, content.read)


def _read_zip(file: BinaryIO, _: str, deadline: Deadline) -> Iterator[Entry]:
    import zipfile

    with zipfile.ZipFile(file) as archive:
        for member in archive.infolist():
            # Go keeps a name's bytes, where Python reads them as code page 437 unless they are marked as UTF-8.
            name = member.filename if member.flag_bits & 0x800 else to_text(member.orig_filename.encode("cp437"))
            mode = member.external_attr >> 16 if member.create_system in (3, 19) else 0
            with archive.open(member) as content:
                yield _entry(name, member.file_size, mode, member.is_dir(), content)


def _read_7z(file: BinaryIO, scratch: str, deadline: Deadline) -> Iterator[Entry]:
    from .seven_zip import spooled_members

    for member, content in spooled_members(file, os.path.join(scratch, "spool"), deadline):
        mode = (stat.S_IFLNK if member.is_symlink else 0) | (member.posix_mode or 0)
        yield _entry(member.filename, member.uncompressed, mode, member.is_directory, content)


def _tar_format(codec: str, *, always_strips: bool = True) -> Format:
    return Format(partial(_read_tar, codec), always_strips, codec=codec)


FORMATS = {
    ".tar.gz": _tar_format("gzip"),
    ".tgz": _tar_format("gzip"),
    ".tar.xz": _tar_format("lzma"),
    ".tar.bz2": _tar_format("bz2"),
    ".tar.zst": _tar_format(_ZSTD, always_strips=False),
    ".tzst": _tar_format(_ZSTD, always_strips=False),
    ".zip": Format(_read_zip, skips_junk=True),
    ".7z": Format(_read_7z, skips_junk=True),
}


def format_of(path: str) -> Format | None:
    return next((found for suffix, found in FORMATS.items() if path.endswith(suffix)), None)
