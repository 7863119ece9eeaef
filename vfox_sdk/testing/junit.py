"""A run as JUnit XML: a suite for each file, and a test case for each named case on each host."""

from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from ..model.text import printable
from ..plugin.explanation import explanation_lines
from .results import FileResult, TestReport


class _Entry(NamedTuple):
    """One `testcase` element."""

    name: str
    seconds: float
    # The message, and then what explains it.
    failure: str | None


def _with_host(name: str, host: str | None) -> str:
    return f"{name} [{host}]" if host else name


def _entries(result: FileResult) -> list[_Entry]:
    """The file stands as a case of its own if it has no others, or failed outside them."""
    explained = {
        (failure.case, failure.host, failure.message): "\n".join(
            [failure.message, *explanation_lines(failure.activity, failure.cause.place)]
        )
        for failure in result.failures
    }
    entries = []
    for case in result.cases:
        failure = None if case.failure is None else explained.get((case.name, case.host, case.failure), case.failure)
        entries.append(_Entry(_with_host(case.name, case.host), case.seconds, failure))

    outside = [(host, text) for (case_name, host, _), text in explained.items() if case_name is None]
    seconds_outside = max(result.seconds - sum(case.seconds for case in result.cases), 0.0)
    entries += [_Entry(_with_host(result.path, host), seconds_outside / len(outside), text) for host, text in outside]
    return entries or [_Entry(result.path, result.seconds, None)]


def _totals(entries: list[_Entry], seconds: float) -> dict[str, str]:
    failures = sum(entry.failure is not None for entry in entries)
    return {"tests": str(len(entries)), "failures": str(failures), "errors": "0", "time": f"{seconds:.4f}"}


def junit_xml(report: TestReport) -> str:
    """The whole document."""
    suites = [(result, _entries(result)) for result in report]
    everything = [entry for _, entries in suites for entry in entries]
    root = Element("testsuites", _totals(everything, sum(result.seconds for result in report)))
    for result, entries in suites:
        path = printable(result.path)
        suite = SubElement(root, "testsuite", {"name": path, **_totals(entries, result.seconds)})
        for entry in entries:
            element = SubElement(
                suite, "testcase", name=printable(entry.name), classname=path, file=path, time=f"{entry.seconds:.4f}"
            )
            if entry.failure is not None:
                text = printable(entry.failure)
                SubElement(element, "failure", message=text.partition("\n")[0]).text = text
    indent(root)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{tostring(root, encoding="unicode")}\n'
