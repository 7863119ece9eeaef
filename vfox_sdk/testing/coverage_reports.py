"""Coverage as LCOV and as a page."""

import os
import re
from html import escape

from ..model.secrets import redact
from ..model.text import printable, to_text
from ..plugin.coverage import Coverage, FileCoverage
from .results import TestReport

# A file that starts like this is ours to replace.
PAGE_OPENING = """<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<title>Coverage</title>
<style>
:root { color-scheme: light dark;"""
_REST_OF_HEAD = """ font: 15px system-ui, sans-serif }
body { margin: 2em auto; max-width: 72em; padding: 0 1em }
table { border-collapse: collapse }
th, td { padding: .2em 1em .2em 0; text-align: left }
.summary :is(th, td):is(:nth-child(2), :nth-child(3)) { text-align: right; padding-left: 1em; white-space: nowrap }
.legend span { padding: .2em .6em }
.source { width: 100%; font: 13px ui-monospace, monospace }
.source td { padding: 0 .6em; white-space: pre-wrap; vertical-align: top }
.source td:not(:last-child) { color: gray; text-align: right; width: 1%; white-space: nowrap; user-select: none }
.hit { background: #2da44e22 } .partial { background: #d4a72c44 } .missed { background: #cf222e33 }
</style>"""
_LEGEND = (
    '<p class="legend"><span class="hit">ran</span> <span class="partial">its condition went only one way</span> '
    '<span class="missed">never ran</span> The second number of a line is how often it ran.</p>'
)


def _measured(report: TestReport) -> Coverage:
    return report.coverage or Coverage(())


def lcov_text(report: TestReport) -> str:
    """The run's coverage in LCOV's format, with absolute paths."""
    records = []
    for file in _measured(report).files:
        own = Coverage((file,))
        records += ["TN:", "SF:" + os.path.join(report.directory, *file.path.split("/")).replace("\n", " ")]
        for branch in file.branches:
            taken = branch.hits if file.lines[branch.line] else "-"
            records.append(f"BRDA:{branch.line},{branch.condition},{int(not branch.when_true)},{taken}")
        records += [f"BRF:{own.branches.whole}", f"BRH:{own.branches.part}"]
        records += [f"DA:{line},{hits}" for line, hits in file.lines.items()]
        records += [f"LF:{own.lines.whole}", f"LH:{own.lines.part}", "end_of_record"]
    return "\n".join(records) + "\n"


def _listing(file: FileCoverage) -> str:
    untaken = {branch.line: f"never {str(branch.when_true).lower()}" for branch in file.branches if not branch.hits}
    rows = []
    for number, text in enumerate(re.split(r"\r\n?|\n\r?", to_text(file.source).rstrip()), 1):
        hits = file.lines.get(number)
        if hits is None:
            state, note = "", ""
        elif hits and number in untaken:
            state, note = "partial", f"{untaken[number]}, {hits}"
        else:
            state, note = "hit" if hits else "missed", str(hits)
        rows.append(
            f'<tr class="{state}"><td>{number}</td><td>{note}</td><td>{escape(printable(redact(text)))}</td></tr>'
        )
    return "\n".join(rows)


def coverage_page(report: TestReport) -> str:
    """One page with the table, and each file's source."""
    coverage = _measured(report)

    def row(cells: list[str], tag: str) -> str:
        return "<tr>" + "".join(f"<{tag}>{cell}</{tag}>" for cell in cells) + "</tr>"

    head, *files, total = ([escape(cell) for cell in cells] for cells in coverage.rows())
    summary = [row([f'<a href="#file{i}">{name}</a>', *others], "td") for i, (name, *others) in enumerate(files)]
    listings = (
        f'<h2 id="file{i}">{files[i][0]}</h2>\n<table class="source">\n{_listing(file)}\n</table>'
        for i, file in enumerate(coverage.files)
    )
    return "\n".join(
        [
            PAGE_OPENING + _REST_OF_HEAD,
            "<h1>Coverage</h1>",
            '<table class="summary">',
            row(head, "th"),
            *summary,
            row(total, "th"),
            "</table>",
            _LEGEND,
            *listings,
            "</html>\n",
        ]
    )
