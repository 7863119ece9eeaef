"""Values that differ each time that a run is recorded, and that one command hands to the next."""

import re
from collections.abc import Mapping, Sequence
from functools import partial

from attrs import evolve

from .steps import Run

# Commands that print a random name, the time, a process's number, or where this machine keeps a program.
_PRINTS_BY_CHANCE = re.compile(
    r"""\s*(mktemp|date|uuidgen|whoami|which|where|command -v|openssl rand|echo \S*\$(\$|PPID|RANDOM|\(date))"""
    r"([^;&|]|2>&1|\|\||\|\s*(tr|head|cut)\b)*"
)
# A shorter value would also be found where it is not meant.
_SHORTEST_VALUE = 4


def with_old_values(new: Run, old_runs: Sequence[Run]) -> Run:
    """The run with each such value as an old run has it, if it then has all the same lines. So no file changes."""
    for old in old_runs:
        if old.platform == new.platform and len(old.steps) == len(new.steps) and (same := _as_the_old(new, old)):
            return same
    return new


def _as_the_old(new: Run, old: Run) -> Run | None:
    values: dict[str, str] = {}
    steps = []
    for step, known in zip(new.steps, old.steps, strict=True):
        if _replace(values, step.line) != known.line:
            return None
        now, then = step.stdout.strip(), known.stdout.strip()
        is_one_value = len(now) >= _SHORTEST_VALUE and then and "\n" not in now + then
        is_by_chance = _PRINTS_BY_CHANCE.fullmatch(step.line) or ("mktemp" in step.line and "/" in now)
        if now != then and is_one_value and is_by_chance and not step.status:
            values[now] = then
        steps.append(step.map_texts(partial(_replace, dict(values))) if values else step)
    return evolve(new, steps=tuple(steps))


def _replace(values: Mapping[str, str], text: str) -> str:
    for now, then in values.items():
        if now in text:
            text = re.sub(rf"(?<![^\W_]){re.escape(now)}(?![^\W_])", then.replace("\\", r"\\"), text)
    return text
