"""The rule `request-in-env-keys`."""

from collections.abc import Iterator

from ..evidence import Evidence, Problem
from ..rule import INSTALLING_KINDS, rule


@rule(
    "request-in-env-keys",
    "error",
    why="The hook runs when a shell starts, which then waits for the network, or fails without it.",
    fix="Fetch it during the install, and keep it in a file.",
    wrong="""
        -- hooks/env_keys.lua
        function PLUGIN:EnvKeys(ctx)
            local newest = require("releases").names()[1]
            return { { key = "PATH", value = ctx.path .. "/bin" }, { key = "DEMO_VERSION", value = newest } }
        end
    """,
    right="""
        -- hooks/env_keys.lua
        function PLUGIN:EnvKeys(ctx)
            return { { key = "PATH", value = ctx.path .. "/bin" }, { key = "DEMO_VERSION", value = ctx.main.version } }
        end
    """,
    needs=("variants",),
    kinds=INSTALLING_KINDS,
)
def find(evidence: Evidence) -> Iterator[Problem]:
    """EnvKeys or BackendExecEnv makes a request.

    An env plugin's hooks are not judged, since fetching a value is often what they are for.
    """
    for call in evidence.calls("lifecycle", "variants"):
        own = [each for each in call.exchanges if not each.while_loading]
        if own and call.hook in ("EnvKeys", "BackendExecEnv"):
            yield Problem(f"it requests `{own[0].request.url}`", call, own[0].place)
