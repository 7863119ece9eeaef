"""The rule `hook-error`."""

from collections.abc import Iterator

from ...model.errors import DeadlineError, LimitError, LuaError, ResultError
from ...observe import Call, Place
from ...observe.trial import INSTALL_HOOKS, UNLISTED
from ..calls import holds_only_a_version
from ..evidence import HEALTHY_STAGES, Evidence, Problem
from ..rule import rule

_ENDLESS = "Look for a loop that never ends, or a pattern that backtracks. If the hook is only slow, raise --timeout."
_SHAPE = "Return the fields that the host reads from this hook, with the types that it expects."
_NO_LIST = (
    "Compare what the hook looks for with what the upstream answers now. `plugin run --trace` shows the requests."
)


@rule(
    "hook-error",
    "error",
    why="The hook fails for users, with nothing wrong upstream.",
    fix="Handle the case in which this value is nil or of another type: give it a default, or raise an `error` that "
    "tells the user what is missing.",
    wrong="""
        -- hooks/pre_use.lua
        function PLUGIN:PreUse(ctx)
            return { version = ctx.installedSdks[ctx.version].version }
        end
    """,
    right="""
        -- hooks/pre_use.lua
        function PLUGIN:PreUse(ctx)
            local sdk = ctx.installedSdks[ctx.version]
            return sdk and { version = sdk.version }
        end
    """,
    reads=HEALTHY_STAGES,
)
def find(evidence: Evidence) -> Iterator[Problem]:
    """A hook crashes, loops or returns the wrong shape.

    That includes the inputs that users type, such as a prefix or a version that is not installed, a command that
    fails, and a result that the host can't go on with. A call that was stopped for want of a real answer is not judged.
    """
    yield from _lists_nothing(evidence)
    unknown_errors = {call.error_place or call.problem for call in evidence.calls("inputs") if call.label == "unknown"}
    for call in evidence.calls(*HEALTHY_STAGES):
        if _is_rejected(call):
            yield Problem(f"the host can't go on with its result ({call.rejection})", call, fix=_SHAPE)
        elif call.hook == "EnvKeys" and call.result is None and call.verdict == "finished":
            fix = 'Return at least one variable, such as `{ { key = "PATH", value = ctx.path .. "/bin" } }`.'
            yield Problem("it gives no variable, so using the version fails", call, fix=fix)
        elif call.verdict == "failed" and _is_judged_here(call, unknown_errors):
            yield Problem(call.problem + _circumstances(call), call, fix=_advice(call))


def _is_rejected(call: Call) -> bool:
    """A result that has nothing in it is reported in words of its own."""
    is_empty = call.hook in ("PreInstall", "EnvKeys") and not (call.installs or call.sets)
    return bool(call.rejection) and not is_empty and call.label != UNLISTED and not call.baseline


def _lists_nothing(evidence: Evidence) -> Iterator[Problem]:
    listings = evidence.record.calls_in("listing")
    for tool in dict.fromkeys(call.tool for call in listings):
        calls = [call for call in listings if call.tool == tool]
        if calls[0].verdict == "finished" and not any(call.versions or call.want for call in calls):
            yield Problem("it lists no version", calls[0], fix=_NO_LIST)


def _is_judged_here(call: Call, unknown_errors: set[Place | str]) -> bool:
    if call.baseline and call.baseline.error_place == call.error_place and call.baseline.error:
        return False
    if call.error_kind == "module":
        # A request or a command that fails is an error there, and the host shows its cause.
        return not (call.baseline or call.failed_exchanges or call.hook in INSTALL_HOOKS or call.legacy_file)
    if call.legacy_file:
        return call.label == "plain" and holds_only_a_version(call.legacy_file.name)
    if call.hook not in INSTALL_HOOKS or isinstance(call.error, DeadlineError | LimitError):
        return True
    # `not-installable` has the listed versions, and `unknown-version` any that is not listed.
    if call.label in ("latest", "prefix"):
        return (call.error_place or call.problem) not in unknown_errors
    is_wrong_shape = not isinstance(call.error, LuaError) and not call.failed_exchanges
    return not call.label and (is_wrong_shape or call.baseline is not None or call.is_real)


def _advice(call: Call) -> str | None:
    if isinstance(call.error, DeadlineError | LimitError):
        return _ENDLESS
    if isinstance(call.error, ResultError):
        return _SHAPE
    if not isinstance(call.error, LuaError):
        return f"Define `function PLUGIN:{call.hook}(ctx)` in the hook's file."
    return "Give the host's function what it needs, or catch its error." if call.error_kind == "module" else None


def _circumstances(call: Call) -> str:
    if call.has_failing_command:
        return " (when a command fails)"
    if call.failed_exchanges:
        return f" (after {call.failed_exchanges[0].problem} from {call.failed_exchanges[0].request.url})"
    if call.label == "again":
        return " (in a shell that has its own variables)"
    if call.label == "nothing":
        return " (with no version installed)"
    return f" (given `{call.version}`)" if call.label in ("latest", "prefix", "unknown") else ""
