"""Text from a plugin or its upstream that becomes the name of a folder."""

import os

from .errors import PluginError

_FORBIDDEN = '/\\\0:*?"<>|' if os.name == "nt" else "/\\\0"


def folder_name(name: str) -> str:
    """The name itself, unless it would lead somewhere else."""
    if name in ("", ".", "..") or any(char in name for char in _FORBIDDEN):
        raise PluginError(f"{name!r} can't be the name of a folder")
    return name
