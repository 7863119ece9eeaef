"""Tell the failures of a run, each cause once."""

from collections.abc import Callable, Iterable, Iterator

from ..model.source_folders import CASES_FILE
from ..model.text import printable
from ..plugin.explanation import Cause, Place, explanation_lines, split_traceback
from .results import Failure, FileResult

_WIDTH = 80
_SNAPSHOT_ADVICE = "If the change is intended, run `vfox-sdk plugin snapshot`."


def group_by_cause(failures: Iterable[Failure]) -> list[list[Failure]]:
    """The failures that share an error, in the order in which each error first came."""
    groups: dict[Cause, list[Failure]] = {}
    for failure in failures:
        groups.setdefault(failure.cause, []).append(failure)
    return list(groups.values())


def host_prefix(group: list[Failure]) -> str:
    """Words such as `on mise: `, or nothing if the run has one host."""
    hosts = dict.fromkeys(failure.host for failure in group if failure.host)
    return f"on {' and '.join(hosts)}: " if hosts else ""


class FailureTeller:
    """Remembers what it has explained, so that a later file with the same cause gets only its message, and its last
    request or command if that is new.

    `highlight` marks a cause's words and source, and `clean` makes a message fit to show.
    """

    def __init__(self, highlight: Callable[[str], str] = str, clean: Callable[[str], str] = str) -> None:
        self._highlight, self._clean = highlight, clean
        self._told: set[Cause] = set()
        self._shown: set[Place | None] = set()
        self._activity_shown: set[str] = set()

    def tell(self, result: FileResult, between_causes: str = "\n") -> str:
        """A file's error as vfox's runner would print it, less what it repeats, and with each cause explained."""
        causes = ["\n".join(self._lines(group)) for group in group_by_cause(result.failures)]
        return between_causes.join([*causes, _SNAPSHOT_ADVICE] if result.path == CASES_FILE else causes)

    def _lines(self, group: list[Failure]) -> Iterator[str]:
        first = group[0]
        message, frames = split_traceback(first.message)
        is_new = first.cause not in self._told
        if not is_new:
            message = message.partition("\n")[0]
        message = self._clean(message if first.case is None else f"{first.case}: {message}")
        # The words that matter come last on a line that may be long.
        if heart := self._clean(first.cause.words.partition("\n")[0]):
            before, found, after = message.rpartition(heart)
            message = before + self._highlight(found) + after
        yield host_prefix(group) + message
        yield from _other_cases(group)
        if is_new:
            place = first.cause.place
            is_new_place = place is None or place not in self._shown
            # A lone frame is the failing line itself.
            frames = frames if is_new_place and len(frames) > 1 else []
            yield from explanation_lines(first.activity, place if is_new_place else None, frames, self._highlight)
            self._told.add(first.cause)
            self._shown.add(place)
        elif not self._activity_shown.issuperset(first.activity[-1:]):
            yield from explanation_lines(first.activity[-1:], None)
        self._activity_shown.update(first.activity if is_new else first.activity[-1:])


def _other_cases(group: list[Failure]) -> Iterator[str]:
    """The names of a group's other cases, as many to a line as fit."""
    names = [printable(name) for name in dict.fromkeys(failure.case for failure in group) if name is not None]
    names = names if group[0].case is None else names[1:]
    if not names:
        return
    line = f"  the same error in {len(names)} more {'case' if len(names) == 1 else 'cases'}:"
    for name in [*(f"{name};" for name in names[:-1]), names[-1]]:
        if len(line) + 1 + len(name) > _WIDTH:
            yield line
            line = "   "
        line += " " + name
    yield line
