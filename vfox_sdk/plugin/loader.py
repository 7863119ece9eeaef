"""Find the files of a plugin."""

import os

from ..lua.vm import PartServices
from ..model.errors import InputError
from ..model.hooks import HOOKS
from ..model.platform import VFOX_VERSION, dotted_version
from ..model.text import for_system


def plugin_directory(path: str | os.PathLike[str]) -> str:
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
        skipped = ("tests", "test", "spec", "types") if folder == directory else ()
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


class Services(PartServices):
    def layout(self, directory: str) -> tuple[list[str] | None, str]:
        inside = os.path.join(for_system(directory), "")
        if os.path.exists(inside + "main.lua"):
            files, search_path = [inside + "main.lua"], inside + "?.lua"
        elif os.path.exists(inside + "metadata.lua"):
            files, search_path = [inside + "metadata.lua"], f"{inside}hooks{os.sep}?.lua;{inside}lib{os.sep}?.lua"
            for hook in HOOKS.values():
                if os.path.exists(path := f"{inside}hooks{os.sep}{hook.file}.lua"):
                    files.append(path)
                elif hook.required:
                    return None, f"failed to load [{hook.name}] hook function: {path} does not exist"
        else:
            return None, f"plugin invalid, metadata file not found: {directory} has no metadata.lua and no main.lua"
        return files, search_path

    def is_newer_than_ours(self, version: str) -> bool:
        return dotted_version(version) > dotted_version(VFOX_VERSION)
