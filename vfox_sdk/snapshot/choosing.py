"""Which of the observed lives become cases. Each costs time in every test run, so it must show something new."""

import json
import re
from collections.abc import Hashable, Iterator

from attrs import evolve

from ..observe import Call, HostRecord, Life, Observations
from .conditions import can_be_given
from .outcomes import expected_calls, is_crash, outcomes_of

_NUMBER = re.compile(r"[0-9a-f]{32,}|\d+")


def choose_lives(observations: Observations) -> Iterator[Life]:
    """Those that every snapshot has, and each other one that runs more of the plugin or has a new kind of outcome."""
    seen: set[Hashable] = set()
    for record in observations.records:
        lives = [life for life in map(_before_any_crash, record.lives) if _can_be_a_case(life)]
        essential = set(_essential(lives, is_first_host=record is observations.records[0]))
        chosen = set()
        for life in sorted(lives, key=lambda life: life not in essential):
            traits = set(_traits(life, observations.directory))
            if life in essential or not traits <= seen:
                seen |= traits
                chosen.add(life)
        yield from (life for life in lives if life in chosen)


def _before_any_crash(life: Life) -> Life:
    """No case expects a crash, so that fixing one breaks no test."""
    crash = next((call for call in expected_calls(life) if is_crash(call) and not call.want), None)
    if crash is None:
        return life
    before = () if crash.baseline else life.calls[: life.calls.index(crash)]
    before = tuple(call for call in before if call.hook != crash.hook)
    return evolve(life, trial=life.trial.changed(hook=before[-1].hook) if before else life.trial, calls=before)


def _can_be_a_case(life: Life) -> bool:
    trial = life.trial
    if trial.stage == "loading" or trial.label == "control" or not life.calls or not can_be_given(trial):
        return False
    return not trial.mirror or any(url.startswith(trial.mirror.url.rstrip("/")) for url in life.calls[-1].urls)


def _essential(lives: list[Life], *, is_first_host: bool) -> Iterator[Life]:
    """The list and the newest version on each platform, each real life, and once the rest of the sample."""
    platforms, versions = set(), set()
    for life in (life for life in lives if not life.trial.is_extra):
        trial = life.trial
        if trial.stage == "install":
            is_new_version = is_first_host and (trial.tool, trial.version) not in versions
            if (trial.tool, trial.platform) not in platforms or is_new_version:
                yield life
            platforms.add((trial.tool, trial.platform))
            versions.add((trial.tool, trial.version))
        elif trial.stage in ("listing", "real"):
            yield life


def _traits(life: Life, directory: str) -> Iterator[Hashable]:
    """Each probe that it passed, and the form of each outcome, whatever its numbers."""
    for hits in life.hits:
        yield from ((file, probe) for file, counts in hits.items() for probe, count in enumerate(counts) if count)
    for hook, outcome in outcomes_of(life, directory).items():
        yield hook, life.trial.label, life.trial.mirror and life.trial.mirror.url, _NUMBER.sub("0", json.dumps(outcome))


def case_name(life: Life, record: HostRecord) -> str:
    """The input and the conditions. It does not name the host or the platform."""
    trial, last = life.trial, life.calls[-1]
    subject = "@".join(filter(None, (trial.tool, trial.version)))
    if trial.legacy_file:
        subject = trial.legacy_file.name + ("" if trial.label == "plain" else f" with {trial.label}")
    is_whole_life = trial.stage in ("install", "real") or not trial.hook
    action = ("use" if record.kind == "env" else "install") if is_whole_life else trial.hook
    name = " ".join(filter(None, (action, subject, "for real" if trial.is_real else "")))
    conditions = list(_conditions(last)) if trial.stage not in ("install", "listing", "real") else []
    return f"{name} when {' and '.join(conditions)}" if conditions else name


def _conditions(call: Call) -> Iterator[str]:
    if call.label == "nothing":
        yield "nothing is installed"
    if call.mirror:
        yield f"{call.mirror.variable} {'ends with a slash' if call.mirror.url.endswith('/') else 'is set'}"
    elif call.fault:
        urls = list(dict.fromkeys(each.request.url for each in call.exchanges if not each.follows_redirect))
        number = urls.index(call.fault.url) + 1 if call.fault.url in urls else 0
        yield f"{f'request {number}' if number else 'every request'} meets {call.fault.name}"
    elif call.failing_command:
        yield f"command {call.failing_command} fails"
    else:
        words = {
            "printing": "commands print",
            "expected": "commands print what it looks for",
            "failing": "commands fail",
        }
        yield from filter(None, [words.get(call.guess.commands), call.guess.files_exist and "files exist"])
