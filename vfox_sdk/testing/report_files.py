"""The reports that a run writes to files. A report replaces only an earlier one of its own kind."""

import os
import re
from collections.abc import Callable
from contextlib import suppress
from itertools import combinations
from typing import NamedTuple

from attrs import frozen

from ..model.errors import InputError, os_cause
from ..model.text import StrPath, to_bytes
from ..system.disk.files import is_inside
from ..system.disk.outputs import check_writable, replacing
from .coverage_reports import PAGE_OPENING, coverage_page, lcov_text
from .junit import junit_xml
from .results import Event, TestReport

_BYTES_TO_RECOGNISE = 4096


class _Kind(NamedTuple):
    name: str
    render: Callable[[TestReport], str]
    # How a file of this kind starts.
    opening: str


_JUNIT = _Kind("JUnit report", junit_xml, r"(<\?xml[^>]*>\s*)?<testsuites?[\s/>]")
_LCOV = _Kind("LCOV report", lcov_text, r"(TN:\w*\s+)?SF:.*\s+(VER|FN|FNL|FNF|BRDA|BRF|DA|LF):")
_PAGE = _Kind("coverage page", coverage_page, r"\s*".join(map(re.escape, PAGE_OPENING.split())))


@frozen
class ReportFile:
    """A listener that writes one report when the run ends."""

    path: str
    kind: _Kind

    def __call__(self, event: Event) -> None:
        if isinstance(event, TestReport):
            with replacing(self.path) as file:
                file.write(to_bytes(self.kind.render(event)))


def report_files(
    junit: StrPath | None, lcov: StrPath | None, coverage_html: StrPath | None, recording: StrPath | None
) -> list[ReportFile]:
    """The listeners for the reports that are asked for. A place that won't do is refused now, before the run,
    and so is that of the `recording` which the run will write.

    The earlier reports go at once, so that a run that is killed leaves no green one for CI to read.
    """
    page = coverage_html and os.path.join(coverage_html, "index.html")
    places = ((junit, _JUNIT), (lcov, _LCOV), (page, _PAGE))
    reports = [ReportFile(os.fspath(path), kind) for path, kind in places if path]
    if recording is not None:
        for report in reports:
            _check_apart("the recording", os.fspath(recording), report)
    for first, second in combinations(reports, 2):
        _check_apart(f"the {first.kind.name}", first.path, second)
    for report in reports:
        _check_kind(report)
    for report in reports:
        check_writable(report.path)
    for report in reports:
        if os.path.isfile(report.path) and os.path.getsize(report.path):
            with suppress(OSError):
                os.remove(os.path.realpath(report.path))
    return reports


def _check_apart(description: str, path: str, report: ReportFile) -> None:
    is_device = os.path.exists(path) and not os.path.isfile(path) and not os.path.isdir(path)
    # Many file systems know no letter case.
    one, other = (os.path.realpath(each).casefold() for each in (path, report.path))
    if not is_device and (is_inside(one, other) or is_inside(other, one)):
        raise InputError(f"cannot write both {description} to {path} and the {report.kind.name} to {report.path}")


def _check_kind(report: ReportFile) -> None:
    if not os.path.isfile(report.path):
        return
    try:
        with open(report.path, "rb") as file:
            start = file.read(_BYTES_TO_RECOGNISE)
    except OSError as error:
        raise InputError(f"cannot write {report.path}: {os_cause(error)}") from None
    # The openings are ASCII, so this leaves them whole in UTF-16 too, and drops a byte-order mark.
    text = start.replace(b"\0", b"").decode("ascii", "ignore").lstrip()
    is_empty = len(start) < _BYTES_TO_RECOGNISE and not start.strip()
    if not is_empty and not re.match(report.kind.opening, text):
        raise InputError(
            f"will not replace {report.path}, which is no {report.kind.name}; name another place, or delete it"
        )
