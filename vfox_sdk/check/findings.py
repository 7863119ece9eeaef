"""Turn what the rules found into findings: each once, masked, and less those that are silenced or explained."""

import os
import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple

from attrs import evolve

from ..model.text import to_bytes, to_text
from ..observe import Call, Place
from ..plugin.explanation import with_relative_paths
from ..plugin.meant_host import find_meant_host
from ..plugin.settings import read_settings
from .code.expressions import Code
from .code.flow import Flow
from .code.unused import unused_function_around
from .evidence import Evidence, Problem, without_root
from .finding import Finding
from .reproductions import reproduction
from .rule import Rule

# What differs between the calls that show one fault: a quoted name, and all from the first parenthesis on.
_VARYING = re.compile(r"`.*?`(?=[\s.,:;]|$)|\(.*", re.DOTALL)


class Found(NamedTuple):
    """A problem, with the rule and the host that it was found by and on."""

    rule: Rule
    evidence: Evidence
    problem: Problem

    @property
    def place(self) -> Place:
        """Every finding has one."""
        source = self.problem.source
        own = source.place if isinstance(source, Code) else source and (source.error_place or source.definition)
        return self.problem.place or own or self.evidence.first_file

    @property
    def call(self) -> Call | None:
        """The call that showed it, if one did."""
        return self.problem.source if isinstance(self.problem.source, Call) else None


def _milder_if_unused(found: Found) -> Found:
    """A fault in a function that nothing calls harms no user yet, so it is a warning at most."""
    problem = found.problem
    function = isinstance(problem.source, Code) and unused_function_around(found.evidence.program, problem.source)
    if not function:
        return found
    message = f"{problem.message}, in `{function.name}`, which nothing calls"
    return found._replace(problem=problem._replace(message=message, severity="warning"))


def without_silenced(found: Iterable[Found], directory: str) -> list[Found]:
    """Leave out what a comment in the source silences, and what a more exact rule explains."""
    found = list(found)
    causes = {each.problem.explains: each.rule for each in found if each.problem.explains}
    for explains, rule in causes.items():
        found = [each for each in found if each.rule is rule or not (each.call and explains(each.call))]
    explained = {(rule_id, place) for each in found for place in _reach(each) for rule_id in each.rule.replaces}
    silenced = {place: _silenced_rules(place, directory) for place in {each.place for each in found}}
    return [
        each
        for each in found
        if (each.rule.id, each.place) not in explained and each.rule.id not in silenced[each.place]
    ]


def _reach(found: Found) -> set[Place]:
    """Its own line, and those that a wrong value gets to: where it is used, and in an `if` that tests it."""
    code, places = found.problem.source, {found.place}
    if not (isinstance(code, Code) and found.rule.replaces):
        return places
    for use in Flow(found.evidence.program).from_expressions([code]):
        statement = use.statement
        inside = statement.parts if statement.kind == "if" else [statement]
        places.update((use.place, *(part.place for part in inside if part is statement or part.called_name == "error")))
    return places


def _silenced_rules(place: Place, directory: str) -> set[str]:
    """Those of a `-- vfox-sdk: ignore RULE` that ends the line, or stands alone on the line above."""
    with suppress(OSError, ValueError), open(os.path.join(directory, place.file), encoding="latin-1") as source:
        above, line = ["", *source][place.line - 1 : place.line + 1]
        comments = line + (above if above.lstrip().startswith("--") else "")
        lists = re.findall(r"--\s*vfox-sdk:\s*ignore\s+([\w, -]+)", comments)
        return {rule_id for rules in lists for rule_id in re.split("[, ]+", rules)}
    return set()


def as_findings(found: Iterable[Found], upstream_options: Sequence[str]) -> tuple[Finding, ...]:
    """Each fault once, with all its platforms and hosts. Errors come first, and then the order is the source's."""
    groups: dict[tuple[object, ...], list[Found]] = {}
    for each in map(_milder_if_unused, found):
        groups.setdefault((each.rule.id, each.place, _gist(each)), []).append(each)
    findings = (_merged(group, upstream_options) for group in groups.values())
    return tuple(sorted(findings, key=lambda each: (each.severity, each.file, each.line, each.rule)))


def _gist(found: Found) -> str:
    """What is left of a message without all that varies between the calls that show one fault."""
    message, call = found.problem.message, found.call
    if call is None:
        return message
    # Each engine has its own words for the same crash.
    return _VARYING.sub("", message.replace(call.problem, "") if call.error_kind == "crash" else message).strip()


def _merged(group: list[Found], upstream_options: Sequence[str]) -> Finding:
    gravest = min(group, key=lambda each: each.problem.severity or each.rule.severity)
    calls = [each.call for each in group if each.call and each.call.hook]
    hosts = ((each.call or each.evidence).host.name for each in group)
    return evolve(
        _finding(gravest, upstream_options),
        platforms=tuple(dict.fromkeys(str(call.platform) for call in calls)),
        hosts=tuple(dict.fromkeys(hosts)),
    )


def _default_host_name(directory: str) -> str:
    return next(iter(read_settings(directory).hosts), None) or find_meant_host(directory).name


def _without_secret_output(call: Call, redact: Callable[[str], str]) -> Call:
    """Once an output is quoted for Lua, its secrets are spelt in another way."""
    commands = (evolve(run, stdout=to_bytes(redact(to_text(run.stdout)))) for run in call.commands)
    return evolve(call, commands=tuple(commands))


def _finding(found: Found, upstream_options: Sequence[str]) -> Finding:
    rule, evidence, problem = found
    redact = evidence.observations.redact
    message, hook, steps = with_relative_paths(problem.message, evidence.directory), None, None
    if call := found.call:
        is_default_host = call.host.name == _default_host_name(evidence.directory)
        steps = reproduction(
            _without_secret_output(call, redact),
            [] if is_default_host else ["--host", call.host.name],
            upstream_options,
        )
        message, hook = without_root(message, call), call.hook
    elif isinstance(problem.source, Code):
        hook = evidence.program.hook_around(problem.source)
    return Finding(
        rule=rule.id,
        message=redact(message),
        hook=hook or None,
        file=found.place.file,
        line=found.place.line,
        platforms=(),
        reproduction=steps and redact(steps),
        severity=problem.severity or rule.severity,
        hosts=(),
        why=rule.why,
        fix=redact(problem.fix) if problem.fix else rule.fix,
    )
