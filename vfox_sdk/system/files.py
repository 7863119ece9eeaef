"""The file seam: where the paths that a plugin names really lead."""

import os
import stat
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, BinaryIO

from ..model.errors import InputError, os_cause
from ..model.text import for_system

# Those that still exist, for a program that has to end without unwinding.
TEMPORARY_FOLDERS: set[str] = set()


class Files:
    """The real file system: every path is itself."""

    def __init__(self, temp_dir: str | None = None) -> None:
        self.temp_dir = temp_dir

    def for_reading(self, path: str) -> str:
        return for_system(path)

    def for_writing(self, path: str, *, follow: bool = True) -> str:
        """The path to change. Without `follow`, a link stands for itself."""
        return for_system(path)

    def rename(self, source: str, target: str) -> None:
        """As in Go, this replaces a file but never a folder."""
        source, target = self.for_writing(source, follow=False), self.for_writing(target, follow=False)
        if (
            os.path.isdir(target)
            and not os.path.islink(target)
            and os.path.lexists(source)
            and not os.path.samefile(source, target)
        ):
            raise FileExistsError("file exists")
        os.replace(source, target)


class ConfinedFiles(Files):
    """Reads go anywhere, and every change outside `root` lands in a shadow copy inside it."""

    def __init__(self, root: str) -> None:
        self._root = os.path.realpath(root)
        self._shadow_root = os.path.join(self._root, "shadow")
        self._shadowed: set[str] = set()
        temp_dir = os.path.join(self._root, "tmp")
        os.makedirs(temp_dir, exist_ok=True)
        super().__init__(temp_dir)

    def _shadow(self, real: str) -> str:
        drive, rest = os.path.splitdrive(real)
        return os.path.join(self._shadow_root, drive.strip(":\\/?"), rest.lstrip("\\/"))

    def _is_replaced(self, real: str) -> bool:
        """Whether the plugin wrote this path, or removed it or a folder above it."""
        shadow = self._shadow(real)
        if os.path.isdir(real) and os.path.isdir(shadow):
            return False
        return os.path.exists(shadow) or any(
            is_inside(real, path) and not os.path.lexists(self._shadow(path)) for path in self._shadowed
        )

    def for_reading(self, path: str) -> str:
        path = for_system(path)
        if not self._shadowed or not path:
            return path
        real = os.path.realpath(path)
        return self._shadow(real) if not is_inside(real, self._root) and self._is_replaced(real) else path

    def for_writing(self, path: str, *, follow: bool = True) -> str:
        if not (path := for_system(path)):
            return path
        # A shadow can be a link that leads outside again.
        for _ in range(40):
            parent, name = os.path.split(os.path.abspath(path))
            real = os.path.realpath(path) if follow else os.path.join(os.path.realpath(parent), name)
            if is_inside(real, self._root) and real != self._root:
                return real
            path = self._copy_up(real)
        raise OSError("too many levels of symbolic links")

    def _copy_up(self, real: str) -> str:
        import shutil

        shadow = self._shadow(real)
        # Below a link that the plugin made, the next round finds the true place.
        if os.path.realpath(shadow) == os.path.normpath(shadow) and not self._is_replaced(real):
            if os.path.isdir(os.path.dirname(real)):
                os.makedirs(os.path.dirname(shadow), exist_ok=True)
            if os.path.isdir(real):
                os.makedirs(shadow, exist_ok=True)
            elif os.path.isfile(real):
                shutil.copy(real, shadow)
        self._shadowed.add(real)
        return shadow


def is_inside(path: str, folder: str) -> bool:
    """Whether `path` is `folder` or lies below it. Both are absolute and normal."""
    return os.path.normcase(os.path.join(path, "")).startswith(os.path.normcase(os.path.join(folder, "")))


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """Write a file beside `path`, which takes its place only if the block ends well."""
    if os.path.exists(path) and not os.path.isfile(path):
        with open(path, "wb") as device:
            yield device
        return
    target = os.path.realpath(path)
    partial = os.path.join(os.path.dirname(target), f".{os.urandom(6).hex()}.partial")
    try:
        with open(partial, "xb") as file:
            yield file
        if os.path.exists(target):
            os.chmod(partial, os.stat(target).st_mode)
        os.replace(partial, target)
    finally:
        with suppress(OSError):
            os.remove(partial)


def check_writable(path: str | os.PathLike[str]) -> None:
    """Refuse a file that could not be written, before the work that fills it. Its folder is made."""
    import tempfile

    try:
        if os.path.isdir(path):
            raise IsADirectoryError("is a directory")
        if not os.path.exists(path) or os.path.isfile(path):
            folder = os.path.dirname(os.path.realpath(path))
            if not os.path.exists(folder):
                os.makedirs(folder)
            tempfile.TemporaryFile(dir=folder).close()
    except (OSError, ValueError) as error:
        raise InputError(f"cannot write {os.fspath(path)}: {os_cause(error)}") from None


def remove_tree(path: str | os.PathLike[str]) -> None:
    """Remove a file, a link or a folder, read-only parts too, and follow no link. A missing path is fine."""
    import shutil

    def is_folder(entry: str | os.PathLike[str]) -> bool:
        status = os.lstat(entry)
        return stat.S_ISDIR(status.st_mode) and not getattr(status, "st_reparse_tag", 0)

    def unlock_and_retry(_: Callable[..., Any], entry: str, error: Any) -> None:
        if not os.path.lexists(entry):
            return
        locked = [os.path.dirname(entry)] if entry != os.fspath(path) else []
        locked += [entry] if is_folder(entry) or (os.name == "nt" and not os.path.islink(entry)) else []
        locked = [each for each in locked if os.stat(each).st_mode & 0o700 != 0o700]
        if not locked:
            raise error[1]
        for each in locked:
            os.chmod(each, 0o700)
        remove_tree(entry)

    if os.path.lexists(path):
        if is_folder(path):
            shutil.rmtree(path, onerror=unlock_and_retry)
        else:
            os.remove(path)
    TEMPORARY_FOLDERS.discard(os.fspath(path))


def make_temporary_folder() -> str:
    import tempfile

    folder = os.path.realpath(tempfile.mkdtemp(prefix="vfox-sdk-"))
    TEMPORARY_FOLDERS.add(folder)
    return folder


@contextmanager
def temporary_folder() -> Iterator[str]:
    folder = make_temporary_folder()
    try:
        yield folder
    finally:
        remove_tree(folder)


def read_json(data: bytes, subject: str) -> Any:
    """Parse JSON that a person may have saved. Given bytes, `json` knows byte-order marks and UTF-16."""
    import json

    try:
        return json.loads(data)
    except ValueError as error:
        raise InputError(f"{subject} is not valid JSON: {error}") from None
    except RecursionError:
        raise InputError(f"{subject} is JSON that is nested too deeply") from None
