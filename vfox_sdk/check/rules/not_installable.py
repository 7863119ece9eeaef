"""The rule `not-installable`."""

from collections.abc import Iterator

from ...observe import Call
from ...observe.call import NOT_FOUND
from ..evidence import Evidence, Problem
from ..rule import INSTALLING_KINDS, rule

_DECLARED_FIX = "Support the platform, or take it out of `platforms` in vfox-sdk.toml."


@rule(
    "not-installable",
    "error",
    why="Users pick a version from the list, and its install fails.",
    fix="Leave such versions out of the list, or make the install handle them. For a platform with no build, raise an "
    "`error` that says so.",
    wrong="""
        -- hooks/pre_install.lua
        local SUFFIXES = { linux = ".tar.gz", darwin = ".tar.gz" }

        function PLUGIN:PreInstall(ctx)
            local suffix = SUFFIXES[RUNTIME.osType]
            return { version = ctx.version, url = "https://example.com/demo-" .. ctx.version .. suffix }
        end
    """,
    right="""
        -- hooks/pre_install.lua
        local SUFFIXES = { linux = ".tar.gz", darwin = ".tar.gz" }

        function PLUGIN:PreInstall(ctx)
            local suffix = SUFFIXES[RUNTIME.osType] or error("demo has no build for " .. RUNTIME.osType)
            return { version = ctx.version, url = "https://example.com/demo-" .. ctx.version .. suffix }
        end
    """,
    needs=("install",),
    reads=("inputs", "lifecycle", "real"),
    needs_upstream=True,
    kinds=INSTALLING_KINDS,
    replaces=("hook-error", "unknown-version"),
)
def find(evidence: Evidence) -> Iterator[Problem]:
    """A listed version does not install.

    The install hook crashes, gives nothing, or fails on every platform; or PostInstall asks for a file that the
    upstream lacks. A clear error on some platforms is how a plugin says that it does not support them, and is a fault
    only on a platform that `vfox-sdk.toml` declares.
    """
    calls = evidence.listed_installs
    # A call that was stopped may be one that would have installed.
    installable = {(call.tool, call.version) for call in calls if call.installs or call.verdict == "stopped"}
    # Where a version installs nowhere, the refusal on its first platform speaks for all.
    first_refusals: dict[tuple[str, str], Call] = {}
    for call in (call for call in calls if not call.installs and call.verdict != "stopped"):
        is_clear = call.verdict == "refused" or (bool(call.failed_exchanges) and not call.has_crashed)
        if is_clear and (call.tool, call.version) in installable:
            continue
        shown = first_refusals.setdefault((call.tool, call.version), call) if is_clear else call
        if shown.failed_exchanges:
            yield Problem(_lacks(shown), call, shown.error_place, "warning" if installable else "error")
        else:
            outcome = f"fails ({shown.problem})" if shown.error else "gives no version"
            yield Problem(f"`{call.version}` is listed, but {call.hook} {outcome}", call, shown.error_place)
    yield from _refused_though_declared(evidence)
    for life in (life for life in evidence.record.lives if life.calls):
        if (problem := life.package_problem) and problem.step == "unpack" and not problem.is_text:
            yield Problem(f"the host can't unpack the real package ({problem.message})", life.calls[0])
    for call in evidence.calls("lifecycle"):
        last = call.exchanges[-1] if call.exchanges else None
        if call.hook == "PostInstall" and call.error and last and last.status in NOT_FOUND and not call.label:
            yield Problem(_lacks(call), call, last.place, severity="warning" if call.verdict == "stopped" else "error")


def _lacks(call: Call) -> str:
    missing = call.failed_exchanges[-1]
    answer = f"{missing.request.url}: {missing.problem}"
    return f"`{call.version}` is listed, but the upstream lacks what {call.hook} asks for ({answer})"


def _refused_though_declared(evidence: Evidence) -> Iterator[Problem]:
    """On a declared platform, the listing and the newest version must work."""
    for platform in evidence.observations.declared_platforms if evidence.listings else ():
        for stage in ("listing", "install"):
            first = next((call for call in evidence.record.calls_in(stage) if call.platform == platform), None)
            if first and first.verdict == "refused":
                message = f"the platform is declared, but {first.hook} refuses it ({first.problem})"
                yield Problem(message, first, fix=_DECLARED_FIX)
                break
