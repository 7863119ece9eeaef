"""The Python side of the `io` library."""

import io
import os
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import IO, Any

from ....lua.vm import PartServices, Raise, Vm
from ....model import limits
from ....model.errors import LimitError, os_cause
from ....model.text import to_bytes

_STDIN, _STDOUT, _STDERR = 1, 2, 3
_MODES = {mode: mode.replace("b", "") + "b" for base in "rwa" for mode in (base, base + "b", base + "+", base + "b+")}
# gopher-lua's `lines` cuts a longer line into pieces.
_LINE_BUFFER = 4096

Failure = tuple[None, str, int]


class _File:
    def __init__(self, path: str, stream: IO[bytes], mode: str, finish: Callable[[], int] | None = None) -> None:
        self.path, self.stream = path, stream
        self.kind = "process" if finish else "file"
        self.is_readable = mode[0] == "r" or "+" in mode
        self.is_writable = mode[0] != "r" or "+" in mode
        # For a command, what closing it returns.
        self.finish = finish
        self.lines_ahead: list[bytes] = []

    def open_stream(self) -> IO[bytes]:
        if self.stream.closed:
            raise Raise("bad argument #1 (file is closed)")
        return self.stream


def _line(data: bytes) -> bytes | None:
    return data[:-1].removesuffix(b"\r") if data.endswith(b"\n") else data or None


def _bounded(read: Callable[[int], bytes], size: float = float("inf"), until: bytes = b"") -> bytes:
    """Read in growing steps: asking for the whole limit would allocate it."""
    pieces: list[bytes] = []
    total = 0
    while total < size and (piece := read(int(min(size - total, max(4 * total, 1 << 16))))):
        pieces.append(piece)
        total += len(piece)
        if total > limits.BODY_SIZE:
            raise LimitError(f"one read of a file is larger than the limit of {limits.in_mib(limits.BODY_SIZE)}")
        if until and piece.endswith(until):
            break
    return b"".join(pieces)


def _read_number(stream: IO[bytes]) -> float | None:
    start = stream.tell()
    ahead = stream.read(400)
    found = re.match(rb"[ \t\r]*([+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?)", ahead)
    if not found and ahead.strip(b" \t"):
        raise Raise("a number expected in the file")
    stream.seek(start + (found.end() if found else len(ahead)))
    return float(found[1]) if found else None


def _read_formats(stream: IO[bytes], formats: tuple[Any, ...]) -> Iterator[bytes | float | None]:
    for each in formats:
        if isinstance(each, str):
            if not each.startswith("*"):
                raise Raise(f"bad argument #2 to read (invalid options:{each})")
            # Each letter is a format of its own, so "*all" is "*a", "*l", "*l".
            for letter in each[1:]:
                if letter not in "aln":
                    raise Raise(f"bad argument #2 to read (invalid options:{letter})")
                if letter == "n":
                    yield _read_number(stream)
                else:
                    yield _bounded(stream.read) if letter == "a" else _line(_bounded(stream.readline, until=b"\n"))
        elif each is not False:
            data = _bounded(stream.read, max(each, 1))
            if data and each < 1:
                stream.seek(-1, os.SEEK_CUR)
            yield data[: max(int(each), 0)] if data else None


class Services(PartServices):
    def __init__(self, vm: Vm) -> None:
        super().__init__(vm)
        self._files: dict[int, _File] = {}
        self._last_number = _STDERR

    def close(self) -> None:
        for number in list(self._files):
            self.forget(number)

    def _add(self, file: _File) -> int:
        self._last_number += 1
        self._files[self._last_number] = file
        return self._last_number

    def _file(self, number: int) -> _File:
        if number in self._files:
            return self._files[number]
        if number == _STDIN:
            return _File("/dev/stdin", self.system.files.stdin(), "r")
        return _File("/dev/stdout", io.BytesIO(), "w")

    def count(self) -> int:
        return len(self._files)

    def forget(self, number: int) -> None:
        with suppress(OSError, KeyError):
            self._files.pop(number).stream.close()

    def open(self, path: str, mode: str, keep_content: bool = False) -> int | Failure:
        if mode not in _MODES:
            raise Raise(f"bad argument #2 to open (invalid option: {mode} (must be one of {','.join(_MODES)}))")
        files = self.system.files
        try:
            if mode in ("r", "rb"):
                real = files.for_reading(path)
                try:
                    return self._add(_File(path, open(real, "rb", _LINE_BUFFER), mode))
                except OSError:
                    # Go opens a folder, and fails only when it is read. Plugins test for folders that way.
                    if not os.path.isdir(real):
                        raise
                    return self._add(_File(path, io.BufferedReader(_Folder()), mode))
            dropped = os.O_TRUNC if keep_content else 0
            stream = open(  # noqa: SIM115
                files.for_writing(path), _MODES[mode], opener=lambda name, flags: os.open(name, flags & ~dropped, 0o600)
            )
            return self._add(_File(path, stream, mode))
        except (OSError, ValueError) as error:
            return None, f"open {path}: {os_cause(error)}", 1

    def tmpfile(self) -> int:
        return self._add(_File("", io.BytesIO(), "w+"))

    def popen(self, line: str, mode: str) -> int:
        from .system import refusal

        if mode not in ("r", "w"):
            raise Raise(f"bad argument #2 to popen (invalid option: {mode} (must be one of r,w))")
        if mode == "w" and self.system.run_command:
            written = io.BytesIO()

            def run_with_input() -> int:
                result = self.system.run(line, "popen", written.getvalue())
                return result.status if result else 1

            return self._add(_File(line, written, mode, run_with_input))
        result = self.system.run(line, "popen")
        if result is None:
            raise refusal("io.popen")
        return self._add(_File(line, io.BytesIO(result.stdout), mode, lambda: result.status))

    def is_closed(self, number: int) -> bool:
        return self._file(number).stream.closed

    def is_readable(self, number: int) -> bool:
        return self._file(number).is_readable

    def describe(self, number: int) -> str:
        return self._file(number).kind + " (closed)" * self.is_closed(number)

    def close_file(self, number: int) -> bool | int | tuple[None, str]:
        if number not in self._files:
            return True if number == _STDIN else (None, "cannot close standard output")
        file = self._files[number]
        if file.stream.closed:
            if file.finish:
                return 0
            raise Raise(f"close {file.path}: file already closed")
        outcome = file.finish() if file.finish else True
        with suppress(OSError):
            file.stream.close()
        return outcome

    def write(self, number: int, text: str) -> bool | Failure:
        if number in (_STDOUT, _STDERR):
            self.system.output(to_bytes(text))
            return True
        file = self._file(number)
        if not file.is_writable:
            return None, f"{file.kind} {file.path} is opened for only reading.", 1
        try:
            file.open_stream().write(to_bytes(text))
            file.stream.flush()
        except OSError as error:
            return None, f"write {file.path}: {os_cause(error)}", 1
        return True

    def read(self, number: int, *formats: Any) -> tuple[Any, ...]:
        file = self._file(number)
        if not file.is_readable:
            return None, f"{file.kind} {file.path} is opened for only writing.", 1
        values = []
        try:
            for value in _read_formats(file.open_stream(), formats or ("*l",)):
                values.append(value)
                if value is None:
                    break
        except OSError as error:
            raise Raise(f"read {file.path}: {os_cause(error)}", "module") from None
        return tuple(values)

    def next_lines(self, number: int) -> list[bytes | None]:
        file = self._file(number)
        stream = file.open_stream()
        try:
            most = 512 if stream.seekable() and number != _STDIN else 1
            file.lines_ahead = list(islice(iter(partial(stream.readline, _LINE_BUFFER), b""), most))
        except OSError as error:
            raise Raise(f"read {file.path}: {os_cause(error)}", "module") from None
        return list(map(_line, file.lines_ahead))

    def give_back(self, number: int, taken: int) -> None:
        file = self._file(number)
        if untaken := sum(map(len, file.lines_ahead[taken:])):
            file.stream.seek(-untaken, os.SEEK_CUR)

    def seek(self, number: int, whence: str, offset: int) -> int | tuple[None, str]:
        file = self._file(number)
        if whence not in ("set", "cur", "end"):
            raise Raise(f"bad argument #2 to seek (invalid option: {whence} (must be one of set,cur,end))")
        if file.finish:
            return None, "can not seek a process."
        try:
            return file.stream.seek(offset, ("set", "cur", "end").index(whence))
        except (OSError, ValueError, OverflowError, TypeError):
            return None, "seek: invalid argument"


class _Folder(io.RawIOBase):
    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        raise OSError("is a directory")
