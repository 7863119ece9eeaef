"""The rule `hook-error`."""

from collections.abc import Iterator

from ...model.errors import DeadlineError, LimitError, LuaError, PluginError, ResultError
from ...observe import Call, Place
from ...observe.trial import INSTALL_HOOKS
from ..calls import crashed, holds_only_a_version, rests_on_guess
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

    That includes the inputs that users type, such as a prefix or a version that is not installed, and a command that
    fails. A crash is not counted if the hook has used something that the check made up, such as a command's output.
    """
    yield from _lists_nothing(evidence)
    yield from _fails_on_some_platforms(evidence)
    unknown = [call for call in evidence.calls("inputs") if call.label == "unknown"]
    unknown_places, unknown_problems = {call.error_place for call in unknown}, {call.problem for call in unknown}
    for call in evidence.calls(*HEALTHY_STAGES):
        if (call.is_made_up and call.tool) or call.assume_files_exist:
            continue
        if isinstance(call.error, DeadlineError | LimitError) and not call.guess:
            yield Problem(call.problem, call, fix=_ENDLESS)
        elif _has_wrong_shape(call, unknown_problems):
            yield Problem(call.problem, call, fix=_SHAPE)
        elif crashed(call) and _is_judged_here(call, unknown_places):
            yield Problem(call.problem + _circumstances(call), call)
        elif crashed(call) and _is_unrelated_to_guess(evidence, call):
            yield Problem(call.problem, call)
        elif isinstance(call.error, PluginError) and not isinstance(call.error, LuaError | ResultError):
            yield Problem(call.problem, call, fix=f"Define `function PLUGIN:{call.hook}(ctx)` in the hook's file.")
        elif call.hook == "EnvKeys" and call.result is None and not call.error and call.is_conclusive:
            fix = 'Return at least one variable, such as `{ { key = "PATH", value = ctx.path .. "/bin" } }`.'
            yield Problem("it gives no variable, so using the version fails", call, fix=fix)


def _lists_nothing(evidence: Evidence) -> Iterator[Problem]:
    listings = [call for call in evidence.record.calls_in("listing") if not call.is_made_up]
    for tool in dict.fromkeys(call.tool for call in listings):
        first, *others = (call for call in listings if call.tool == tool)
        if any(call.versions or call.guess or call.failed_exchanges for call in (first, *others)):
            continue
        if not first.error:
            yield Problem("it lists no version", first, fix=_NO_LIST)
        elif first.error_kind in ("raised", "module"):
            yield Problem(f"it fails on every platform: {first.problem}", first, fix=_NO_LIST)


def _fails_on_some_platforms(evidence: Evidence) -> Iterator[Problem]:
    """Where other platforms get a list, the upstream is up, so a failure that is no clear error is the hook's own."""
    for call in evidence.calls("listing") if evidence.listings else ():
        missing = call.failed_exchanges if call.is_conclusive else []
        if missing and crashed(call):
            yield Problem(f"{call.problem} (after {missing[0].problem} from {missing[0].request.url})", call)
        elif call.error_kind == "module" and call.is_conclusive and not missing:
            yield Problem(call.problem, call, fix=_NO_LIST)


def _has_wrong_shape(call: Call, unknown_problems: set[str]) -> bool:
    if not isinstance(call.error, ResultError) or call.failed_exchanges:
        return False
    # `unknown-version` judges what a hook gives for a version that is not listed.
    is_like_unknown = call.label in ("prefix", "unknown") and call.problem in unknown_problems
    is_unlisted = call.hook in INSTALL_HOOKS and (call.is_made_up or is_like_unknown)
    # A field may be missing only since a command did not run, or a file was not there.
    may_lack_guessed_value = bool(call.guess) and bool(call.error.path or not call.result_keys)
    return not is_unlisted and not may_lack_guessed_value


def _is_judged_here(call: Call, unknown_places: set[Place | None]) -> bool:
    if not call.is_conclusive or call.failed_exchanges:
        return False
    if call.hook in INSTALL_HOOKS:
        # `not-installable` has the listed versions, and `unknown-version` a crash on any that is not listed.
        is_typed = call.label in ("latest", "prefix") and call.error_place not in unknown_places
        return is_typed or (call.command_mode == "failing" and not call.is_made_up and not _crashes_anyway(call))
    if call.legacy_file:
        return call.label == "plain" and holds_only_a_version(call.legacy_file.name)
    return not _crashes_anyway(call)


def _is_unrelated_to_guess(evidence: Evidence, call: Call) -> bool:
    """Whether it crashes alike whatever its commands do, while another platform gets by with the same guess."""
    variants = [each for each in evidence.calls("variants") if each.baseline is call]
    if not call.guess or not call.commands or not variants or call.failed_exchanges:
        return False
    is_settled = all(each.problem == call.problem or each.error_kind == "raised" for each in variants)
    return is_settled and not rests_on_guess(evidence.record, call)


def _crashes_anyway(call: Call) -> bool:
    return call.baseline is not None and call.baseline.error_place == call.error_place


def _circumstances(call: Call) -> str:
    if call.command_mode == "failing":
        return " (when a command fails)"
    if call.label == "nothing":
        return " (with no version installed)"
    return f" (given `{call.version}`)" if call.label in ("latest", "prefix", "unknown") else ""
