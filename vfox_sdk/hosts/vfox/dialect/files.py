"""The Python side of the `io` library: the open files, each known to Lua by a number."""

import io
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import IO, Any

from ....lua.vm import Latin1Data, PartServices, Raise, Vm
from ....model.errors import os_cause
from ....model.text import to_bytes
from .file_reading import LONGEST_PIECE, Format, ReadAhead, read_formats, read_line

_STDIN, _STDOUT, _STDERR = 1, 2, 3
_MODES = ("r", "rb", "r+", "rb+", "w", "wb", "w+", "wb+", "a", "ab", "a+", "ab+")
_WHENCE = {"set": os.SEEK_SET, "cur": os.SEEK_CUR, "end": os.SEEK_END}

# A new file's number, and whether it can be read.
Opened = tuple[int, bool]
# nil, the reason, and the 1 that gopher-lua gives in the place of an error number.
Failure = tuple[None, str, int]


class _File:
    """`wait` makes it a command's pipe: closing it calls that, and gives the exit status."""

    def __init__(self, path: str, stream: IO[bytes], mode: str, wait: Callable[[], int] | None = None) -> None:
        self.path, self.stream, self.wait = path, stream, wait
        self.kind = "process" if wait else "file"
        self.is_readable = mode.startswith("r") or "+" in mode
        self.is_writable = not mode.startswith("r") or "+" in mode
        self.ahead = ReadAhead(stream)
        # How far it may be read before a recording has to know.
        self.noted = sys.maxsize

    def open_stream(self) -> IO[bytes]:
        if self.stream.closed:
            raise Raise("bad argument #1 (file is closed)")
        return self.stream

    def read_error(self, error: OSError) -> Raise:
        return Raise(f"read {self.path}: {os_cause(error)}", "module")


class _Folder(io.RawIOBase):
    """Go opens a folder, and fails only when it is read. Plugins test for folders that way."""

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        raise OSError("is a directory")


def _check_option(function: str, option: str, allowed: tuple[str, ...]) -> None:
    if option not in allowed:
        raise Raise(f"bad argument #2 to {function} (invalid option: {option} (must be one of {','.join(allowed)}))")


class Services(PartServices):
    """What `files.lua` asks of Python."""

    def __init__(self, vm: Vm) -> None:
        super().__init__(vm)
        self._files: dict[int, _File] = {}
        self._unclosed: set[int] = set()
        self._last_number = _STDERR

    def close(self) -> None:
        for number in list(self._files):
            self.forget(number)

    def _add(self, file: _File) -> Opened:
        self._last_number += 1
        self._files[self._last_number] = file
        self._unclosed.add(self._last_number)
        return self._last_number, file.is_readable

    def _file(self, number: int) -> _File:
        if number == _STDIN:
            return _File("/dev/stdin", self.system.files.stdin(), "r")
        if number in (_STDOUT, _STDERR):
            return _File("/dev/stdout", io.BytesIO(), "w")
        return self._files[number]

    def count_open(self) -> int:
        """How many files are not closed yet."""
        return len(self._unclosed)

    def forget(self, number: int) -> None:
        """Close a file that Lua no longer holds."""
        self._unclosed.discard(number)
        with suppress(OSError, KeyError):
            self._files.pop(number).stream.close()

    def open(self, path: str, mode: str) -> Opened | Failure:
        """`io.open`."""
        _check_option("open", mode, _MODES)
        return self._open(path, mode, dropped_flags=0)

    def open_in_place(self, path: str, mode: str) -> Opened | Failure:
        """As `open`, but writing starts over the old content, as with gopher-lua's `io.output`."""
        return self._open(path, mode, dropped_flags=os.O_TRUNC)

    def _open(self, path: str, mode: str, dropped_flags: int) -> Opened | Failure:
        def create(name: str, flags: int) -> int:
            return os.open(name, flags & ~dropped_flags, 0o600)

        binary_mode = mode.replace("b", "") + "b"
        try:
            if binary_mode == "rb":
                stream = _open_for_reading(self.system.files.for_reading(path))
            else:
                stream = open(self.system.files.for_writing(path), binary_mode, opener=create)  # noqa: SIM115
        except (OSError, ValueError) as error:
            return None, f"open {path}: {os_cause(error)}", 1
        file = _File(path, stream, mode)
        if binary_mode == "rb" and hasattr(stream, "name"):
            file.noted = self.system.files.note_read(stream.name, 0)
        return self._add(file)

    def _note_position(self, file: _File) -> None:
        if file.noted != sys.maxsize and (position := file.stream.tell()) > file.noted:
            file.noted = self.system.files.note_read(file.stream.name, position)

    def tmpfile(self) -> Opened:
        """`io.tmpfile`. It has no name, so it can live in memory."""
        return self._add(_File("", io.BytesIO(), "w+"))

    def popen(self, line: str, mode: str) -> Opened | tuple[None, str]:
        """`io.popen`. A command to read from runs at once, and one to write to runs when it is closed."""
        from .system import refusal

        _check_option("popen", mode, ("r", "w"))
        if mode == "w" and self.system.run_command:
            written = io.BytesIO()

            def run_with_input() -> int:
                result = self.system.run(line, "popen", written.getvalue())
                return result.status if result else 1

            return self._add(_File(line, written, mode, run_with_input))
        result = self.system.run(line, "popen")
        if result is None:
            raise refusal("io.popen")
        if result.start_error:
            return None, f"fork/exec: {result.start_error}"
        return self._add(_File(line, io.BytesIO(result.stdout), mode, lambda: result.status))

    def is_closed(self, number: int) -> bool:
        """For `io.type`."""
        return self._file(number).stream.closed

    def describe(self, number: int) -> str:
        """What `tostring` gives."""
        file = self._file(number)
        return f"{file.kind} (closed)" if file.stream.closed else file.kind

    def close_file(self, number: int) -> bool | int | tuple[None, str]:
        """`file:close`, which gives a command's exit status."""
        if number == _STDIN:
            return True
        if number in (_STDOUT, _STDERR):
            return None, "cannot close standard output"
        file = self._file(number)
        if file.stream.closed:
            if file.wait:
                return 0
            raise Raise(f"close {file.path}: file already closed")
        outcome = file.wait() if file.wait else True
        self._unclosed.discard(number)
        with suppress(OSError):
            file.stream.close()
        return outcome

    def write(self, number: int, text: str) -> bool | Failure:
        """`file:write`. As in Go, the text is in the file at once."""
        if number in (_STDOUT, _STDERR):
            self.system.output(to_bytes(text))
            return True
        file = self._file(number)
        if not file.is_writable:
            return None, f"{file.kind} {file.path} is opened for only reading.", 1
        stream = file.open_stream()
        try:
            stream.write(to_bytes(text))
            stream.flush()
        except OSError as error:
            return None, f"write {file.path}: {os_cause(error)}", 1
        return True

    def read(self, number: int, *formats: Format) -> tuple[Any, ...]:
        """`file:read`, which stops at the first format that finds nothing."""
        file = self._file(number)
        if not file.is_readable:
            return None, f"{file.kind} {file.path} is opened for only writing.", 1
        values = []
        try:
            for value in read_formats(file.open_stream(), formats or ("*l",)):
                values.append(value)
                if value is None:
                    break
        except OSError as error:
            raise file.read_error(error) from None
        self._note_position(file)
        return tuple(values)

    def read_lines(self, number: int, in_pieces: bool) -> tuple[bytes | None, Latin1Data | None]:
        """The next line, and maybe some that follow it. Our input is never read ahead, since commands share it."""
        file = self._file(number)
        try:
            line = read_line(file.open_stream(), LONGEST_PIECE if in_pieces else None)
            following = [] if number == _STDIN else file.ahead.read()
        except OSError as error:
            raise file.read_error(error) from None
        self._note_position(file)
        return line, Latin1Data(following) if following else None

    def give_back(self, number: int, taken: int) -> None:
        """Undo the reading of the lines that followed, but for the first `taken`."""
        self._file(number).ahead.give_back(taken)

    def seek(self, number: int, whence: str, offset: int) -> int | tuple[None, str]:
        """`file:seek`."""
        file = self._file(number)
        _check_option("seek", whence, tuple(_WHENCE))
        if file.wait:
            return None, "can not seek a process."
        try:
            return file.stream.seek(offset, _WHENCE[whence])
        except (OSError, ValueError, OverflowError, TypeError):
            return None, "seek: invalid argument"


def _open_for_reading(path: str) -> IO[bytes]:
    try:
        return open(path, "rb")
    except OSError:
        if not os.path.isdir(path):
            raise
        return io.BufferedReader(_Folder())
