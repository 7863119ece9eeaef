"""The stages that make a healthy call again under other conditions."""

import re
from collections.abc import Callable, Hashable, Iterable

from ...model.secrets import is_secret_name
from . import answers
from .expected_output import expected_output
from .record import Call, Exchange
from .study import Study
from .trial import CommandMode

_MOST_FAILED_REQUESTS = 6
_MOST_FAILED_COMMANDS = 3
_MOST_MIRROR_VARIABLES = 6
_LONG_LIST = 1000
_NO_MIRROR = re.compile(r"(?i)HOME|OS|PATH|TE?MP|TMPDIR|USERPROFILE|(LOCAL)?APPDATA|XDG_\w+|(HTTPS?|ALL|NO)_PROXY")
_LIKELY_MIRROR = re.compile(r"(?i)MIRROR|URL|BASE|HOST|SITE|SERVER|ENDPOINT|REGISTRY|REPO|SOURCE|DIST|PROXY")


def _one_of_each(calls: Iterable[Call], kind: Callable[[Call], Hashable]) -> list[Call]:
    """The first call of each kind. Calls that take the same way through the code would show the same."""
    firsts: dict[Hashable, Call] = {}
    for call in calls:
        firsts.setdefault(kind(call), call)
    return list(firsts.values())


def _healthy_calls(study: Study) -> list[Call]:
    """The calls that gave what they should, and those of BackendInstall that went as far as they could."""
    record = study.record
    others = [call for call in record.calls_in("lifecycle") if not call.error and not call.is_made_up]
    cut_short = [call for call in record.calls_in("install") if call.hook == "BackendInstall" and call.guess]
    return [*study.listings, *study.installs, *cut_short, *others]


def vary_commands_and_files(study: Study) -> None:
    """The stage "variants"."""
    calls = study.record.calls_in("listing", "install", "lifecycle")
    open_ended = [call for call in calls if call.guess or any(not run.is_known for run in call.commands)]

    def way(call: Call) -> Hashable:
        return call.hook, call.platform.os, call.error_place, frozenset(run.stack for run in call.commands)

    modes: tuple[CommandMode, ...] = ("printing", "failing")
    for baseline in _one_of_each(open_ended, way):
        for mode in modes if baseline.commands else ():
            study.repeat(baseline, command_mode=mode)
        if study.repeat(baseline, assume_files_exist=True).commands or baseline.commands:
            for mode in modes:
                study.repeat(baseline, command_mode=mode, assume_files_exist=True)


def take_other_branches(study: Study) -> None:
    """The stage "branches"."""
    calls = study.record.calls_in("listing", "install", "lifecycle", "variants")
    failed = {run.stack for call in calls for run in call.commands if run.status}
    succeeding = (call for call in calls if call.commands and call.command_mode != "failing")
    furthest_first = sorted(succeeding, key=lambda call: -len(call.commands))
    for baseline in _one_of_each(furthest_first, lambda call: (call.hook, call.platform.os == "windows")):
        runs = [run for run in baseline.commands if not run.is_known]
        if any(run.has_output and expected_output(study.runner.sources, run.stack) for run in runs):
            study.repeat(baseline, command_mode="printing", prints_as_expected=True)
        # With every command failing, a hook that stops at the first never shows what it does about the others.
        untried = dict.fromkeys(run.stack for run in runs if run.stack not in failed)
        for stack in list(untried)[:_MOST_FAILED_COMMANDS]:
            study.repeat(baseline, command_mode="failing", failing_command=stack)


def inject_faults(study: Study) -> None:
    """The stage "faults"."""

    def way(call: Call) -> Hashable:
        return call.hook, frozenset(exchange.place for exchange in call.exchanges)

    for baseline in _one_of_each(_healthy_calls(study), way) if not study.plan.is_offline else ():
        exchanges = _requests_to_fail(baseline)
        calls = [study.repeat(baseline, fault=fault) for each in exchanges for fault in answers.faults_for(each)]
        if any(_goes_on_after_its_fault(call) for call in calls):
            for fault in answers.faults_for(None):
                study.repeat(baseline, fault=fault)


def _requests_to_fail(baseline: Call) -> list[Exchange]:
    """Each URL once. Of those that differ only in a number, as pages do, the first two stand for all."""
    own = (each for each in baseline.exchanges if not (each.follows_redirect or each.while_loading or each.problem))
    by_form: dict[str, list[Exchange]] = {}
    for url, exchange in {each.request.url: each for each in own}.items():
        by_form.setdefault(re.sub("[0-9]+", "0", url), []).append(exchange)
    exchanges = [exchange for alike in by_form.values() for exchange in alike[:2]]
    if len(exchanges) > _MOST_FAILED_REQUESTS:
        return [*exchanges[: _MOST_FAILED_REQUESTS - 1], exchanges[-1]]
    return exchanges


def _goes_on_after_its_fault(call: Call) -> bool:
    """Whether it asked for another URL after the one that failed. If none does, a full outage shows nothing new."""
    assert call.fault
    return bool(call.exchanges) and call.exchanges[-1].request.url != call.fault.url


def set_mirrors(study: Study) -> None:
    """The stage "mirrors". A variable is taken for a mirror if its value shows in a request or in the result."""
    calls = [call for call in _healthy_calls(study) if call.exchanges or call.hook == "PreInstall"]
    read = dict.fromkeys(name for call in calls for name in call.variables_read)
    names = [name for name in read if not is_secret_name(name) and not _NO_MIRROR.fullmatch(name)]
    for name in sorted(names, key=lambda name: not _LIKELY_MIRROR.search(name))[:_MOST_MIRROR_VARIABLES]:
        readers = _one_of_each((call for call in calls if name in call.variables_read), lambda call: call.hook)
        for baseline in (call for call in readers if not _is_covered(call, readers)):
            if _uses_mirror(study.repeat(baseline, mirror=(name, answers.MIRROR_URL))):
                study.repeat(baseline, mirror=(name, answers.MIRROR_URL + "/"))


def _is_covered(call: Call, others: list[Call]) -> bool:
    """Whether it is a listing whose requests PreInstall makes too."""
    urls = {each.request.url for each in call.exchanges}
    installs = (other for other in others if other.hook == "PreInstall")
    return bool(call.versions) and any(urls <= {each.request.url for each in other.exchanges} for other in installs)


def _uses_mirror(call: Call) -> bool:
    return any(url.startswith(answers.MIRROR_URL) for url in call.urls)


def reverse_order(study: Study) -> None:
    """The stage "reordered"."""
    for baseline in study.listings[:1] if study.host.reverse_order else ():
        if study.plan.allows_excerpts and len(baseline.versions) > _LONG_LIST:
            # The ends of a long list show an order that depends on chance as well as the whole does.
            shortened = study.repeat(baseline, reads_excerpts=True, version=baseline.versions[0])
            baseline = shortened if shortened.versions else baseline
        study.repeat(baseline, reversed_order=True)
