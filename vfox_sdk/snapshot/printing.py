"""A snapshot as a person reads it."""

from ..model.text import printable
from .folder import SUPPORT_FOLDER, TEST_FILE
from .results import Snapshot

_MOST_DIFF_LINES = 200


def report_text(snapshot: Snapshot) -> str:
    """What changed, what was left out, and the verdict."""
    lines = []
    for change in snapshot.changes:
        diff = change.diff.splitlines()
        lines += diff[:_MOST_DIFF_LINES]
        if len(diff) > _MOST_DIFF_LINES:
            lines.append(f"... and {len(diff) - _MOST_DIFF_LINES} more lines of this diff")
    for change in snapshot.changes:
        is_support = change.path.startswith(SUPPORT_FOLDER) and change.kind != "removed"
        line = f"{change.kind} {SUPPORT_FOLDER + '/' if is_support else change.path}"
        if not (is_support and line in lines):
            lines.append(line)

    lines += [f"note: {note}" for note in snapshot.notes]
    lines += [f"crash: {crash}" for crash in snapshot.crashes]
    if snapshot.crashes:
        lines.append("No case expects a crash. Run `vfox-sdk plugin check` to see how to fix it.")
    counts = f"{_count(snapshot.cases, 'case')}, {_count(snapshot.calls, 'call')}"
    verdict = f"{TEST_FILE} passes on {' and '.join(snapshot.hosts)}: {counts}."
    lines.append(verdict if snapshot.changes else f"{verdict} Nothing changed.")
    return printable("\n".join(lines))


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"
