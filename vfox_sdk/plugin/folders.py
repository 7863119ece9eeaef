"""Find the files of a plugin."""

import os
from fnmatch import fnmatchcase

from ..model.errors import InputError
from ..model.source_folders import EDITOR_HINTS_FILE, TEST_FILE_ENDINGS, TEST_FOLDERS, TYPES_FOLDER
from ..model.text import StrPath, to_text
from .notes import say_once
from .settings import SETTINGS_FILE, read_settings


def plugin_directory(path: StrPath) -> str:
    """The absolute path, with links unresolved."""
    directory = os.path.abspath(path)
    if not os.path.isdir(directory):
        problem = "is not a directory" if os.path.exists(directory) else "does not exist"
        raise InputError(f"the plugin directory {directory} {problem}")
    return directory


def source_files(directory: str) -> list[str]:
    """Each Lua file but those in the folders of tests and of editor types, and in hidden ones."""
    found = []
    for folder, subfolders, names in os.walk(directory):
        skipped = (*TEST_FOLDERS, TYPES_FOLDER) if folder == directory else ()
        subfolders[:] = [name for name in subfolders if not name.startswith(".") and name not in skipped]
        found += [os.path.join(folder, name) for name in names if name.endswith(".lua") and not name.startswith(".")]
    return sorted(filter(os.path.isfile, found))


def own_source_files(directory: str) -> list[str]:
    """The source that the author wrote: `source_files` without tests, editor hints, and what the settings exclude."""
    paths = {relative_name(path, directory): path for path in source_files(directory)}
    left_out = {name for name in paths if name == EDITOR_HINTS_FILE or name.endswith(TEST_FILE_ENDINGS)}
    for pattern in read_settings(directory).exclude:
        excluded = {name for name in paths if _is_excluded(name, pattern)}
        if not excluded and not os.path.exists(os.path.join(directory, pattern)):
            say_once(directory, f"{SETTINGS_FILE} excludes {pattern!r}, which matches no source file")
        left_out |= excluded
    return [path for name, path in paths.items() if name not in left_out]


def _is_excluded(name: str, pattern: str) -> bool:
    """Whether the pattern fits the file or a folder above it. `*` crosses folders, so `**/` adds nothing but "none"."""
    forms = (pattern, pattern.replace("**/", ""))
    return name == pattern or any(fnmatchcase(name, form) or fnmatchcase(name, f"{form}/*") for form in forms)


def relative_name(path: str, directory: str) -> str:
    """A path as reports show it: from the plugin's folder, with forward slashes."""
    inside = os.path.join(directory, "")
    if path.startswith(inside):
        return path.removeprefix(inside).replace(os.sep, "/")
    try:
        return os.path.relpath(path, directory).replace(os.sep, "/")
    except ValueError:
        return path


def report_name(path: str, directory: str) -> str:
    """A file as reports name it: relative to the plugin, and read as UTF-8 whatever the locale."""
    return to_text(os.fsencode(relative_name(path, directory)))
