"""Move generated files into the user's folder: all of them or none."""

import os
import shutil
from contextlib import ExitStack, suppress
from pathlib import Path

from ..model.errors import InputError, os_cause


def file_names(folder: Path) -> list[str]:
    """The files at any depth of a folder, relative to it and with forward slashes."""
    return sorted(file.relative_to(folder).as_posix() for file in folder.rglob("*") if file.is_file())


def deliver(staging: Path, target: Path) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Copy the files that `target` lacks, all of them or none. Gives those written and those that were there."""
    names = file_names(staging)
    skipped = tuple(name for name in names if os.path.lexists(target / name))
    written = tuple(name for name in names if name not in skipped)
    try:
        with ExitStack() as undo:
            for name in written:
                for folder in reversed((target / name).parents):
                    if not folder.is_dir():
                        folder.mkdir()
                        undo.callback(_remove_if_empty, folder)
                undo.callback((target / name).unlink, missing_ok=True)
                shutil.copyfile(staging / name, target / name)
            undo.pop_all()
    except OSError as error:
        raise InputError(f"cannot write {error.filename or target}: {os_cause(error)}") from None
    return written, skipped


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()
