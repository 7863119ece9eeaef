"""Run the test files of a suite on every core, with the results of a run in order."""

from collections.abc import Callable, Generator, Sequence
from contextlib import ExitStack, closing
from functools import partial
from itertools import islice
from operator import attrgetter
from typing import TYPE_CHECKING, NamedTuple

from ..hosts import find_host
from ..lua.supervisor import OnCallersThread
from ..model import limits
from ..model.platform import native_platform
from ..system.cassettes import connect, from_the_start, is_repeatable
from ..system.disk.folders import temporary_folder
from ..system.parallel.workers import map_in_order
from ..system.system import System, write_to_stderr
from ..system.web.http import Transport
from .effects import EffectListener, WatchedFiles, refuse_effect, refuse_request, watched_transport
from .execution import FileRun
from .results import FileResult
from .suite import Suite, TestFile

if TYPE_CHECKING:
    from ..plugin.coverage import Hits, OwnFiles

# A file that prints more than this runs in its turn, where nothing has to be kept.
_MOST_OUTPUT_KEPT = limits.MIB


class _Task(NamedTuple):
    file: TestFile
    host_name: str
    # Where a snapshot makes its folders.
    scratch: str | None


class FileOutcome(NamedTuple):
    """One file's result, with its coverage."""

    result: FileResult
    hits: "Sequence[Hits]"
    timed_out: bool
    # What it printed in a worker, which is still to be shown.
    printed: bytes = b""


class Job(NamedTuple):
    """How to run a file of the suite on a host. `http` is None for the real network."""

    suite: Suite
    http: Transport | None
    measured: "OwnFiles | None"
    trace: Callable[[str], object] | None

    def run_in_turn(self, task: _Task) -> FileOutcome:
        """Run a file after all that come before it, with nothing held back."""
        return self._run(task, write_to_stderr, on_effect=lambda: None)

    def run_ahead(self, task: _Task) -> FileOutcome:
        """Run a file before its turn. This raises where another file could notice."""
        printed = bytearray()

        def keep(data: bytes) -> None:
            printed.extend(data)
            if len(printed) > _MOST_OUTPUT_KEPT:
                refuse_effect()

        return self._run(task, keep, refuse_effect)._replace(printed=bytes(printed))

    def _run(self, task: _Task, output: Callable[[bytes], None], on_effect: EffectListener) -> FileOutcome:
        file, host, suite = task.file, find_host(task.host_name), self.suite
        names_host = len(suite.host_names) > 1
        with_probes = self.measured.compile_with_probes if self.measured else None
        if file.snapshot:
            with file.snapshot.start(host.name, suite.timeout, with_probes, inside=task.scratch) as snapshot:
                snapshot.execute(file.snapshot.runs(host.name, file.selects))
                return FileOutcome(snapshot.result(names_host=names_host), snapshot.hits, snapshot.timed_out)
        compiler = partial(with_probes, host) if with_probes else None
        with FileRun(host, self._system(output, on_effect), suite.directory, compiler, file.selector) as lua:
            lua.execute(file.path, suite.timeout)
            return FileOutcome(lua.result(names_host=names_host), [lua.counters()] if compiler else [], lua.timed_out)

    def _system(self, output: Callable[[bytes], None], on_effect: EffectListener) -> System:
        trace = OnCallersThread(self.trace) if self.trace else None
        http = self.http and from_the_start(self.http)
        system = System(http=http, env={}, files=WatchedFiles(on_effect), output=output, trace=trace)
        connect(http, system, {"plugin": self.suite.directory}, native_platform())
        if self.http is None:
            system.http = watched_transport(system.http, on_effect)
        elif not is_repeatable(self.http):
            system.http = watched_transport(OnCallersThread(system.http), on_effect)
        return system


def _merged(results: list[FileResult], host_names: tuple[str, ...]) -> FileResult:
    """One result for a file's runs on all hosts."""
    if len(results) == 1:
        return results[0]
    hosts_by_error: dict[str, list[str]] = {}
    for host_name, result in zip(host_names, results, strict=True):
        if result.error is not None:
            hosts_by_error.setdefault(result.error, []).append(host_name)
    errors = [f"on {' and '.join(names)}: {error}" for error, names in hosts_by_error.items()]
    return FileResult(
        path=results[0].path,
        error="\n".join(errors) or None,
        seconds=sum(result.seconds for result in results),
        cases=tuple(case for result in results for case in result.cases),
        failures=tuple(failure for result in results for failure in result.failures),
    )


def run_files(job: Job, files: list[TestFile], jobs: int | None) -> Generator[tuple[FileResult, list["Hits"]]]:
    """The result of each file on all hosts, in order, and its coverage. Closing the generator ends every worker."""
    for_workers = job if job.http and is_repeatable(job.http) else job._replace(http=refuse_request)
    host_names = job.suite.host_names
    with ExitStack() as stack:
        scratch = stack.enter_context(temporary_folder()) if any(file.snapshot for file in files) else None
        tasks = [_Task(file, host_name, scratch) for file in files for host_name in host_names]
        outcomes = map_in_order(job.run_in_turn, tasks, jobs, for_workers.run_ahead, timed_out=attrgetter("timed_out"))
        stack.enter_context(closing(outcomes))
        for _ in files:
            results: list[FileResult] = []
            hits: list[Hits] = []
            for outcome in islice(outcomes, len(host_names)):
                if outcome.printed:
                    write_to_stderr(outcome.printed)
                results.append(outcome.result)
                hits.extend(outcome.hits)
            yield _merged(results, host_names), hits
