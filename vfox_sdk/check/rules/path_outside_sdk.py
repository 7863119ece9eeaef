"""The rule `path-outside-sdk`."""

import os
from collections.abc import Iterator

from ...observe import Call
from ...observe.trial import USING_HOOKS
from ...system.disk.files import is_inside
from ..evidence import Evidence, Problem
from ..rule import INSTALLING_KINDS, rule


@rule(
    "path-outside-sdk",
    "warning",
    why="The entry does not change with the version, or does not exist.",
    fix="Build the entry from the install's path in the context, with a separator.",
    wrong="""
        -- hooks/env_keys.lua
        function PLUGIN:EnvKeys(ctx)
            return { { key = "PATH", value = ctx.path .. "bin" } }
        end
    """,
    right="""
        -- hooks/env_keys.lua
        function PLUGIN:EnvKeys(ctx)
            return { { key = "PATH", value = ctx.path .. "/bin" } }
        end
    """,
    needs=("lifecycle",),
    kinds=INSTALLING_KINDS,
)
def find(evidence: Evidence) -> Iterator[Problem]:
    """A `PATH` entry lies outside the installed version.

    A tool may also keep programs in the user's home, beside its versions, or in the plugin.
    """
    # An entry may come from the output of a command, which was not run.
    for call in (call for call in evidence.calls("lifecycle") if call.hook in USING_HOOKS and not call.commands):
        for variable in call.sets:
            if variable.key == "PATH" and variable.value and _is_astray(variable.value, call, evidence.directory):
                yield Problem(f"it puts `{variable.value}` on the PATH", call)


def _is_astray(entry: str, call: Call, directory: str) -> bool:
    entry = entry.replace("\\", "/")
    install_path = (call.context.get("path") or call.context["install_path"]).replace("\\", "/")
    lacks_separator = entry.startswith(install_path) and entry[len(install_path) :][:1] not in ("", "/", ":", ";")
    return lacks_separator or not any(is_inside(os.path.normpath(entry), home) for home in (call.root, directory))
