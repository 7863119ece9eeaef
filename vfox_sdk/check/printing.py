"""A check's report as text and as JSON."""

import json
import textwrap

from attrs import asdict

from ..model.text import printable
from .report import CheckReport, Finding
from .rules import RULES


def _grid(report: CheckReport) -> list[str]:
    platforms = list(next(iter(report.grid.values()), ()))
    rows = [["Version", *platforms], *([version[:40], *cells.values()] for version, cells in report.grid.items())]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return (
        ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows] if report.grid else ["No version was tried."]
    )


def _finding(finding: Finding) -> list[str]:
    rule = RULES[finding.rule]
    details = {"On": finding.platform, "Why": rule.why, "Fix": rule.fix, "Reproduce": finding.reproduction}
    head = " ".join(
        filter(None, [f"{finding.severity}[{rule.id}]", finding.location, finding.hook and f"in {finding.hook}"])
    )
    lines = [
        f"{label}: {text}" if "\n" not in text else f"{label}:\n{textwrap.indent(text, '  ')}"
        for label, text in details.items()
        if text
    ]
    return ["", head, textwrap.indent("\n".join([finding.message, *lines]), "  ")]


def report_text(report: CheckReport) -> str:
    lines = [*_grid(report), *(line for finding in report for line in _finding(finding)), ""]
    if report.upstream_error:
        lines.append(f"The upstream is down, which is no fault of the plugin: {report.upstream_error}")
    for reason in dict.fromkeys(report.skipped.values()):
        lines.append(
            f"Skipped, since {reason}: {', '.join(rule for rule, why in report.skipped.items() if why == reason)}"
        )
    counts = {severity: sum(finding.severity == severity for finding in report) for severity in ("error", "warning")}
    lines.append(", ".join(f"{count} {severity}{'s' * (count != 1)}" for severity, count in counts.items()))
    return printable("\n".join(lines))


def report_json(report: CheckReport) -> str:
    findings = [
        {**asdict(finding), "why": RULES[finding.rule].why, "fix": RULES[finding.rule].fix} for finding in report
    ]
    summary = {
        "passed": report.passed,
        "upstream_error": report.upstream_error,
        "grid": report.grid,
        "skipped": report.skipped,
    }
    return json.dumps({**summary, "findings": findings}, indent=2)
