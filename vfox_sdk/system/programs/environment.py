"""Environment variables."""

import os
import re
from collections.abc import Mapping

from ...model.text import for_system

# Without these, Windows programs can't use sockets or random numbers, and cmd.exe can't run a pipe or find `tool.exe`.
_NEEDED_ON_WINDOWS = ("SYSTEMROOT", "COMSPEC", "PATHEXT")
# What leads to the user's own folders, holds the state of their shell, or chooses which of their tools are in use.
_PERSONAL_VARIABLES = (
    r"XDG_\w+_HOME",
    r"VFOX_(HOME|CACHE|PLUGIN|TEMP)",
    r"__(VFOX|MISE)_\w+",
    r"MISE_(SYSTEM|(SYSTEM_)?(DATA|CACHE|CONFIG|STATE|TMP|PLUGINS|INSTALLS|DOWNLOADS|SHIMS|SHARED_INSTALL))_DIRS?",
    r"MISE_((GLOBAL|SYSTEM|DEFAULT|OVERRIDE|TRUSTED|IGNORED)_)?(CONFIG|TOOL_VERSIONS)_\w+",
    r"MISE_((ENV|LOG|SHORTHANDS)_FILE|(PROJECT|MONOREPO)_ROOT|CEILING_PATHS)",
    r"MISE_(CD|ENV|PROFILE|SHELL|LOCKED|(PREFER_)?OFFLINE|(ENABLE|DISABLE)_\w+|NO_\w+|QUIET|SILENT|LOG_LEVEL)",
)


def variable_name(name: str) -> str:
    """The name under which an environment holds a variable: Windows knows no letter case."""
    return name.upper() if os.name == "nt" else name


def child_environment(env: Mapping[str, str]) -> dict[str, str]:
    """`env` as a program gets it, with the variables that no program of this system can do without."""
    needed = _NEEDED_ON_WINDOWS if os.name == "nt" else ()
    inherited = {name: os.environ[name] for name in needed if name in os.environ}
    return inherited | {for_system(variable_name(name)): for_system(value) for name, value in env.items()}


def private_environment(root: str, base: Mapping[str, str]) -> dict[str, str]:
    """`base`, with a home and a temporary folder inside `root`, and nothing that points at the user's own set-up."""
    home, temp = os.path.join(root, "home"), os.path.join(root, "tmp")
    folders = {"HOME": home, "TMPDIR": temp, "TMP": temp, "TEMP": temp, "USERPROFILE": home}
    if os.name == "nt":
        folders |= {"APPDATA": os.path.join(home, "Roaming"), "LOCALAPPDATA": os.path.join(home, "Local")}
    for folder in set(folders.values()):
        os.makedirs(folder, exist_ok=True)
    return without_personal_variables(base) | folders


def without_personal_variables(env: Mapping[str, str]) -> dict[str, str]:
    """`env`, less the variables that point at the user's own set-up."""
    is_personal = re.compile("|".join(_PERSONAL_VARIABLES)).fullmatch
    return {name: value for name, value in env.items() if not is_personal(name)}


def posed_environment(env: Mapping[str, str], os_type: str) -> dict[str, str]:
    """A private environment, with the variables by which a plugin tells Windows from other systems."""
    if os_type == "windows":
        return {**env, "OS": "Windows_NT", "APPDATA": env["HOME"], "LOCALAPPDATA": env["HOME"]}
    return {name: value for name, value in env.items() if (name, value) != ("OS", "Windows_NT")}
