"""Small archives for tests, with their checksums."""

import hashlib
import importlib
import io
import stat
import tarfile
from collections.abc import Callable, Mapping
from functools import partial
from typing import NamedTuple

from attrs import field, frozen

from ...model.errors import InputError
from ...model.text import to_bytes, to_text
from .readers import ZSTD_MODULE

_ZIP_MADE_ON_UNIX = 3
_7Z_HAS_UNIX_MODE = 0x8000


@frozen
class Archive:
    """An archive in memory. A `Router` takes one as the body of a response."""

    name: str
    data: bytes = field(repr=False)

    @property
    def sha256(self) -> str:
        """The SHA-256 of `data`, in lower-case hex."""
        return self.digest("sha256")

    def digest(self, algorithm: str) -> str:
        """The checksum of `data` by one of hashlib's algorithms, in lower-case hex."""
        return hashlib.new(algorithm, self.data).hexdigest()


class _Member(NamedTuple):
    path: str
    # With the bits that tell a file from a symlink, whose `data` is its target.
    mode: int
    data: bytes


def build_archive(name: str, files: Mapping[str, str | bytes], *, links: Mapping[str, str] | None = None) -> Archive:
    """Pack `files` in the format that `name` ends with. Scripts, and files under `bin/`, are executable."""
    pack = next((pack for suffix, pack in _PACKERS.items() if name.endswith(suffix)), None)
    if pack is None:
        raise InputError(f"cannot build {name}: the name must end with one of {', '.join(_PACKERS)}")
    members = [_file_member(path, to_bytes(content)) for path, content in files.items()]
    members += [_Member(path, stat.S_IFLNK | 0o777, to_bytes(target)) for path, target in (links or {}).items()]
    return Archive(name, pack(members))


def _file_member(path: str, data: bytes) -> _Member:
    is_executable = data.startswith(b"#!") or "/bin/" in f"/{path}"
    return _Member(path, stat.S_IFREG | (0o755 if is_executable else 0o644), data)


def _pack_tar(codec_module: str, members: list[_Member], **options: int) -> bytes:
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for member in members:
            info = tarfile.TarInfo(member.path)
            info.mode = stat.S_IMODE(member.mode)
            if stat.S_ISLNK(member.mode):
                info.type = tarfile.SYMTYPE
                info.linkname = to_text(member.data)
            else:
                info.size = len(member.data)
            archive.addfile(info, io.BytesIO(member.data))
    packed: bytes = importlib.import_module(codec_module).compress(buffer.getvalue(), **options)
    return packed


def _pack_zip(members: list[_Member]) -> bytes:
    import zipfile

    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for member in members:
            info = zipfile.ZipInfo(member.path)
            info.create_system = _ZIP_MADE_ON_UNIX
            info.external_attr = member.mode << 16
            archive.writestr(info, member.data, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def _pack_7z(members: list[_Member]) -> bytes:
    import py7zr

    buffer = io.BytesIO()
    with py7zr.SevenZipFile(buffer, "w") as archive:
        for member in members:
            archive.writestr(member.data, member.path)
            archive.header.files_info.files[-1]["attributes"] = _7Z_HAS_UNIX_MODE | member.mode << 16
    return buffer.getvalue()


# Every suffix that a host unpacks.
_PACKERS: dict[str, Callable[[list[_Member]], bytes]] = {
    # With no time in gzip's header, the checksum is the same on every run.
    **dict.fromkeys((".tar.gz", ".tgz"), partial(_pack_tar, "gzip", mtime=0)),
    **dict.fromkeys((".tar.xz", ".txz"), partial(_pack_tar, "lzma")),
    **dict.fromkeys((".tar.bz2", ".tbz2", ".tbz"), partial(_pack_tar, "bz2")),
    **dict.fromkeys((".tar.zst", ".tzst"), partial(_pack_tar, ZSTD_MODULE)),
    ".zip": _pack_zip,
    ".7z": _pack_7z,
}
