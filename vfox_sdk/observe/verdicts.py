"""The one place that says how a call went.

An error after a made-up answer may be that answer's doing, so the call counts as stopped. It counts as the plugin's own
if no answer could have caused it, or if another call of the hook has reached its end with the very same answers.
"""

from collections.abc import Collection, Hashable

from attrs import evolve

from ..model.errors import ResultError
from .call import Call, Verdict, Want
from .commands import MADE_UP_NAME
from .trial import ENV_HOOKS, LISTING_HOOKS, Guess

# What users differ in. A hook must not crash without one of these, though it may refuse.
INPUTS = ("option", "variable", "project")


def with_verdict(call: Call, harmless: Collection[Hashable] = ()) -> Call:
    """The call with its verdict. `harmless` has the `answer_key` of each want that some finished call had."""
    want = _stopping_want(call, harmless)
    verdict: Verdict = "stopped" if want else "finished"
    if call.error and not want:
        verdict = "refused" if call.error_kind in ("raised", "exit") else "failed"
    return call if (verdict, want) == (call.verdict, call.want) else evolve(call, verdict=verdict, want=want)


def stopped_for(call: Call, want: Want) -> Call:
    """The call, now that other calls have shown what it was stopped for."""
    return evolve(call, verdict="stopped", want=want)


def answer_key(call: Call, want: Want) -> Hashable:
    """The same for two calls that were given the same made-up answer at the same place."""
    printed = next((run.stdout for run in call.commands if run.stack == want.stack), b"")
    return call.hook, want.kind, want.stack or want.name, bool(printed) and call.guess.commands, call.guess.files_exist


def _stopping_want(call: Call, harmless: Collection[Hashable]) -> Want | None:
    if not call.error and not _gives_nothing(call):
        return _likeliest([want for want in call.wants if want.kind not in INPUTS]) if _gives_made_up(call) else None
    if unanswered := [want for want in call.wants if want.kind in ("recording", "upstream", "hook")]:
        return Want("tool") if call.has_made_up_tool else unanswered[0]
    if _fails_whatever_the_answers(call):
        return None
    wants = [want for want in call.wants if want.kind not in INPUTS and answer_key(call, want) not in harmless]
    if not wants and not call.error and call.hook in ENV_HOOKS:
        wants = [want for want in call.wants if want.kind in INPUTS]
        # Most variables that a hook reads are optional, and its first option is the one that it is about.
        return next((want for want in wants if want.kind != "variable"), None) or _likeliest(wants)
    return _likeliest(wants)


def _likeliest(wants: list[Want]) -> Want | None:
    """The tool's name comes before all else. Otherwise it is the last answer, unless that only told of a program."""
    telling = [want for want in wants if want.kind != "command" or want.is_telling_output]
    return next((want for want in wants if want.kind == "tool"), None) or next(reversed(telling or wants), None)


def _gives_nothing(call: Call) -> bool:
    """Whether it has returned without the thing that it is there for."""
    if call.hook in LISTING_HOOKS:
        return not (call.result.versions if call.hook == "BackendListVersions" else call.result)
    if call.hook == "PreInstall":
        return not (call.result and call.result.version)
    if call.hook == "MiseInstallSatisfied":
        return not call.result
    # Most plugins with a MiseEnv have a MisePath that adds nothing.
    return call.hook in ("EnvKeys", "MiseEnv", "MisePath") and not call.sets and not _is_spare_path_hook(call)


def _is_spare_path_hook(call: Call) -> bool:
    return call.hook == "MisePath" and "MiseEnv" in call.definitions


def _gives_made_up(call: Call) -> bool:
    """Whether a made-up text has become a version or a package, which the rest of a life would take for real."""
    is_passed_on = call.hook in (*LISTING_HOOKS, "PreInstall") and call.guess != Guess()
    return is_passed_on and MADE_UP_NAME in repr(
        call.result.versions if call.hook in LISTING_HOOKS[1:] else call.result
    )


def _fails_whatever_the_answers(call: Call) -> bool:
    """No answer is a function or a module, or makes a table of one shape into one of another."""
    if isinstance(call.error, ResultError):
        return not call.error.path and bool(call.result_keys)
    return call.error_kind == "missing" or (call.error_kind == "crash" and "attempt to call" in call.problem)
