"""What mise makes of the variables that EnvKeys or BackendExecEnv gives."""

import os
from collections.abc import Iterable, Iterator
from pathlib import PurePath

from ...model.errors import PluginError
from ...model.results import EnvVar


def joined(variables: Iterable[EnvVar], separator: str) -> dict[str, str]:
    """The value of each key. Those of a repeated key are joined as the folders of a path are."""
    values: dict[str, str] = {}
    for variable in variables:
        if variable.key not in values:
            values[variable.key] = variable.value
        elif separator == ":" and ":" in variable.value:
            raise PluginError(
                f"{variable.key} is given again with a `:` in its value: this crashes mise. Give each folder by itself"
            )
        else:
            values[variable.key] += separator + variable.value
    return values


def in_use(values: dict[str, str], install_path: str, link: str, separator: str) -> Iterator[EnvVar]:
    """What a project gets, with one item for each entry of `PATH`. Entries in the install folder go through `link`."""
    # Of `PATH` and `Path`, mise takes the first in the order of their bytes.
    path_keys = sorted(key for key in values if key.upper() == "PATH")
    path = values[path_keys[0]] if path_keys else os.path.join(install_path, "bin")
    for entry in filter(None, values.get("MISE_ADD_PATH", "").split(separator)):
        yield EnvVar("PATH", entry)
    for entry in filter(None, path.split(separator)):
        is_inside = PurePath(entry).is_relative_to(install_path)
        yield EnvVar("PATH", str(link / PurePath(entry).relative_to(install_path)) if is_inside else entry)
    for key, value in values.items():
        if key not in (*path_keys, "MISE_ADD_PATH") and not key.startswith("MISE_TOOL_OPTS__"):
            yield EnvVar(key, value)
