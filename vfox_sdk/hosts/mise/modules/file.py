"""The Python side of the `file` module."""

import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from ....lua.vm import PartServices, Raise, Vm
from ....model import limits
from ....model.errors import LimitError
from ....model.text import to_bytes
from ....system.disk.files import Files
from ..description import HOST

_SEPARATORS = os.sep + (os.altsep or "")


@contextmanager
def failing_as_mise(path: str) -> Iterator[None]:
    """Turn a failure of the system into the module's error, in Rust's words and with the path."""
    try:
        yield
    except OSError as error:
        reason = f"{error.strerror} (os error {error.errno})" if error.errno else str(error)
        raise Raise(f"{reason}: {path}", "module") from None
    except ValueError as error:
        raise Raise(f"{error}: {path}", "module") from None


def link_status_or_none(files: Files, path: str) -> os.stat_result | None:
    """The status of a path itself, or None if there is no such entry. Any other failure is raised."""
    try:
        return files.link_status(path)
    except FileNotFoundError:
        return None


def make_parents(vm: Vm, path: str) -> None:
    """Make the folders that a path leads through."""
    if parent := os.path.dirname(vm.services(HOST.loader).native_path(path)):
        vm.system.files.make_folders(parent)


def _as_sorted_text(paths: Iterable[str]) -> list[str]:
    """The paths in the order of their bytes, with U+FFFD for what is not UTF-8."""
    return sorted(to_bytes(path).decode("utf-8", "replace") for path in paths)


class Services(PartServices):
    """What `file.lua` asks of Python."""

    def read(self, path: str) -> bytes:
        """The content of a file, which must be UTF-8."""
        content = bytearray()
        with failing_as_mise(path), open(self.system.files.for_reading_whole(path), "rb") as file:
            while chunk := file.read(limits.MIB):
                content += chunk
                if len(content) > limits.BODY_SIZE:
                    raise LimitError(f"{path} is larger than the limit of {limits.in_mib(limits.BODY_SIZE)} for a read")
        try:
            content.decode()
        except UnicodeDecodeError:
            raise Raise(f"stream did not contain valid UTF-8: {path}", "module") from None
        self.system.note_file_read(file.name)
        return bytes(content)

    def exists(self, path: str) -> bool:
        """Whether a path leads to something. It is an error if the system can't tell."""
        with failing_as_mise(path):
            try:
                os.stat(self.system.files.for_reading(path))
            except FileNotFoundError:
                return False
        return True

    def symlink(self, target: str, link: str) -> None:
        """Make a link, with its target as given."""
        with failing_as_mise(link):
            self.system.files.symlink(target, link)

    def stat(self, path: str) -> dict[str, Any] | None:
        """The fields of `file.stat`. None stands for one that this system does not give."""
        with failing_as_mise(path):
            status = link_status_or_none(self.system.files, path)
        if status is None:
            return None
        # A recording keeps the size of a file that was opened.
        self.system.files.note_read(self.system.files.for_reading(path), 0)
        return {
            "size": status.st_size,
            "is_file": stat.S_ISREG(status.st_mode),
            "is_dir": stat.S_ISDIR(status.st_mode),
            "is_symlink": stat.S_ISLNK(status.st_mode),
            "modified": _whole_seconds(status.st_mtime),
            "accessed": _whole_seconds(status.st_atime),
            "created": _whole_seconds(getattr(status, "st_birthtime", None)),
            "mode": f"{stat.S_IMODE(status.st_mode):o}" if os.name == "posix" else None,
        }

    def list_folder(self, folder: str) -> list[str]:
        """The paths of a folder's entries."""
        with failing_as_mise(folder):
            return _as_sorted_text(os.path.join(folder, name) for name in self.system.files.list_folder(folder))

    def glob(self, pattern: str) -> list[str]:
        """The paths that match a pattern."""
        from .file_patterns import find_matches

        pattern = self.vm.services(HOST.loader).native_path(pattern)
        with failing_as_mise(pattern):
            return _as_sorted_text(find_matches(pattern, self.system.files, self.system.deadline))

    def move(self, source: str, target: str) -> None:
        """Rename, after making the target's parent folders."""
        with failing_as_mise(source):
            make_parents(self.vm, target.rstrip(_SEPARATORS))
            self.system.files.replace(source, target)

    def make_folder(self, path: str) -> None:
        """Make a folder and its parents, unless they exist."""
        with failing_as_mise(path):
            # To Rust, the empty path is a folder that exists.
            self.system.files.make_folders(self.vm.services(HOST.loader).native_path(path) or ".")

    def remove(self, path: str, is_recursive: bool) -> None:
        """Remove a file or a link, or a whole folder if that was asked for."""
        path = self.vm.services(HOST.loader).native_path(path)
        with failing_as_mise(path):
            if stat.S_ISDIR(self.system.files.link_status(path).st_mode) and not is_recursive:
                raise Raise(f"{path} is a directory, which only {{ recursive = true }} removes", "module")
            self.system.files.remove_tree(path)


def _whole_seconds(time: float | None) -> int | None:
    """mise gives no time from before 1970."""
    return None if time is None or time < 0 else int(time)
