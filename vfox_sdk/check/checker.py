"""Run the passes that the selected rules need, and gather their findings."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, closing, suppress
from importlib import import_module

from attrs import evolve

from ..model.errors import InputError
from ..model.secrets import Secrets
from ..model.text import StrPath
from ..plugin.folders import plugin_directory
from ..system import http as transports, recording
from ..system.deadline import check_timeout
from ..system.folders import temporary_folder
from ..system.system import System
from .lab import Lab, OutOfTime
from .report import CheckReport, Finding
from .rules import RULES, Rule
from .subject import Subject
from .upstream import Upstream

# These need no plugin that loads, and some report on the calls that the others made.
_LAST_PASSES = ("source", "upvalues", "mise", "publishing", "names", "loading")
_UPSTREAM_DOWN = "the upstream is down"


def check_plugin(
    path: StrPath,
    *,
    http: transports.Transport | None = None,
    env: Mapping[str, str] | Iterable[str] | None = None,
    offline: bool = False,
    replay: StrPath | None = None,
    record: StrPath | None = None,
    mise: bool = False,
    probe: bool = False,
    select: Iterable[str] = (),
    ignore: Iterable[str] = (),
    versions: int = 6,
    strict: bool = False,
    timeout: float = 40.0,
) -> CheckReport:
    """Look for a plugin's faults. The options are those of `plugin check`.

    `env` gives the variables that the plugin sees, or the names of those to pass on. Left out, `http` is the network.
    """
    directory = plugin_directory(path)
    rules = _select(_names(select), _names(ignore), {"mise": mise, "probe": probe})
    if not isinstance(env, Mapping):
        env = {name: os.environ[name] for name in _names(env or ()) if name in os.environ}
    with ExitStack() as stack:
        http = transports.offline if offline else recording.replay(replay) if replay else http
        if record:
            http = stack.enter_context(recording.record(record, http))
        upstream = Upstream(stack.enter_context(closing(System(http=http))).http)
        lab = Lab(directory, upstream, env, stack.enter_context(temporary_folder()), check_timeout(timeout))
        subject = Subject(lab, offline=offline, sample_size=max(versions, 1))
        findings, skipped = _run_passes(subject, rules)

    secrets = Secrets()
    secrets.learn_named(env)
    outage = _outage(subject) if _UPSTREAM_DOWN in skipped.values() else None
    shown = (
        evolve(
            finding,
            message=secrets.redact(finding.message),
            reproduction=finding.reproduction and secrets.redact(finding.reproduction),
        )
        for finding in _merged(finding for finding in findings if not _is_silenced(finding, directory))
    )
    ordered = sorted(shown, key=lambda finding: (finding.severity, finding.file or "", finding.line or 0, finding.rule))
    return CheckReport(tuple(ordered), subject.grid, skipped, outage and secrets.redact(outage), strict)


def _names(given: Iterable[str]) -> list[str]:
    return [given] if isinstance(given, str) else list(given)


def _select(select: list[str], ignore: list[str], options: Mapping[str, bool]) -> list[Rule]:
    if unknown := [name for name in (*select, *ignore) if name not in RULES]:
        raise InputError(f"unknown rule {unknown[0]!r}; the rules are {', '.join(RULES)}")
    wanted = (rule for rule in RULES.values() if (rule.id in select if select else options.get(rule.option, True)))
    return [rule for rule in wanted if rule.id not in ignore]


def _outage(subject: Subject) -> str | None:
    trials = [subject.loading] if subject.loading.error else subject.listings.values()
    return next(filter(None, (trial.upstream_problem for trial in trials)), None)


def _obstacle(subject: Subject, name: str) -> str | None:
    """Why a pass can't run."""
    needs_upstream = any(rule.needs_upstream for rule in RULES.values() if rule.found_by == name)
    if needs_upstream and subject.offline:
        return "the check is offline"
    if name in _LAST_PASSES or not (subject.loading.error or (needs_upstream and not subject.listing)):
        return None
    if not subject.offline and _outage(subject):
        return _UPSTREAM_DOWN
    return "the plugin does not load" if subject.loading.error else "Available lists no version"


def _run_passes(subject: Subject, rules: list[Rule]) -> tuple[list[Finding], dict[str, str]]:
    findings: list[Finding] = []
    obstacles: dict[str, str | None] = {}
    passes = dict.fromkeys(name for rule in rules for name in (rule.found_by, *rule.also))
    for name in sorted(passes, key=lambda name: _LAST_PASSES.index(name) if name in _LAST_PASSES else -1):
        try:
            obstacles[name] = _obstacle(subject, name)
            if not obstacles[name]:
                findings.extend(import_module(f"{__package__}.passes.{name}").find(subject))
        except OutOfTime:
            obstacles[name] = "the time ran out, or a hook loops"
    skipped = {rule.id: reason for rule in rules if (reason := obstacles[rule.found_by])}
    return [finding for finding in findings if RULES[finding.rule] in rules], skipped


def _merged(findings: Iterable[Finding]) -> Iterator[Finding]:
    """Each finding once, with all its platforms. Those that differ only in names and numbers are the same."""
    merged: dict[tuple[object, ...], Finding] = {}
    for finding in findings:
        key = finding.rule, finding.file, finding.line, re.sub(r"`.*?`(?=[\s.,:;]|$)|\(.*", "", finding.message)
        first = merged.setdefault(key, finding)
        merged[key] = evolve(first, platforms=tuple(dict.fromkeys(first.platforms + finding.platforms)))
    return iter(merged.values())


def _is_silenced(finding: Finding, directory: str) -> bool:
    """Whether `-- vfox-sdk: ignore RULE` ends the finding's line, or stands alone on the line above."""
    if not (finding.file and finding.line):
        return False
    with suppress(OSError, ValueError), open(os.path.join(directory, finding.file), encoding="latin-1") as source:
        above, line = ["", *source][finding.line - 1 : finding.line + 1]
        comments = line + (above if above.lstrip().startswith("--") else "")
        return any(
            finding.rule in re.split("[, ]+", rules)
            for rules in re.findall(r"--\s*vfox-sdk:\s*ignore\s+([\w, -]+)", comments)
        )
    return False
