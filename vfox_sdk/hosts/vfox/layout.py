"""The two layouts of a vfox plugin: `main.lua` alone, or `metadata.lua` with a file for each hook."""

import os

from ..description import Layout
from .hooks import HOOKS

_HOOK_LAYOUT_PATTERNS = ("hooks/?.lua", "lib/?.lua")


def find_layout(directory: str) -> Layout:
    """How vfox loads the plugin in this folder."""
    inside = os.path.join(directory, "")
    if os.path.exists(inside + "main.lua"):
        return Layout(("main.lua",), ("?.lua",))
    if not os.path.exists(inside + "metadata.lua"):
        problem = f"plugin invalid, metadata file not found: {directory} has no metadata.lua and no main.lua"
        return Layout((), _HOOK_LAYOUT_PATTERNS, problem)
    files, problem = ["metadata.lua"], ""
    for hook in HOOKS.values():
        if os.path.exists(path := f"{inside}hooks{os.sep}{hook.file}.lua"):
            files.append(f"hooks/{hook.file}.lua")
        elif hook.required:
            problem = problem or f"failed to load [{hook.name}] hook function: {path} does not exist"
    return Layout(tuple(files), _HOOK_LAYOUT_PATTERNS, problem)
