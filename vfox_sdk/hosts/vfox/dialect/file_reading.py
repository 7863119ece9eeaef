"""What `file:read` gives for each of gopher-lua's formats."""

import math
import os
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import takewhile
from typing import IO

from ....lua.vm import Raise
from ....model import limits
from ....model.errors import LimitError

# A count of bytes, a text such as "*a", or False for an argument that is neither.
Format = str | float | bool

# gopher-lua's `lines` cuts a longer line into pieces.
LONGEST_PIECE = 4096

_STEP = 1 << 16
_FIRST_READ_AHEAD = 512
_LONGEST_NUMBER = 400
_NUMBER = rb"[ \t\r]*([+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?)"


def read_formats(stream: IO[bytes], formats: Iterable[Format]) -> Iterator[bytes | float | None]:
    """A value for each format, which is None at the end of the file."""
    for each in formats:
        if isinstance(each, str):
            yield from _read_named(stream, each)
        elif each is not False:
            yield _read_bytes(stream, each)


def _read_named(stream: IO[bytes], name: str) -> Iterator[bytes | float | None]:
    if not name.startswith("*"):
        raise Raise(f"bad argument #2 to read (invalid options:{name})")
    # Each letter is a format of its own, so "*all" is "*a", "*l", "*l".
    for letter in name[1:]:
        if letter == "a":
            yield _read_within_limit(stream.read)
        elif letter == "l":
            yield read_line(stream)
        elif letter == "n":
            yield _read_number(stream)
        else:
            raise Raise(f"bad argument #2 to read (invalid options:{letter})")


def read_line(stream: IO[bytes], longest: int | None = None) -> bytes | None:
    """The next line without its LF or CRLF, or its first `longest` bytes."""
    line = _read_within_limit(stream.readline, longest or math.inf, until=b"\n")
    if line.endswith(b"\n"):
        return line[:-1].removesuffix(b"\r")
    return line or None


class ReadAhead:
    """Reads lines before they are asked for: none at first, and more the longer a program goes on taking them."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream
        self._size = 0
        # The latest lines, each without its LF, but with any CR.
        self._lines: list[bytes] = []

    def read(self) -> list[bytes]:
        """Some whole lines, as `read_line` would give them. None is long enough to be cut into pieces."""
        size, self._size = self._size, min(4 * self._size or _FIRST_READ_AHEAD, _STEP)
        if not size or not self._stream.seekable():
            return []
        text = self._stream.read(size)
        *lines, rest = text.split(b"\n")
        unused = len(rest)
        if max(map(len, lines), default=0) >= LONGEST_PIECE:
            lines = list(takewhile(lambda line: len(line) < LONGEST_PIECE, lines))
            unused = len(text) - _size_of(lines)
            self._size = 0
        self._stream.seek(-unused, os.SEEK_CUR)
        self._lines = lines
        return [line.removesuffix(b"\r") for line in lines] if b"\r" in text else lines

    def give_back(self, taken: int) -> None:
        """Move the stream back to the end of the first `taken` of the latest lines."""
        self._stream.seek(-_size_of(self._lines[taken:]), os.SEEK_CUR)
        self._lines, self._size = [], 0


def _size_of(lines: list[bytes]) -> int:
    return sum(map(len, lines)) + len(lines)


def _read_bytes(stream: IO[bytes], count: float) -> bytes | None:
    if count >= 1:
        return _read_within_limit(stream.read, count) or None
    # Reading nothing is how a program asks whether the file has ended.
    if not stream.read(1):
        return None
    stream.seek(-1, os.SEEK_CUR)
    return b""


def _read_number(stream: IO[bytes]) -> float | None:
    start = stream.tell()
    ahead = stream.read(_LONGEST_NUMBER)
    if found := re.match(_NUMBER, ahead):
        stream.seek(start + found.end())
        return float(found[1])
    if ahead.strip(b" \t"):
        raise Raise("a number expected in the file")
    return None


def _read_within_limit(read: Callable[[int], bytes], size: float = math.inf, until: bytes = b"") -> bytes:
    """Read in steps, since asking for the whole limit would allocate it, and at most one byte past it."""
    wanted = int(min(size, limits.BODY_SIZE + 1))
    pieces: list[bytes] = []
    total = 0
    while total < wanted and (piece := read(min(wanted - total, _STEP))):
        pieces.append(piece)
        total += len(piece)
        if until and piece.endswith(until):
            break
    if total > limits.BODY_SIZE:
        raise LimitError(f"one read of a file is larger than the limit of {limits.in_mib(limits.BODY_SIZE)}")
    return b"".join(pieces)
