"""Run the test files of a plugin."""

from collections.abc import Callable, Iterable
from contextlib import closing
from typing import TYPE_CHECKING

from ..model.text import StrPath
from ..plugin.folders import report_name
from ..system.parallel.workers import check_jobs
from ..system.transports import choose_transport
from ..system.web.http import Transport, offline
from .jobs import Job, run_files
from .results import Event, FileStarted, Listener, RunStarted, TestReport
from .suite import TestFile, open_suite

if TYPE_CHECKING:
    from ..plugin.coverage import Hits


def run_tests(
    path: StrPath,
    hosts: Iterable[str] | None = None,
    *,
    file: StrPath | None = None,
    keyword: str | None = None,
    online: bool = False,
    http: Transport | None = None,
    record: StrPath | None = None,
    replay: StrPath | None = None,
    timeout: float = 30.0,
    jobs: int | None = None,
    fail_fast: bool = False,
    trace: Callable[[str], object] | None = None,
    coverage: bool = False,
    junit: StrPath | None = None,
    lcov: StrPath | None = None,
    coverage_html: StrPath | None = None,
    listeners: Iterable[Listener] = (),
) -> TestReport:
    """Run a plugin's Lua tests and its snapshot on each of `hosts`. The options are those of `plugin test`.

    `http` serves the tests that have no handler of their own. `trace` is called with a line for each request and
    command, and each listener with every event. All of them are called on the caller's thread, in the order of the
    files, however many cores are at work.
    """
    check_jobs(jobs)
    listeners = list(listeners)
    if junit or lcov or coverage_html:
        # Imports are most of a small run, so what only an option needs is imported for it.
        from .report_files import report_files

        # This comes first, so that a suite that does not open leaves no earlier run's report.
        listeners += report_files(junit, lcov, coverage_html, record)

    def emit(event: Event) -> None:
        for listener in listeners:
            listener(event)

    with choose_transport(http, record=record, replay=replay) as transport:
        suite, files = open_suite(path, hosts, file, timeout)
        if keyword is not None:
            from .selection import select

            files = select(suite, files, keyword, transport)
        measured = None
        if coverage or lcov or coverage_html:
            from ..plugin.coverage import OwnFiles

            measured = OwnFiles(suite.directory)
        job = Job(suite, offline if transport is None and not online else transport, measured, trace)
        # A worker's trace could only be shown once its file has ended.
        return _run(job, files, 1 if trace else jobs, emit, fail_fast=fail_fast)


def _run(job: Job, files: list[TestFile], jobs: int | None, emit: Listener, *, fail_fast: bool) -> TestReport:
    directory = job.suite.directory
    emit(RunStarted(directory))
    results = []
    hits: list[Hits] = []
    with closing(run_files(job, files, jobs)) as outcomes:
        for test_file in files:
            emit(FileStarted(report_name(test_file.path, directory)))
            result, its_hits = next(outcomes)
            results.append(result)
            hits += its_hits
            emit(result)
            if fail_fast and not result.passed:
                break
    covered = job.measured.coverage(job.suite.host_names, hits) if job.measured else None
    report = TestReport(directory, tuple(results), covered)
    emit(report)
    return report
