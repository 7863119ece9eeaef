"""Small archives for tests, with their checksums."""

import hashlib
import importlib
import io
import stat
import tarfile
from collections.abc import Mapping

from attrs import field, frozen

from ..model.errors import InputError
from ..model.text import to_bytes
from .archive_formats import FORMATS, format_of

_Members = list[tuple[str, int, bytes]]


@frozen
class Archive:
    name: str
    data: bytes = field(repr=False)

    @property
    def sha256(self) -> str:
        return self.digest("sha256")

    def digest(self, algorithm: str) -> str:
        return hashlib.new(algorithm, self.data).hexdigest()


def build_archive(name: str, files: Mapping[str, str | bytes], *, links: Mapping[str, str] | None = None) -> Archive:
    """Pack `files` in the format that `name` ends with. Scripts, and files under `bin/`, are executable."""
    kind = format_of(name)
    if kind is None:
        raise InputError(f"cannot build {name}: the name must end with one of {', '.join(FORMATS)}")
    members = [(path, stat.S_IFREG | _mode(path, to_bytes(data)), to_bytes(data)) for path, data in files.items()]
    members += [(path, stat.S_IFLNK | 0o777, to_bytes(target)) for path, target in (links or {}).items()]
    return Archive(
        name, _tar(members, kind.codec) if kind.codec else _zip(members) if name.endswith(".zip") else _7z(members)
    )


def _mode(path: str, data: bytes) -> int:
    return 0o755 if data.startswith(b"#!") or "/bin/" in f"/{path}" else 0o644


def _tar(members: _Members, codec: str) -> bytes:
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w") as archive:
        for path, mode, data in members:
            info = tarfile.TarInfo(path)
            info.mode = stat.S_IMODE(mode)
            if stat.S_ISLNK(mode):
                info.type, info.linkname = tarfile.SYMTYPE, data.decode()
            else:
                info.size = len(data)
            archive.addfile(info, io.BytesIO(data))
    # With no time in it, the checksum is the same on every run.
    packed: bytes = importlib.import_module(codec).compress(
        buffer.getvalue(), **{"mtime": 0} if codec == "gzip" else {}
    )
    return packed


def _zip(members: _Members) -> bytes:
    import zipfile

    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for path, mode, data in members:
            info = zipfile.ZipInfo(path)
            info.create_system, info.external_attr = 3, mode << 16
            archive.writestr(info, data, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def _7z(members: _Members) -> bytes:
    import py7zr

    unix_mode_follows = 0x8000
    with py7zr.SevenZipFile(buffer := io.BytesIO(), "w") as archive:
        for path, mode, data in members:
            archive.writestr(data, path)
            archive.header.files_info.files[-1]["attributes"] = unix_mode_follows | mode << 16
    return buffer.getvalue()
