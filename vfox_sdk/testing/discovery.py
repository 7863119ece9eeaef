"""Find the test files of a plugin."""

import os

from ..model.errors import InputError, os_cause
from ..plugin.folders import relative_name


def find_test_files(directory: str) -> list[str]:
    """The regular `*_test.lua` files anywhere under `tests/`, sorted bytewise."""
    found = []
    pending = [tests] if os.path.isdir(tests := os.path.join(directory, "tests")) else []
    try:
        while pending:
            for entry in os.scandir(pending.pop()):
                if entry.name.endswith("_test.lua") and entry.is_file(follow_symlinks=False):
                    found.append(entry.path)
                elif entry.is_dir(follow_symlinks=False):
                    pending.append(entry.path)
    except OSError as error:
        raise InputError(f"cannot read {error.filename}: {os_cause(error)}") from None
    return sorted(found, key=os.fsencode)


def select_test_files(
    directory: str, file: str | os.PathLike[str] | None = None, keyword: str | None = None
) -> list[str]:
    if file is None:
        files = find_test_files(directory)
        if not files:
            raise InputError(f"no test files found: expected *_test.lua under {os.path.join(directory, 'tests')}")
    else:
        files = [os.path.normpath(os.path.join(directory, file))]
        if not os.path.isfile(files[0]):
            raise InputError(
                f"the test file {files[0]} {'is not a file' if os.path.exists(files[0]) else 'does not exist'}"
            )
    if keyword is not None:
        files = [path for path in files if keyword.casefold() in relative_name(path, directory).casefold()]
        if not files:
            raise InputError(f"no test files have {keyword!r} in their path")
    return files
