"""The parts of a check's report as lines of text."""

import textwrap
from collections.abc import Mapping

from ..model.platform import COMMON_PLATFORMS
from ..model.text import printable
from .finding import Finding

_LONGEST_VERSION = 40
_COLOURS = {"error": 31, "warning": 33}


def counted(number: int, noun: str) -> str:
    """Such as "2 errors"."""
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"


def wrapped(text: str, width: int, first_indent: str, indent: str) -> list[str]:
    """Prose in lines, with no word broken."""
    return textwrap.wrap(
        printable(text),
        width,
        initial_indent=first_indent,
        subsequent_indent=indent,
        break_long_words=False,
        break_on_hyphens=False,
    )


def grid_lines(grid: Mapping[str, Mapping[str, str]], width: int) -> list[str]:
    """A row for each version. Where the heads are too wide, each takes two lines."""
    platforms = list(next(iter(grid.values()), ()))
    rows = [[printable(version)[:_LONGEST_VERSION], *cells.values()] for version, cells in grid.items()]
    lines = _table([["Version", *platforms], *rows])
    if len(lines[0]) > width:
        systems, _, architectures = zip(*(platform.partition("/") for platform in platforms), strict=True)
        lines = _table([["", *systems], ["Version", *architectures], *rows])
    return lines if rows else []


def _table(rows: list[list[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]


def finding_lines(finding: Finding, width: int, *, colour: bool, names_hosts: bool) -> list[str]:
    """Where it is, what it is, and what to do about it."""
    label = f"{finding.severity}[{finding.rule}]"
    label = f"\x1b[1;{_COLOURS[finding.severity]}m{label}\x1b[0m" if colour else label
    head = f"{label} {printable(finding.location)}"
    lines = [f"{head} in {finding.hook}" if finding.hook else head, *wrapped(finding.message, width, "  ", "  ")]
    hosts = " and ".join(finding.hosts) if names_hosts else ""
    platforms = "all six platforms" if finding.platforms == tuple(map(str, COMMON_PLATFORMS)) else finding.platform
    details = {"On": "; ".join(filter(None, [hosts, platforms])), "Why": finding.why, "Fix": finding.fix}
    for name, text in details.items():
        lines += wrapped(f"{name}: {text}", width, "  ", "    ") if text else []
    # It is meant to be copied, so it is never wrapped.
    steps = [printable(line) for line in (finding.reproduction or "").split("\n") if line]
    if len(steps) == 1:
        lines.append(f"  Reproduce: {steps[0]}")
    elif steps:
        lines += ["  Reproduce:", *(f"    {step}" for step in steps)]
    return lines
