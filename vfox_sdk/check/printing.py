"""A check's report as text."""

import textwrap
from collections.abc import Callable

from ..model.platform import COMMON_PLATFORMS
from ..model.text import printable
from .report import CheckReport, Finding

_LONGEST_VERSION = 40
_NO_LIMIT = 1_000_000

# Takes a severity and some text, and gives the text in that severity's colour.
Paint = Callable[[str, str], str]


def report_text(report: CheckReport, width: int | None = None, paint: Paint = lambda _, text: text) -> str:
    """The grid, the findings, what was not tried, and the counts. With `width`, prose is wrapped to it."""
    width = width or _NO_LIMIT
    blocks = [_grid(report, width), *(_finding(report, finding, width, paint) for finding in report)]
    ending = [line for note in _notes(report) for line in _wrapped(note, width, "", "  ")]
    blocks.append([*ending, summary(report)])
    return "\n\n".join("\n".join(block) for block in blocks if block)


def summary(report: CheckReport) -> str:
    """Such as "1 error, 2 warnings"."""
    counts = (_count(sum(each.severity == severity for each in report), severity) for severity in ("error", "warning"))
    return ", ".join(counts) + ("; failed, since not everything was tried" if report.incomplete else "")


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"


def _wrapped(text: str, width: int, first_indent: str, indent: str) -> list[str]:
    return textwrap.wrap(
        printable(text),
        width,
        initial_indent=first_indent,
        subsequent_indent=indent,
        break_long_words=False,
        break_on_hyphens=False,
    )


def _grid(report: CheckReport, width: int) -> list[str]:
    platforms = list(next(iter(report.grid.values()), ()))
    rows = [[printable(version)[:_LONGEST_VERSION], *cells.values()] for version, cells in report.grid.items()]
    lines = _table([["Version", *platforms], *rows])
    if len(lines[0]) > width:
        systems, _, architectures = zip(*(platform.partition("/") for platform in platforms), strict=True)
        lines = _table([["", *systems], ["Version", *architectures], *rows])
    return lines if rows else []


def _table(rows: list[list[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]


def _finding(report: CheckReport, finding: Finding, width: int, paint: Paint) -> list[str]:
    head = f"{paint(finding.severity, f'{finding.severity}[{finding.rule}]')} {printable(finding.location)}"
    lines = [f"{head} in {finding.hook}" if finding.hook else head, *_wrapped(finding.message, width, "  ", "  ")]
    hosts = " and ".join(finding.hosts) if len(report.hosts) > 1 else ""
    platforms = "all six platforms" if finding.platforms == tuple(map(str, COMMON_PLATFORMS)) else finding.platform
    details = {"On": "; ".join(filter(None, [hosts, platforms])), "Why": finding.why, "Fix": finding.fix}
    for label, text in details.items():
        lines += _wrapped(f"{label}: {text}", width, "  ", "    ") if text else []
    # It is meant to be copied, so it is never wrapped.
    steps = [printable(line) for line in (finding.reproduction or "").split("\n") if line]
    if len(steps) == 1:
        lines.append(f"  Reproduce: {steps[0]}")
    elif steps:
        lines += ["  Reproduce:", *(f"    {step}" for step in steps)]
    return lines


def _notes(report: CheckReport) -> list[str]:
    notes = []
    if report.upstream_error:
        notes.append(f"The upstream is down, which is no fault of the plugin: {report.upstream_error}")
    for reason in dict.fromkeys([*report.skipped.values(), *report.incomplete]):
        rules = ", ".join(rule for rule, why in report.skipped.items() if why == reason)
        if reason in report.untried.values():
            notes.append(f"Not tried: {reason}.")
        else:
            notes.append(f"Skipped, since {reason}: {rules}" if rules else f"Not everything was tried, since {reason}.")
    if not report.incomplete:
        notes += (f"Not tried: {need}." for need in report.untried.values())
    if not report.incomplete and any("unknown" in cells.values() for cells in report.grid.values()):
        notes.append("Where the grid says unknown, a hook was stopped for want of a real download or command.")
    if report.unrecorded:
        notes.append(
            f"The recording lacks {_count(len(report.unrecorded), 'request')} of extra calls, such as "
            f"{report.unrecorded[0]}. Add to it with --record to try those too."
        )
    share = f"{int(report.lines.percent)}% of the plugin's lines ({report.lines.part} of {report.lines.whole})"
    return [*notes, f"Checked on {' and '.join(report.hosts)}; {share} ran."]
