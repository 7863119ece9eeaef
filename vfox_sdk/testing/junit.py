"""A run as JUnit XML: a suite for each file, and a test case for each named case."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from ..model.text import printable
from .results import CaseResult, FileResult, TestReport


def _cases(result: FileResult) -> list[CaseResult]:
    """The file stands as a case of its own if it has no others, or failed outside them."""
    explained = any(case.failure and case.failure in (result.error or "") for case in result.cases)
    if result.cases and (result.passed or explained):
        return list(result.cases)
    return [
        *result.cases,
        CaseResult(result.path, result.error, result.seconds - sum(case.seconds for case in result.cases)),
    ]


def _totals(cases: list[CaseResult], seconds: float) -> dict[str, str]:
    failures = sum(case.failure is not None for case in cases)
    return {"tests": str(len(cases)), "failures": str(failures), "errors": "0", "time": f"{seconds:.4f}"}


def junit_xml(report: TestReport) -> str:
    everything = [case for result in report for case in _cases(result)]
    root = Element("testsuites", _totals(everything, sum(result.seconds for result in report)))
    for result in report:
        path, cases = printable(result.path), _cases(result)
        suite = SubElement(root, "testsuite", {"name": path, **_totals(cases, result.seconds)})
        for case in cases:
            element = SubElement(
                suite, "testcase", name=printable(case.name), classname=path, file=path, time=f"{case.seconds:.4f}"
            )
            if case.failure is not None:
                text = printable(case.failure)
                SubElement(element, "failure", message=text.partition("\n")[0]).text = text
    indent(root)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{tostring(root, encoding="unicode")}\n'
