"""Temporary folders, and the removal of a whole tree."""

import os
import stat
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

# Those that still exist, for a program that has to end without unwinding.
TEMPORARY_FOLDERS: set[str] = set()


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
