"""The one layout of a mise plugin, and its kinds. Choosing a host reads this, so it imports nothing heavy."""

import os

from ...model.hooks import PluginKind
from ..description import Layout
from .release import RELEASE

# In the order in which mise runs them. It loads `pre_use` and the package hooks too, which are never called here.
_HOOK_FILES = (
    "available",
    "pre_install",
    "env_keys",
    "post_install",
    "pre_use",
    "parse_legacy_file",
    "pre_uninstall",
    "backend_list_tools",
    "backend_search_tools",
    "backend_list_versions",
    "backend_install",
    "backend_exec_env",
    "backend_uninstall",
    "package_installed",
    "package_install",
    "package_upgrade",
    "package_uninstall",
    "mise_env",
    "mise_path",
    "mise_install_satisfied",
)
_MODULE_PATTERNS = ("?.lua", "hooks/?.lua", "lib/?.lua")


def _hook_files(directory: str) -> list[str]:
    inside = os.path.join(directory, "hooks", "")
    return [name for name in _HOOK_FILES if os.path.exists(f"{inside}{name}.lua")]


def find_layout(directory: str) -> Layout:
    """How mise loads the plugin in this folder."""
    if not os.path.exists(os.path.join(directory, "metadata.lua")):
        return Layout(
            (), _MODULE_PATTERNS, f"{directory} has no metadata.lua, which {RELEASE} needs; it ignores main.lua"
        )
    return Layout(("metadata.lua", *(f"hooks/{name}.lua" for name in _hook_files(directory))), _MODULE_PATTERNS)


def find_kind(directory: str) -> PluginKind:
    """What the plugin in this folder is for. Any plugin may set variables too: an env plugin does nothing else."""

    def has(name: str) -> bool:
        return os.path.exists(os.path.join(directory, name))

    if has("hooks/backend_install.lua"):
        return "backend"
    if has("hooks/available.lua") or has("main.lua"):
        return "tool"
    if has("hooks/backend_list_versions.lua"):
        return "backend"
    return "env" if has("hooks/mise_env.lua") or has("hooks/mise_path.lua") else "tool"
