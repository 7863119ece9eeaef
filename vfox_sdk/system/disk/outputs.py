"""Files that we write for the user: each appears whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import BinaryIO

from ...model.errors import InputError, os_cause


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
        if os.path.isdir(path) or os.fspath(path).endswith(("/", os.sep)):
            raise IsADirectoryError("is a directory")
        if not os.path.exists(path) or os.path.isfile(path):
            folder = os.path.dirname(os.path.realpath(path))
            if not os.path.exists(folder):
                os.makedirs(folder)
            tempfile.TemporaryFile(dir=folder).close()
    except (OSError, ValueError) as error:
        raise InputError(f"cannot write {os.fspath(path)}: {os_cause(error)}") from None
