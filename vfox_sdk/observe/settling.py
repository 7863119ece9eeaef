"""The verdicts that take more than one call to reach."""

import re
from collections.abc import Callable

from attrs import evolve

from .call import Call, Want
from .study import Study
from .trial import ENV_HOOKS, LISTING_HOOKS, Guess, Place, Trial
from .verdicts import INPUTS, stopped_for

_MOST_INPUTS_TRIED = 6
_MOST_OPTIONS_TRIED = 16
_MADE_UP_INPUT = "made-up"


def settle(study: Study) -> None:
    """Revise the verdicts of the stage that has just made its calls."""
    study.revise(study.without_harmless_wants)
    study.revise(_crashes_beside_a_command(study))
    study.revise(_results_of_made_up_output(study))
    study.revise(_refusals_for_want_of_an_input(study))
    study.revise(_silence_for_want_of_an_option(study))
    for life in study.guesser.given_up:
        # Their commands are worth judging, and their verdicts are known to come from our guess.
        calls = [evolve(call, stage="variants", is_extra=True) for call in life.calls if call.verdict == "stopped"]
        study.keep(evolve(life, trial=life.trial.changed(stage="variants", is_extra=True)), calls)
    study.guesser.given_up.clear()


def _crashes_beside_a_command(study: Study) -> Callable[[Call], Call]:
    """A crash is the hook's own if it stays the same whatever commands print, also if that can't be used at all."""
    is_own: dict[tuple[Place | None, str], bool] = {}

    def crashes_alike(call: Call, trial: Trial) -> bool:
        again = study.runner.live(trial.changed(goes_on=True)).calls[-1]
        return (again.error_place, again.problem) == (call.error_place, call.problem)

    def judge(call: Call) -> Call:
        made_up = {want.kind for want in call.wants}.difference(INPUTS)
        if call.verdict != "stopped" or call.error_kind != "crash" or made_up != {"command"}:
            return call
        if (crash := (call.error_place, call.problem)) not in is_own:
            guesses = (Guess("silent"), Guess("printing"), Guess("expected"))
            trials = [call.changed(spoils_outputs=True), *(call.guessing(call.hook, guess) for guess in guesses)]
            is_own[crash] = all(crashes_alike(call, trial) for trial in trials)
        return evolve(call, verdict="failed", want=None) if is_own[crash] else call

    return judge


def _results_of_made_up_output(study: Study) -> Callable[[Call], Call]:
    """A list or a package is not real if it has a command's output in it, which silence does not show."""
    wants: dict[frozenset[tuple[Place, ...]], Want | None] = {}

    def judge(call: Call) -> Call:
        outputs = frozenset(want.stack for want in call.wants if want.kind == "command")
        if call.hook not in (*LISTING_HOOKS, "PreInstall") or call.verdict != "finished" or not outputs:
            return call
        if outputs not in wants:
            printing = study.runner.live(call.guessing(call.hook, Guess("printing"))).calls[-1]
            wants[outputs] = None if printing.error else printing.want
        want = wants[outputs]
        return stopped_for(call, want) if want else call

    return judge


def _refusals_for_want_of_an_input(study: Study) -> Callable[[Call], Call]:
    """Where a hook never finishes, give it each option, variable or file that it missed, and see if it goes on."""
    wants: dict[tuple[str, Place | None], Want | None] = {}
    for calls in study.record.never_finished():
        for call in (call for call in calls if call.verdict == "refused" and not call.is_real):
            if (call.hook, call.error_place) not in wants:
                wants[call.hook, call.error_place] = _input_that_helps(study, call)

    def judge(call: Call) -> Call:
        want = wants.get((call.hook, call.error_place)) if call.verdict == "refused" else None
        return stopped_for(call, want) if want else call

    return judge


def _silence_for_want_of_an_option(study: Study) -> Callable[[Call], Call]:
    """Where an env plugin sets nothing, name the option that makes it do more. It may also take options of any name."""
    calls = [call for call in study.record.calls_in("install", "lifecycle") if call.hook in ENV_HOOKS]
    if study.stage != "install" or not calls or any(call.sets or call.error for call in calls):
        return lambda call: call
    first = calls[0]

    def does_more_with(want: Want) -> bool:
        again = study.runner.live(first.changed(options={want.name: _MADE_UP_INPUT})).calls[-1]
        return bool(again.sets) or len(again.commands + again.exchanges) > len(first.commands + first.exchanges)

    options = [want for want in dict.fromkeys(first.wants) if want.kind == "option"][:_MOST_OPTIONS_TRIED]
    is_silent_for_one = first.want.kind == "option" if first.want else not study.outside.options
    want = next(filter(does_more_with, options or [Want("option", "NAME")]), None) if is_silent_for_one else None
    return lambda call: stopped_for(call, want) if want and (call.hook, call.want) == (first.hook, first.want) else call


def _input_that_helps(study: Study, call: Call) -> Want | None:
    """The one that it goes on with, or else the first of several that it needs together."""
    missed = [want for want in dict.fromkeys(reversed(call.wants)) if want.kind in INPUTS]
    missed.sort(key=lambda want: (want.name not in call.problem, want.kind != "option"))
    for want in missed[:_MOST_INPUTS_TRIED]:
        # An option may take a table, or one of a few words, so the error's naming it must do.
        if (want.kind == "option" and _is_named(want, call)) or _goes_on_with(study, call, [want]):
            return want
    return missed[0] if len(missed) > 1 and _goes_on_with(study, call, missed) else None


def _is_named(want: Want, call: Call) -> bool:
    return bool(re.search(rf"\b{re.escape(want.name)}\b", call.problem))


def _goes_on_with(study: Study, call: Call, wants: list[Want]) -> bool:
    def made_up(kind: str) -> dict[str, str]:
        return {want.name: _MADE_UP_INPUT for want in wants if want.kind == kind}

    files_exist = call.guess.files_exist or bool(made_up("project"))
    trial = call.guessing(call.hook, call.guess._replace(files_exist=files_exist))
    trial = trial.changed(options=made_up("option"), variables=made_up("variable"), goes_on=True)
    again = study.runner.live(trial).calls[-1]
    if _is_named(wants[0], call) and again.problem != call.problem:
        return True
    # A made-up mirror changes where a hook ends too, by failing a request that it used to get past.
    if again.urls[: len(call.exchanges)] != call.urls:
        return False
    if again.error_place != call.error_place:
        return True
    # In `if not (a and b)`, it asks for the second only once it has the first.
    further = [want for want in again.wants if want.kind in INPUTS and want not in (*call.wants, *wants)]
    return bool(further) and len(wants) < _MOST_INPUTS_TRIED and _goes_on_with(study, call, wants + further)
