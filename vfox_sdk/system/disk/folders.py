"""Temporary folders, and the removal of a whole tree."""

import os
import stat
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from ...model.text import StrPath

# The reparse tag of a junction, which is a link that Windows reports as a folder.
_JUNCTION = 0xA0000003


def is_link(status: os.stat_result) -> bool:
    """Whether `os.lstat` saw a symbolic link or a junction."""
    return stat.S_ISLNK(status.st_mode) or getattr(status, "st_reparse_tag", 0) == _JUNCTION


def is_folder(path: StrPath) -> bool:
    """Whether a path, which must exist, is a folder itself and no link to one."""
    status = os.lstat(path)
    return stat.S_ISDIR(status.st_mode) and not is_link(status)


def remove_tree(path: StrPath) -> None:
    """Remove a file, a link or a folder, read-only parts too, and follow no link. A missing path is fine."""
    import shutil

    top = os.fspath(path)

    def unlock_and_retry(_: Callable[..., Any], entry: str, exception_info: Any) -> None:
        if not os.path.lexists(entry):
            return
        # The folder above the tree is not ours to change.
        in_the_way = [] if entry == top else [os.path.dirname(entry)]
        # A file's own mode keeps it only on Windows.
        if is_folder(entry) or (os.name == "nt" and not is_link(os.lstat(entry))):
            in_the_way.append(entry)
        locked = [each for each in in_the_way if os.stat(each).st_mode & stat.S_IRWXU != stat.S_IRWXU]
        if not locked:
            _, error, _ = exception_info
            raise error
        for each in locked:
            os.chmod(each, stat.S_IRWXU)
        if is_folder(entry):
            remove_tree(entry)
        else:
            os.remove(entry)

    if os.path.lexists(top):
        if is_folder(top):
            shutil.rmtree(top, onerror=unlock_and_retry)
        else:
            try:
                os.remove(top)
            except PermissionError as error:
                unlock_and_retry(os.remove, top, (type(error), error, None))


def make_temporary_folder(inside: str | None = None) -> str:
    """A new folder, whose path has no link in it. Give it to `remove_tree` in the end."""
    import tempfile

    return os.path.realpath(tempfile.mkdtemp(prefix="vfox-sdk-", dir=inside))


@contextmanager
def temporary_folder(inside: str | None = None) -> Iterator[str]:
    """A new folder for the time of a `with` block. A worker may be killed, so it makes one `inside` its parent's."""
    folder = make_temporary_folder(inside)
    try:
        yield folder
    finally:
        remove_tree(folder)
