"""`init`: add tests, CI and editor types to a plugin that exists."""

import re
from pathlib import Path

from ..model.errors import InputError
from ..model.text import StrPath
from ..plugin.folders import plugin_directory
from .rendering import Scaffold, generate


def init_plugin(path: StrPath, *, sdk_source: str | None = None) -> Scaffold:
    """Add the test helper, a first test, CI and editor types to a plugin that exists. No file is overwritten."""
    directory = Path(plugin_directory(path))
    # It is not loaded: a plugin that has faults needs these files the most.
    if not any((directory / name).is_file() for name in ("metadata.lua", "main.lua")):
        raise InputError(f"{directory} is no plugin: it has no metadata.lua and no main.lua")
    name = re.search("[a-zA-Z][a-zA-Z0-9_-]{0,63}", directory.name.removeprefix("vfox-"))
    return generate(directory, {"template": "existing", "name": name[0] if name else "plugin"}, True, sdk_source)
