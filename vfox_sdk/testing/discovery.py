"""Find the test files of a plugin."""

import os
from collections.abc import Iterator

from ..model.errors import InputError, os_cause
from ..model.source_folders import CASES_FILE
from ..model.text import StrPath
from ..plugin.folders import report_name


def find_test_files(directory: str, file: StrPath | None = None) -> list[str]:
    """The one `file`, or else the regular `*_test.lua` files anywhere under `tests/` and the snapshot's cases,
    sorted bytewise.
    """
    if file is not None:
        path = os.path.normpath(os.path.join(directory, file))
        if not os.path.isfile(path):
            raise InputError(f"the test file {path} {'is not a file' if os.path.exists(path) else 'does not exist'}")
        return [path]
    found = [
        entry.path
        for entry in _files_of_tests(directory)
        if entry.name.endswith("_test.lua") or is_snapshot(entry.path, directory)
    ]
    if not found:
        raise InputError(f"no test files found: expected *_test.lua under {os.path.join(directory, 'tests')}")
    return sorted(found, key=os.fsencode)


def is_snapshot(path: str, directory: str) -> bool:
    """Whether a path is that of the plugin's snapshot, which is not Lua."""
    return path.endswith(".json") and report_name(path, directory) == CASES_FILE


def _files_of_tests(directory: str) -> Iterator[os.DirEntry[str]]:
    tests = os.path.join(directory, "tests")
    pending = [tests] if os.path.isdir(tests) else []
    try:
        while pending:
            for entry in os.scandir(pending.pop()):
                if entry.is_file(follow_symlinks=False):
                    yield entry
                elif entry.is_dir(follow_symlinks=False):
                    pending.append(entry.path)
    except OSError as error:
        raise InputError(f"cannot read {error.filename}: {os_cause(error)}") from None
