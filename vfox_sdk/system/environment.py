"""Environment variables."""

import os
import re
from collections.abc import Mapping


def variable_name(name: str) -> str:
    """The name under which an environment holds a variable: Windows knows no letter case."""
    return name.upper() if os.name == "nt" else name


def private_environment(root: str, base: Mapping[str, str]) -> dict[str, str]:
    """`base`, with a home and a temporary folder inside `root`, and nothing that points at the user's own set-up."""
    home, temp = os.path.join(root, "home"), os.path.join(root, "tmp")
    folders = {"HOME": home, "TMPDIR": temp, "TMP": temp, "TEMP": temp, "USERPROFILE": home}
    if os.name == "nt":
        folders |= {"APPDATA": os.path.join(home, "Roaming"), "LOCALAPPDATA": os.path.join(home, "Local")}
    for folder in folders.values():
        os.makedirs(folder, exist_ok=True)
    personal = re.compile(r"_*VFOX_(HOME|CACHE|PLUGIN|TEMP|PID|SHELL|CURTMPPATH|ORIG_PATH)|XDG_\w+_HOME")
    return {name: value for name, value in base.items() if not personal.fullmatch(name)} | folders
