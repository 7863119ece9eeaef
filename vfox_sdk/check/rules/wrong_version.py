"""The rule `wrong-version`."""

from collections.abc import Iterator

from ...model.prereleases import is_prerelease
from ...observe import Call
from ...observe.versions import numbers
from ..evidence import Evidence, Problem
from ..rule import rule

_PRE_USE_FIX = (
    "Return nil, or the version as it is, when `ctx.installedSdks` has it. Match a prefix on whole components."
)


@rule(
    "wrong-version",
    "error",
    why="Users get another version than the one that they asked for.",
    fix="Prefer an exact match, and match a prefix on whole components.",
    wrong="""
        -- hooks/pre_install.lua
        function PLUGIN:PreInstall(ctx)
            for _, name in ipairs(require("releases").names()) do
                if name:sub(1, #ctx.version) == ctx.version then
                    return { version = name, url = "https://example.com/demo-" .. name .. ".zip" }
                end
            end
            error("demo has no version " .. ctx.version)
        end
    """,
    right="""
        -- hooks/pre_install.lua
        function PLUGIN:PreInstall(ctx)
            for _, name in ipairs(require("releases").names()) do
                if name == ctx.version or name:sub(1, #ctx.version + 1) == ctx.version .. "." then
                    return { version = name, url = "https://example.com/demo-" .. name .. ".zip" }
                end
            end
            error("demo has no version " .. ctx.version)
        end
    """,
    needs=("inputs",),
    reads=("lifecycle",),
    needs_upstream=True,
    kinds=("tool",),
)
def find(evidence: Evidence) -> Iterator[Problem]:
    """PreInstall or PreUse picks another version than the one that was asked for.

    PreInstall may complete a version, or resolve a name such as `nightly`. PreUse must give back an installed version
    unchanged, or nothing. Either must keep a prefix such as `1.1` apart from `1.10`.
    """
    listed = {version for call in evidence.listings for version in call.versions}
    prefixed = [call for call in evidence.calls("inputs") if call.label == "prefix" and call.installs]
    for call in (*evidence.packages, *prefixed):
        if _is_other_version(call, is_listed=call.result.version in listed):
            yield Problem(f"asked for `{call.version}`, it installs `{call.result.version}`", call)
    for call in evidence.calls("lifecycle"):
        chosen = call.result.version if call.hook == "PreUse" and call.result and not call.want else ""
        if chosen and call.label == "installed" and chosen != call.version:
            yield Problem(f"asked for the installed `{call.version}`, it picks `{chosen}`", call, fix=_PRE_USE_FIX)
        elif chosen and call.label == "prefix" and _is_other_version(call, is_listed=False):
            yield Problem(f"asked for `{call.version}`, it picks `{chosen}`", call, fix=_PRE_USE_FIX)


def _is_other_version(call: Call, *, is_listed: bool) -> bool:
    asked, given = call.version, call.result.version
    wanted, got = numbers(asked), numbers(given)
    if given == asked or not wanted or not got:
        return False
    changes_stability = is_listed and is_prerelease(given) != is_prerelease(asked)
    return got[: len(wanted)] != wanted or changes_stability
