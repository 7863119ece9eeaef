"""py7zr pushes a member's bytes at us, where the other formats let us pull. A spool file turns that around."""

from collections.abc import Iterator
from typing import Any, BinaryIO

import py7zr
from py7zr.io import NullIO, Py7zIO, WriterFactory

from ...model import limits
from ...model.errors import LimitError
from ..deadline import Deadline


class _Spool(NullIO, WriterFactory):
    def __init__(self, file: BinaryIO, deadline: Deadline) -> None:
        self._file, self._deadline = file, deadline
        self._unread = 0

    def create(self, filename: str) -> Py7zIO:
        return self

    def write(self, data: bytes | bytearray) -> int:
        self._deadline.check()
        return self._file.write(data)

    def start_member(self, start: int, size: int) -> None:
        self._file.seek(start)
        self._unread = size

    def read(self, length: int | None = None) -> bytes:
        data = self._file.read(min(length or self._unread, self._unread))
        self._unread -= len(data)
        return data


def spooled_members(file: BinaryIO, spool_path: str, deadline: Deadline) -> Iterator[tuple[Any, Py7zIO]]:
    """Each member, with a reader of its content."""
    with py7zr.SevenZipFile(file) as archive, open(spool_path, "w+b") as spool_file:
        members = list(archive.files)
        if sum(member.uncompressed for member in members) > limits.ARCHIVE_SIZE:
            raise LimitError(f"the archive unpacks to more than the limit of {limits.in_mib(limits.ARCHIVE_SIZE)}")
        spool = _Spool(spool_file, deadline)
        archive.extractall(factory=spool)
        start = 0
        for member in members:
            spool.start_member(start, member.uncompressed)
            yield member, spool
            start += member.uncompressed
