"""What a check finds."""

import json
import os
import shutil
import sys
from collections.abc import Iterator, Mapping
from typing import Any

from attrs import asdict, field, frozen

from ..model.text import printable
from ..plugin.coverage import Share
from ..system.console.github_actions import annotation, is_in_actions, without_commands
from .finding import Finding
from .printing import counted, finding_lines, grid_lines, wrapped


@frozen(repr=False)
class CheckReport:
    """Iterating gives the findings, errors first. Printing it gives the text of `plugin check`."""

    findings: tuple[Finding, ...]
    # For each version that was tried, and each platform: ok, fault, refused, unlisted or unknown.
    grid: Mapping[str, Mapping[str, str]]
    # The rules that could not run in full, each with the reason.
    skipped: Mapping[str, str]
    # The first request that failed, if the upstream is down.
    upstream_error: str | None = None
    strict: bool = False
    # Each reason for which something was not tried, although the caller had not turned it off.
    incomplete: tuple[str, ...] = ()
    # The requests of extra calls that the recording lacks. Those calls were left out.
    unrecorded: tuple[str, ...] = ()
    hosts: tuple[str, ...] = ()
    # Each hook that never reached its end for want of a real answer, and what it needs. Only offline may that pass.
    untried: Mapping[str, str] = field(factory=dict)
    # How many of the plugin's own lines ran, and how many it has.
    lines: Share = field(default=Share(0, 0))
    # The plugin's folder.
    directory: str = field(default="", eq=False)

    def __iter__(self) -> Iterator[Finding]:
        return iter(self.findings)

    def __str__(self) -> str:
        return self.text()

    def __repr__(self) -> str:
        found = "".join(f"\n  {each.severity}[{each.rule}] {each.location}: {printable(each.message)}" for each in self)
        return f"<CheckReport: {_summary(self)}{found}>"

    @property
    def passed(self) -> bool:
        """Whether all was tried, and no finding is an error. With `strict`, a warning counts as one."""
        return not self.incomplete and not any(self.strict or finding.severity == "error" for finding in self)

    def as_dict(self) -> dict[str, Any]:
        """The data that `plugin check --json` prints."""
        findings = [{**asdict(each), "platforms": list(each.platforms), "hosts": list(each.hosts)} for each in self]
        return {
            "passed": self.passed,
            "hosts": list(self.hosts),
            "incomplete": list(self.incomplete),
            "untried": dict(self.untried),
            "lines": {"run": self.lines.part, "total": self.lines.whole},
            "upstream_error": self.upstream_error,
            "unrecorded": list(self.unrecorded),
            "grid": {version: dict(cells) for version, cells in self.grid.items()},
            "skipped": dict(self.skipped),
            "findings": findings,
        }

    def text(self, width: int | None = None, *, colour: bool = False) -> str:
        """The grid, the findings, what was not tried, and the counts. With `width`, prose is wrapped to it."""
        width = width or sys.maxsize
        findings = (finding_lines(each, width, colour=colour, names_hosts=len(self.hosts) > 1) for each in self)
        ending = [line for note in _notes(self) for line in wrapped(note, width, "", "  ")]
        blocks = [grid_lines(self.grid, width), *findings, [*ending, _summary(self)]]
        return "\n\n".join("\n".join(block) for block in blocks if block)

    def show(self, *, as_json: bool = False) -> None:
        """Print it as `plugin check` does: to fit a terminal, and in GitHub Actions with annotations on stderr."""
        if as_json:
            text = json.dumps(self.as_dict(), indent=2)
        elif sys.stdout and sys.stdout.isatty():
            text = self.text(shutil.get_terminal_size().columns, colour=not os.environ.get("NO_COLOR"))
        else:
            text = self.text()
        print(without_commands(text) if is_in_actions() and not as_json else text, flush=True)
        for line in _annotations(self) if is_in_actions() else ():
            print(line, file=sys.stderr, flush=True)


def _annotations(report: CheckReport) -> Iterator[str]:
    for each in report:
        message = f"{each.message}\n{each.why}\nFix: {each.fix}"
        yield annotation(each.severity, each.rule, message, directory=report.directory, file=each.file, line=each.line)
    for reason in report.incomplete:
        yield annotation("error", "not tried", reason, directory=report.directory, file="", line=None)


def _summary(report: CheckReport) -> str:
    """Such as "1 error, 2 warnings"."""
    counts = (counted(sum(each.severity == severity for each in report), severity) for severity in ("error", "warning"))
    return ", ".join(counts) + ("; failed, since not everything was tried" if report.incomplete else "")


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
            f"The recording lacks {counted(len(report.unrecorded), 'request')} of extra calls, such as "
            f"{report.unrecorded[0]}. Add to it with --record to try those too."
        )
    share = f"{int(report.lines.percent)}% of the plugin's lines ({report.lines.part} of {report.lines.whole})"
    return [*notes, f"Checked on {' and '.join(report.hosts)}; {share} ran."]
