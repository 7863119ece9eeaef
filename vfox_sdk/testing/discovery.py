"""Find the test files of a plugin."""

import os

from ..model.errors import InputError, os_cause
from ..model.text import StrPath, to_text
from ..plugin.folders import relative_name


def find_test_files(directory: str, file: StrPath | None = None) -> list[str]:
    """The one `file`, or else the regular `*_test.lua` files anywhere under `tests/`, sorted bytewise."""
    if file is not None:
        path = os.path.normpath(os.path.join(directory, file))
        if not os.path.isfile(path):
            raise InputError(f"the test file {path} {'is not a file' if os.path.exists(path) else 'does not exist'}")
        return [path]
    tests = os.path.join(directory, "tests")
    found = _test_files_below(tests) if os.path.isdir(tests) else []
    if not found:
        raise InputError(f"no test files found: expected *_test.lua under {tests}")
    return sorted(found, key=os.fsencode)


def _test_files_below(folder: str) -> list[str]:
    found, pending = [], [folder]
    try:
        while pending:
            for entry in os.scandir(pending.pop()):
                if entry.name.endswith("_test.lua") and entry.is_file(follow_symlinks=False):
                    found.append(entry.path)
                elif entry.is_dir(follow_symlinks=False):
                    pending.append(entry.path)
    except OSError as error:
        raise InputError(f"cannot read {error.filename}: {os_cause(error)}") from None
    return found


def report_name(path: str, directory: str) -> str:
    """A file as reports name it: relative to the plugin, and read as UTF-8 whatever the locale."""
    return to_text(os.fsencode(relative_name(path, directory)))
