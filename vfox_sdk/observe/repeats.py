"""The stages that make a healthy call again under other conditions."""

import re
from collections.abc import Callable, Hashable, Iterable
from typing import Any

from ..model.secrets import is_secret_name
from . import answers
from .call import Call, CommandRun, Exchange
from .commands import file_test_result
from .expected_output import expected_output
from .guessing import plain_guesses
from .study import Study
from .trial import ENV_HOOKS, INSTALL_HOOKS, UNLISTED, USING_HOOKS, Guess

_MOST_FAILED_REQUESTS = 6
_MOST_FAILED_COMMANDS = 3
_MOST_MIRROR_VARIABLES = 6
_LONG_LIST = 1000
_NO_MIRROR = re.compile(r"(?i)HOME|OS|PATH|TE?MP|TMPDIR|USERPROFILE|(LOCAL)?APPDATA|XDG_\w+|(HTTPS?|ALL|NO)_PROXY")
_ESCAPES_A_PLUS = re.compile("(?i)%2B|%02X")
_LIKELY_MIRROR = re.compile(r"(?i)MIRROR|URL|BASE|HOST|SITE|SERVER|ENDPOINT|REGISTRY|REPO|SOURCE|DIST|PROXY")


def _one_of_each(calls: Iterable[Call], kind: Callable[[Call], Hashable]) -> list[Call]:
    """The first call of each kind. Calls that take the same way through the code would show the same."""
    firsts: dict[Hashable, Call] = {}
    for call in calls:
        firsts.setdefault(kind(call), call)
    return list(firsts.values())


def _way_online(call: Call) -> Hashable:
    return call.hook, frozenset(exchange.place for exchange in call.exchanges)


def _healthy_calls(study: Study) -> list[Call]:
    """The calls that gave what they should, and those of an install that went as far as they could."""
    calls = study.record.calls_in("install", "lifecycle")
    finished = [call for call in calls if call.verdict == "finished" and call.hook not in INSTALL_HOOKS]
    cut_short = [call for call in calls if call.want and call.want.kind in ("command", "download", "file")]
    others = [call for call in (*finished, *cut_short) if call.label != UNLISTED and not call.turn]
    served = {platform for platform in study.record.platforms if study.record.support(platform) != "refused"}
    return [call for call in (*study.listings, *study.installs, *others) if call.platform in served]


def vary_commands_and_files(study: Study) -> None:
    """The stage "variants"."""

    def way(call: Call) -> Hashable:
        return call.hook, call.platform.os, call.error_place, frozenset(run.stack for run in call.commands)

    calls = [call for call in study.record.calls_in("listing", "install", "lifecycle") if not call.is_real]
    open_ended = [call for call in calls if _made_up_commands(call) or _misses_files(call)]
    for baseline in _one_of_each(open_ended, way):
        others = [guess._replace(digest=baseline.guess.digest) for guess in plain_guesses(baseline)]
        variants = [_repeat_with(study, baseline, guess) for guess in others if _may_differ(study, baseline, guess)]
        furthest = max([baseline, *variants], key=lambda call: not call.has_failing_command and len(call.commands))
        # With every command failing, a hook that stops at the first never shows what it does about the others.
        failed = {run.stack for call in variants for run in call.commands if run.status}
        untried = {run.stack: number for number, run in _made_up_commands(furthest) if run.stack not in failed}
        for number in list(untried.values())[:_MOST_FAILED_COMMANDS]:
            study.repeat(furthest, failing_command=number)
    _use_twice(study)


def _made_up_commands(call: Call) -> list[tuple[int, CommandRun]]:
    return [(number, run) for number, run in enumerate(call.commands, 1) if not run.is_known]


def _misses_files(call: Call) -> bool:
    tests_for_one = any(file_test_result(run.command.line, bool) for run in call.commands)
    return tests_for_one or any(want.kind in ("file", "project") for want in call.wants)


def _may_differ(study: Study, baseline: Call, guess: Guess) -> bool:
    """Whether a guess changes anything that the call has used, or might use once files exist."""
    outputs = [want.stack for want in baseline.wants if want.kind == "command"]
    if guess == baseline.guess or (guess.files_exist and not _misses_files(baseline)):
        return False
    if guess.commands == "expected":
        return any(expected_output(study.outside.sources, stack) for stack in outputs)
    return guess.commands != "printing" or bool(outputs) or guess.files_exist


def _repeat_with(study: Study, baseline: Call, guess: Guess) -> Call:
    return study.repeat(baseline, guesses={**baseline.guesses, baseline.hook: guess})


def _use_twice(study: Study) -> None:
    """In a shell that has the plugin's variables already, the host calls the hook again."""
    calls = [call for call in _healthy_calls(study) if call.verdict == "finished"]
    keys = {each.key for call in calls for each in call.sets} - {"PATH"}
    readers = (call for call in calls if call.hook in (*USING_HOOKS, *ENV_HOOKS) and keys & call.variables_read.keys())
    for baseline in _one_of_each(readers, lambda call: call.hook):
        life = (call for call in calls if (call.platform, call.version) == (baseline.platform, baseline.version))
        variables = {each.key: each.value for call in life for each in call.sets if each.key in keys}
        study.repeat(baseline, variables=variables, label="again")


def inject_faults(study: Study) -> None:
    """The stage "faults"."""

    for baseline in _one_of_each(_healthy_calls(study), _way_online) if not study.plan.is_offline else ():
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
    return call.fault is not None and bool(call.exchanges) and call.exchanges[-1].request.url != call.fault.url


def set_mirrors(study: Study) -> None:
    """The stage "mirrors". A variable is taken for a mirror if its value shows in a request or in the result."""
    calls = [call for call in _healthy_calls(study) if call.exchanges or call.hook == "PreInstall"]
    read = dict.fromkeys(name for call in calls for name in call.variables_read)
    names = [name for name in read if not is_secret_name(name) and not _NO_MIRROR.fullmatch(name)]
    for name in sorted(names, key=lambda name: not _LIKELY_MIRROR.search(name))[:_MOST_MIRROR_VARIABLES]:
        # What a file reads while it loads serves each hook of that VM.
        is_read_at_once = name in study.record.loading.variables_read
        readers = _one_of_each((call for call in calls if is_read_at_once or name in call.variables_read), _way_online)
        for baseline in (call for call in readers if not _is_covered(call, readers)):
            mirror = answers.mirror_of(name, answers.MIRROR_URL, baseline.exchanges)
            # Only the URLs count, so a listing need not read all that they give.
            shortcut = _on_excerpts(study, baseline)
            if _uses_mirror(study.repeat(baseline, mirror=mirror, **shortcut)):
                study.repeat(baseline, mirror=mirror._replace(url=mirror.url + "/"), **shortcut)


def _on_excerpts(study: Study, listing: Call) -> dict[str, Any]:
    """The conditions under which a listing reads excerpts, if it may."""
    may = study.plan.allows_excerpts and listing.versions
    return {"reads_excerpts": True, "version": listing.versions[0]} if may else {}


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
            shortened = study.repeat(baseline, **_on_excerpts(study, baseline))
            baseline = shortened if shortened.versions else baseline
        study.repeat(baseline, reversed_order=True)


def make_contrasts(study: Study) -> None:
    """The stage "contrasts"."""
    healthy = _healthy_calls(study)
    # What a hook makes of a file or a command may stand in for what it has kept, and is only made up here.
    plain = (call for call in healthy if call.hook in USING_HOOKS and not (call.commands or call.missing_files))
    for baseline in _one_of_each(plain, lambda call: call.hook):
        if study.repeat(baseline, keeps_vm=True).sets != baseline.sets:
            # The difference may come from the clock, or from chance.
            study.repeat(baseline)

    raised = (call for call in study.record.calls_in("faults") if call.error_kind == "module" and call.baseline)
    if "http.try_get" in study.record.loading.global_names:
        for call in _one_of_each(raised, lambda call: call.error_place):
            assert call.baseline
            study.repeat(call.baseline, fault=call.fault, returns_errors=True)

    words = (word for file in study.outside.sources.reachable(study.host) for word in file.words)
    fetchers = [call for call in healthy if call.hook in ("PostInstall", "BackendInstall") and not call.label]
    fetchers += [call for call in study.installs if len(call.urls) > 1]
    if fetchers and any(map(_ESCAPES_A_PLUS.search, words)):
        with_plus = next((call for call in fetchers if "+" in call.version), None)
        baseline = with_plus or fetchers[0]
        study.repeat(baseline, version=baseline.version + ("" if with_plus else "+1"), label="plus")
