"""Run the test files of a plugin."""

import os
from collections.abc import Generator, Iterable
from contextlib import closing
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from ..hosts import find_host
from ..model.errors import InputError
from ..model.text import StrPath
from ..plugin.folders import plugin_directory, relative_name
from ..plugin.vms import start_vm
from ..system.deadline import check_timeout
from ..system.http import Transport, offline
from ..system.system import System, write_to_stderr
from .discovery import select_test_files
from .execution import run_file
from .reporters import FileReporter
from .results import Event, FileResult, FileStarted, Listener, RunStarted, TestReport

if TYPE_CHECKING:
    from .coverage import Hits, OwnFiles


class _Outcome(NamedTuple):
    result: FileResult
    hits: "Hits"
    printed: bytes = b""


class _Job(NamedTuple):
    directory: str
    host_name: str
    http: Transport | None
    timeout: float
    measured: "OwnFiles | None"

    def run(self, path: str, *, capture: bool = False) -> _Outcome:
        host, printed = find_host(self.host_name), bytearray()
        compiler = partial(self.measured.compile_with_probes, host) if self.measured else None
        system = System(http=self.http, env={}, output=printed.extend if capture else write_to_stderr)
        with (
            closing(system),
            closing(start_vm(host, system, compiler)) as vm,
        ):
            result = run_file(host, vm, self.directory, path, self.timeout)
            return _Outcome(result, vm.counters() if self.measured and not vm.is_abandoned else {}, bytes(printed))

    def run_all(self, paths: list[str], jobs: int) -> Generator[_Outcome]:
        if jobs == 1:
            yield from map(self.run, paths)
            return
        from .workers import Lost, run_in_workers

        with closing(run_in_workers(partial(self.run, capture=True), paths, jobs, lambda _: self.timeout)) as outcomes:
            for path, outcome in zip(paths, outcomes, strict=True):
                if isinstance(outcome, Lost):
                    outcome = _Outcome(FileResult(relative_name(path, self.directory), outcome.reason), {})
                yield outcome


def run_tests(
    path: StrPath,
    *,
    file: StrPath | None = None,
    keyword: str | None = None,
    online: bool = False,
    http: Transport | None = None,
    timeout: float = 30.0,
    jobs: int = 1,
    fail_fast: bool = False,
    coverage: bool = False,
    junit: StrPath | None = None,
    lcov: StrPath | None = None,
    coverage_html: StrPath | None = None,
    listeners: Iterable[Listener] = (),
) -> TestReport:
    """Run a plugin's Lua tests, each file in a fresh VM. The options are those of `plugin test`.

    `http` serves the tests that have no handler of their own. Each listener is called with every event.
    """
    check_timeout(timeout)
    if jobs < 1:
        raise InputError(f"the number of jobs must be positive, not {jobs}")
    directory = plugin_directory(path)
    paths = select_test_files(directory, file, keyword)
    listeners = [*listeners, *_file_reporters(junit, lcov, coverage_html)]
    measured = None
    if coverage or lcov or coverage_html:
        from .coverage import OwnFiles

        measured = OwnFiles(directory)

    def emit(event: Event) -> None:
        for listener in listeners:
            listener(event)

    emit(RunStarted(directory))
    job, finished = _Job(directory, "vfox", offline if http is None and not online else http, timeout, measured), []
    with closing(job.run_all(paths, jobs)) as outcomes:
        for test_file in paths:
            emit(FileStarted(relative_name(test_file, directory)))
            result, hits, printed = next(outcomes)
            if printed:
                write_to_stderr(printed)
            finished.append((result, hits))
            emit(result)
            if fail_fast and not result.passed:
                break
    results, all_hits = zip(*finished, strict=True)
    emit(report := TestReport(directory, results, measured.coverage(find_host("vfox"), all_hits) if measured else None))
    return report


def _file_reporters(junit: StrPath | None, lcov: StrPath | None, coverage_html: StrPath | None) -> list[Listener]:
    if not (junit or lcov or coverage_html):
        return []
    from .coverage_reports import coverage_page, lcov_text
    from .junit import junit_xml

    wanted = (
        (junit, junit_xml),
        (lcov, lcov_text),
        (coverage_html and os.path.join(coverage_html, "index.html"), coverage_page),
    )
    return [FileReporter(path, render) for path, render in wanted if path]
