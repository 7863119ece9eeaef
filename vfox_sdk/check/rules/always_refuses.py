"""The rule `always-refuses`."""

from collections.abc import Iterator

from ...observe.trial import INSTALL_HOOKS, UNLISTED
from ..evidence import Evidence, Problem
from ..rule import rule


@rule(
    "always-refuses",
    "error",
    why="Nobody can get past this hook, so nobody can use the plugin.",
    fix="Compare the condition of the error with what the host and the upstream really give. `plugin run --trace` "
    "shows that.",
    wrong="""
        -- hooks/post_install.lua
        function PLUGIN:PostInstall(ctx)
            if not ctx.sdkInfo[PLUGIN.name:upper()] then
                error("the install folder is unknown")
            end
        end
    """,
    right="""
        -- hooks/post_install.lua
        function PLUGIN:PostInstall(ctx)
            if not ctx.sdkInfo[PLUGIN.name] then
                error("the install folder is unknown")
            end
        end
    """,
    reads=("lifecycle", "real", "variants"),
)
def find(evidence: Evidence) -> Iterator[Problem]:
    """A hook raises its own error in every call, or on a platform that `vfox-sdk.toml` declares.

    It is a fault too if it refuses once its own variables are set, as they are in each shell that it has served.
    A hook that refuses for want of an option or a variable is not at fault: the check then fails as not tried.
    """
    for calls in evidence.record.never_finished():
        # `not-installable` judges the install hook, and a version that is not listed may well be refused.
        is_judged = calls[0].hook not in INSTALL_HOOKS and calls[0].label != UNLISTED and not calls[0].legacy_file
        if is_judged and all(call.verdict == "refused" for call in calls):
            yield from (Problem(f"it refuses every time ({call.problem})", call) for call in calls)
            return
    # What it refuses with a made-up package too is the platform.
    unserved = {(call.platform, call.error_place) for call in evidence.calls("lifecycle") if call.error}
    for call in evidence.calls("lifecycle", "real"):
        is_declared = call.platform in evidence.observations.declared_platforms
        if (
            call.verdict == "refused"
            and not call.label
            and (is_declared or (call.platform, call.error_place) not in unserved)
        ):
            yield Problem(f"it refuses a listed version ({call.problem})", call)
    for call in evidence.calls("variants"):
        if call.verdict == "refused" and call.label == "again":
            fix = "Accept a variable that already has the value which the plugin gives it."
            yield Problem(f"it refuses in a shell that has its own variables ({call.problem})", call, fix=fix)
