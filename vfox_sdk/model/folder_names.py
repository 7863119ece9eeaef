"""The names of folders: those that a plugin or its upstream gives, and those that a recording does."""

import os

from .errors import PluginError

# A recording has these as `{{root}}`. Where two of them are one folder, the first name counts.
PLACEHOLDER_NAMES = ("root", "install", "download", "plugin", "project", "home", "temp", "PATH")
_FORBIDDEN = '/\\\0:*?"<>|' if os.name == "nt" else "/\\\0"


def folder_name(name: str) -> str:
    """The name itself, unless it would lead somewhere else."""
    if name in ("", ".", "..") or any(char in name for char in _FORBIDDEN):
        raise PluginError(f"{name!r} can't be the name of a folder")
    return name
