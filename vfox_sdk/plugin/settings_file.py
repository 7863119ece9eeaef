"""Find `vfox-sdk.toml`, and read it as TOML."""

import os
import re
from collections import Counter
from typing import Any

from ..model.errors import InputError, os_cause
from .notes import say_once

SETTINGS_FILE = "vfox-sdk.toml"
_LARGEST_FILE = 1 << 20
# Notepad adds `.txt`. A backup, such as `.bak` or `~`, is not meant to be read.
_ENDING = re.compile(r"(\.(toml|tml|tom|tmol|txt|ya?ml|json|ini|cfg|conf))+\s*$")
_LETTERS = Counter("vfoxsdk")


def find_settings_file(directory: str) -> str | None:
    """The path of the file, if the plugin has one. A file whose name nearly fits is never passed over in silence."""
    try:
        # Only a listing shows the letter case where the file system ignores it, as that of CI may not.
        names = os.listdir(directory)
    except OSError as error:
        raise InputError(f"cannot list the plugin directory {directory}: {os_cause(error)}") from None
    for name in sorted(filter(_is_near_miss, names)):
        if SETTINGS_FILE not in names:
            path = os.path.join(directory, name)
            raise InputError(f"{path}: the settings are read only from a file named exactly {SETTINGS_FILE}; rename it")
        say_once(directory, f"{name} is not read, since the settings are in {SETTINGS_FILE}")
    return os.path.join(directory, SETTINGS_FILE) if SETTINGS_FILE in names else None


def _is_near_miss(name: str) -> bool:
    stem, has_ending = _ENDING.subn("", name.lower())
    # macOS and Emacs keep files of their own beside one, with these two prefixes.
    if name == SETTINGS_FILE or name.startswith(("._", ".#")) or not has_ending:
        return False
    letters = Counter(re.sub("[^a-z]", "", stem))
    # A slip adds, drops or changes one letter, or swaps some.
    return (letters - _LETTERS).total() <= 1 and (_LETTERS - letters).total() <= 1


def read_table(path: str) -> dict[str, Any]:
    """The file's keys and values. An `InputError` says what is wrong with it, and leaves naming it to the caller."""
    import tomllib

    try:
        if os.path.getsize(path) > _LARGEST_FILE:
            raise InputError("it is larger than the limit of 1 MiB")
        with open(path, encoding="utf-8-sig") as file:
            return tomllib.loads(file.read())
    except OSError as error:
        raise InputError(f"cannot read it: {os_cause(error)}") from None
    except UnicodeDecodeError:
        raise InputError("it is not UTF-8, which TOML must be; PowerShell's `>` writes UTF-16") from None
    except ValueError as error:
        # A number of thousands of digits is no TOMLDecodeError.
        raise InputError(f"it is not valid TOML: {error}") from None
    except RecursionError:
        raise InputError("it is nested too deeply") from None
