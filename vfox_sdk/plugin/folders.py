"""Find the files of a plugin."""

import os

from ..model.errors import InputError
from ..model.source_folders import TEST_FOLDERS, TYPES_FOLDER
from ..model.text import StrPath


def plugin_directory(path: StrPath) -> str:
    """The absolute path, with links unresolved."""
    directory = os.path.abspath(path)
    if not os.path.isdir(directory):
        problem = "is not a directory" if os.path.exists(directory) else "does not exist"
        raise InputError(f"the plugin directory {directory} {problem}")
    return directory


def source_files(directory: str) -> list[str]:
    """The plugin's own Lua files: all but tests, editor types, and what is in hidden folders."""
    found = []
    for folder, subfolders, names in os.walk(directory):
        skipped = (*TEST_FOLDERS, TYPES_FOLDER) if folder == directory else ()
        subfolders[:] = [name for name in subfolders if not name.startswith(".") and name not in skipped]
        found += [os.path.join(folder, name) for name in names if name.endswith(".lua") and not name.startswith(".")]
    return sorted(filter(os.path.isfile, found))


def relative_name(path: str, directory: str) -> str:
    """A path as reports show it: from the plugin's folder, with forward slashes."""
    inside = os.path.join(directory, "")
    if path.startswith(inside):
        return path.removeprefix(inside).replace(os.sep, "/")
    try:
        return os.path.relpath(path, directory).replace(os.sep, "/")
    except ValueError:
        return path
