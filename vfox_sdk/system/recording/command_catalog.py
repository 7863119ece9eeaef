"""Which recorded commands answer a live one."""

import re
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from ...model.credentials import MASK
from .chance import with_old_values
from .steps import Run, Step

# Numbers that a plugin gives a temporary file, such as a random one. Those with dots between them are a version.
_TEMPORARY_NAME = r"(?:\{\{temp\}\}|(?<![\w}])/tmp)/[^\s/\\'\"]+"
_LONG_NUMBER = r"(?<!\d)(?<!\d\.)\d{4,}(?!\.?\d)"
_TIME_OF_DAY = r"(?:[T _-]?\d\d[:-]?\d\d(?:[:-]?\d\d)?)?"
_SECONDS_SINCE_1970 = r"(?<!\d)(\d{10})\d*(?:[-_]\d+)*"
_HOUR = 3600


def key_of_step(step: Step) -> str:
    """All that must be the same for a recorded command to answer."""
    return f"{step.line}\0{step.cwd}\0{step.stdin}"


class Found(NamedTuple):
    """The recorded key for a live one, and the live text for each time or random number in it."""

    key: str
    renamed: dict[str, str]


class CommandCatalog:
    """The runs of a recording, ready for look-up."""

    def __init__(self, runs: Sequence[Run]) -> None:
        # For each key and then each run's number: the answers in turn.
        self.answers: dict[str, dict[int, list[Step]]] = {}
        for number, run in enumerate(runs):
            for step in run.steps:
                self.answers.setdefault(key_of_step(step), {}).setdefault(number, []).append(step)

    def find(self, key: str, redact: Callable[[str], str]) -> Found | None:
        """The key itself, or one that differs only in its credentials, or in what the plugin took from the clock."""
        if key in self.answers:
            return Found(key, {})
        if spans := _changing_spans(key):
            pattern = re.compile(_with_any_numbers(key, spans))
            for known in self.answers:
                if found := pattern.fullmatch(known):
                    return Found(known, dict(zip(found.groups(), (key[slice(*span)] for span in spans), strict=True)))
        if self._with_masks and (masked := redact(key)) in self.answers:
            return Found(masked, {})
        return next((Found(known, {}) for known, pattern in self._with_masks if pattern.fullmatch(key)), None)

    @cached_property
    def _with_masks(self) -> list[tuple[str, re.Pattern[str]]]:
        """Each key that has a mask, with a pattern in which that stands for any value."""
        split = ((key, re.split(rf"{MASK}(?!-[0-9a-f]{{8}})", key)) for key in self.answers)
        return [(key, re.compile(r"[^\s'\"\0]*".join(map(re.escape, parts)))) for key, parts in split if len(parts) > 1]

    def descriptions(self) -> Iterable[str]:
        """Each recorded command, as a message shows it."""
        return map(describe, self.answers)


def describe(key: str) -> str:
    """A command's line, with its folder and input if it has them."""
    line, cwd, stdin = key.split("\0", 2)
    return line + (f" (in {cwd})" if cwd else "") + (f" (with {len(stdin)} characters of input)" if stdin else "")


def _changing_spans(key: str) -> list[tuple[int, int]]:
    spans: list[tuple[int, int]] = []
    for start, end in sorted(_times_and_random_numbers(key), key=lambda span: (span[0], -span[1])):
        if not spans or start >= spans[-1][1]:
            spans.append((start, end))
    return spans


def _times_and_random_numbers(key: str) -> Iterator[tuple[int, int]]:
    """Only a time that is now can have come from the clock. Any other was handed on from a recorded answer."""
    now = time.time()
    for found in re.finditer(_SECONDS_SINCE_1970, key):
        if abs(int(found[1]) - now) < _HOUR:
            yield found.span()
    for today in {time.strftime("%Y-?%m-?%d", moment) for moment in (time.localtime(now), time.gmtime(now))}:
        yield from (found.span() for found in re.finditer(rf"(?<!\d){today}{_TIME_OF_DAY}", key))
    for name in re.finditer(_TEMPORARY_NAME, key):
        yield from (found.span() for found in re.compile(_LONG_NUMBER).finditer(key, *name.span()))


def _with_any_numbers(key: str, spans: list[tuple[int, int]]) -> str:
    pieces, position = [], 0
    for start, end in spans:
        any_numbers = r"\d+".join(map(re.escape, re.split(r"\d+", key[start:end])))
        pieces += [re.escape(key[position:start]), f"({any_numbers})"]
        position = end
    return "".join(pieces) + re.escape(key[position:])


def without_repeats(steps: Sequence[Step]) -> tuple[Step, ...]:
    """Leave out the answers that only repeat a command's last one, as a replay does anyway."""
    kept: list[Step | None] = list(steps)
    later: dict[str, int | None] = {}
    for index, step in reversed(list(enumerate(steps))):
        key = step.hook + key_of_step(step)
        if key not in later:
            later[key] = index
        elif (last := later[key]) is not None and kept[last] == step:
            kept[last], later[key] = None, index
        else:
            later[key] = None
    return tuple(filter(None, kept))


def merge_runs(old: Sequence[Run], new: Iterable[Run]) -> tuple[Run, ...]:
    """New runs come first, where a replay looks first. An old one goes when a new one has all of its commands."""
    runs: list[Run] = []
    fresh = [with_old_values(Run(run.platform, without_repeats(run.steps)), old) for run in new]
    for run in fresh:
        if run not in runs:
            runs.append(run)
    if all(run in old for run in runs):
        return tuple(old)
    return (*runs, *(run for run in old if not any(_covers(each, run) for each in runs)))


def _covers(new: Run, old: Run) -> bool:
    def keys(run: Run) -> set[str]:
        return {re.sub(r"\d{9,}", "", f"{step.hook}{key_of_step(step)}{step.env}") for step in run.steps}

    return new.platform == old.platform and keys(old) <= keys(new)
