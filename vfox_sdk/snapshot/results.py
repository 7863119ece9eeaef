"""What taking a snapshot gives."""

from typing import Literal, NamedTuple

from attrs import frozen

from ..model.text import printable
from .cases import CASES_FILE

_MOST_DIFF_LINES = 200


class Change(NamedTuple):
    """A file that differs from the last snapshot. `path` is relative to the plugin."""

    path: str
    kind: Literal["created", "changed", "removed"]
    # A unified diff, if it is the file of cases, and has changed.
    diff: str = ""


@frozen(kw_only=True)
class Snapshot:
    """The cases that were written, which have passed on each of `hosts`. All of its text is masked."""

    directory: str
    hosts: tuple[str, ...]
    # Every file of the snapshot, relative to the plugin.
    files: tuple[str, ...]
    changes: tuple[Change, ...]
    # The number of cases, and of the calls that they make on all hosts and platforms.
    cases: int
    calls: int
    # One line for each place at which the plugin crashed. No case expects a crash.
    crashes: tuple[str, ...]
    # Each hook that never reached its end, and each case that was left out, with the reason.
    notes: tuple[str, ...]

    def __str__(self) -> str:
        """The text of `plugin snapshot`: what changed, what was left out, and the verdict."""
        lines = []
        for change in self.changes:
            diff = change.diff.splitlines()
            lines += diff[:_MOST_DIFF_LINES]
            if len(diff) > _MOST_DIFF_LINES:
                lines.append(f"... and {len(diff) - _MOST_DIFF_LINES} more lines of this diff")
        lines += [f"{change.kind} {change.path}" for change in self.changes]
        lines += [f"note: {note}" for note in self.notes]
        lines += [f"crash: {crash}" for crash in self.crashes]
        if self.crashes:
            lines.append("No case expects a crash. Run `vfox-sdk plugin check` to see how to fix it.")
        counts = f"{_count(self.cases, 'case')}, {_count(self.calls, 'call')}"
        verdict = f"{CASES_FILE} passes on {' and '.join(self.hosts)}: {counts}."
        lines.append(verdict if self.changes else f"{verdict} Nothing changed.")
        return printable("\n".join(lines))


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"
