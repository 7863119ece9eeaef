"""The Python side of `files.lua`."""

import errno
import os
import sys

from ...lua.vm import PartServices, Raise

# nil, the reason and its number, as C Lua's file functions fail.
_Failure = tuple[None, str, int]


def _failure(error: OSError | ValueError, prefix: str = "") -> _Failure:
    number = getattr(error, "errno", None) or errno.EINVAL
    return None, prefix + os.strerror(number), number


def _for_c(path: str) -> bytes:
    """A path as C's `fopen` takes it, which on Windows is in the system's code page."""
    return path.encode("mbcs", "replace") if sys.platform == "win32" else os.fsencode(path)


class Services(PartServices):
    """What `files.lua` asks of Python."""

    def real_path(self, path: str, is_writing: bool) -> tuple[bytes, None, None, int | None] | _Failure:
        """The path that C Lua should open, and at the end what `note_read` gives."""
        files, path = self.system.files, path.partition("\0")[0]
        try:
            real = files.for_writing(path) if is_writing else files.for_reading(path)
            if not is_writing:
                self.system.note_file_read(real)
            return _for_c(real), None, None, None if is_writing else self.note_read(path, 0)
        except (OSError, ValueError) as error:
            return _failure(error)

    def note_read(self, path: str, extent: int) -> int | None:
        """How far a file may be read before a recording has to know. None if it never has to."""
        files = self.system.files
        noted = files.note_read(files.for_reading(path), extent) if self.system.session else sys.maxsize
        return None if noted == sys.maxsize else noted

    def remove(self, path: str) -> bool | _Failure:
        """`os.remove`, which also removes an empty folder."""
        try:
            self.system.files.remove(path)
        except (OSError, ValueError) as error:
            return _failure(error, f"{path}: ")
        return True

    def rename(self, source: str, target: str) -> bool | _Failure:
        """`os.rename`."""
        try:
            self.system.files.replace(source, target)
        except (OSError, ValueError) as error:
            return _failure(error, f"{source}: ")
        return True

    def tmpname(self) -> str:
        """`os.tmpname`, which makes the file."""
        path = self.system.files.unique_path(self.system.temp_dir(), "lua_")
        try:
            open(self.system.files.for_writing(path), "xb").close()
        except OSError:
            raise Raise("unable to generate a unique filename", "module") from None
        return path
