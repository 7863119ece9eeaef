"""The rule `cached-failure`."""

from collections.abc import Iterator

from ...observe import Call
from ...observe.commands import file_test_result
from ...system.web.outages import is_outage
from ..evidence import Evidence, Problem
from ..rule import rule


@rule(
    "cached-failure",
    "warning",
    why="mise keeps the result, so the variables stay missing after the cause is gone.",
    fix="Return `cacheable = false` after a failure, or raise an `error`.",
    wrong="""
        -- hooks/mise_env.lua
        function PLUGIN:MiseEnv()
            local ok, branch = pcall(require("cmd").exec, "git branch --show-current")
            if not ok then
                return { env = {}, cacheable = true }
            end
            return { env = { { key = "BRANCH", value = branch:match("%S*") } }, cacheable = true }
        end
    """,
    right="""
        -- hooks/mise_env.lua
        function PLUGIN:MiseEnv()
            local ok, branch = pcall(require("cmd").exec, "git branch --show-current")
            if not ok then
                return { env = {}, cacheable = false }
            end
            return { env = { { key = "BRANCH", value = branch:match("%S*") } }, cacheable = true }
        end
    """,
    needs=("variants",),
    reads=("faults",),
    hosts=("mise",),
)
def find(evidence: Evidence) -> Iterator[Problem]:
    """MiseEnv lets mise cache what it gives after a command or a request has failed, and that lacks variables.

    A file that does not exist and a 404 are answers, and no failures.
    """
    calls = [call for call in evidence.calls("lifecycle", "variants", "faults") if call.hook == "MiseEnv"]
    healthy = [call for call in calls if not _failure(call)]
    keys = set().union(*map(_keys_with_values, healthy))
    # With no real output to go by, it is not known which variables there would be.
    awaits_output = not keys and any(call.want and call.want.kind == "command" for call in healthy)
    for call in (call for call in calls if call.result is not None and call.result.cacheable):
        if (failure := _failure(call)) and (keys - _keys_with_values(call) or (awaits_output and not call.sets)):
            yield Problem(f"its result is cacheable after a failure ({failure})", call)


def _keys_with_values(call: Call) -> set[str]:
    return {each.key for each in call.sets if each.value}


def _failure(call: Call) -> str | None:
    failed = (run.command.line for run in call.commands if run.status)
    commands = (line for line in failed if not (file_test_result(line, bool) or line.endswith("|| true")))
    requests = (f"{each.request.url}: {each.problem}" for each in call.failed_exchanges if is_outage(each.response))
    return next(commands, None) or next(requests, None)
