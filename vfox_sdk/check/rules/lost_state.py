"""The rule `lost-state`."""

from collections.abc import Iterator

from ..evidence import Evidence, Problem
from ..rule import INSTALLING_KINDS, rule


@rule(
    "lost-state",
    "error",
    why="The host asks for the variables in a later process, where nothing that the install kept in Lua is left.",
    fix="Work the value out again from `ctx`, or have PostInstall write it to a file in the version's folder.",
    wrong="""
        -- hooks/post_install.lua
        function PLUGIN:PostInstall(ctx)
            PLUGIN.edition = "full"
        end
        -- hooks/env_keys.lua
        function PLUGIN:EnvKeys(ctx)
            local edition = PLUGIN.edition or "lite"
            return { { key = "PATH", value = ctx.path .. "/bin" }, { key = "DEMO_EDITION", value = edition } }
        end
    """,
    right="""
        -- hooks/env_keys.lua
        function PLUGIN:EnvKeys(ctx)
            return { { key = "PATH", value = ctx.path .. "/bin" }, { key = "DEMO_EDITION", value = "full" } }
        end
    """,
    needs=("contrasts",),
    kinds=INSTALLING_KINDS,
    replaces=("missing-path",),
)
def find(evidence: Evidence) -> Iterator[Problem]:
    """The hook for variables relies on what an install hook has kept in a variable or a table.

    It is called once as the host does, and once in the VM of the install, and gives other values there.
    """
    calls = evidence.calls("contrasts")
    for call in (call for call in calls if call.keeps_vm and call.baseline and call.verdict == "finished"):
        assert call.baseline
        changed = [each for each in call.sets if each not in call.baseline.sets]
        is_steady = all(
            each.sets == call.baseline.sets for each in calls if each.baseline is call.baseline and each is not call
        )
        if changed and is_steady:
            kept = f"{changed[0].key}={changed[0].value}"
            yield Problem(f"it gives `{kept}` only in the VM of the install", call.baseline)
