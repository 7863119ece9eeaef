"""Run the test files of a suite on every core, with the results of a run in order."""

from collections.abc import Callable, Generator, Sequence
from functools import partial
from operator import attrgetter
from typing import NamedTuple

from ..hosts import find_host
from ..lua.supervisor import OnCallersThread
from ..model import limits
from ..model.platform import native_platform
from ..plugin.coverage import Hits, OwnFiles
from ..system.cassettes import connect, from_the_start, is_repeatable
from ..system.http import Transport
from ..system.system import System, write_to_stderr
from ..system.workers import map_in_order
from .effects import EffectListener, WatchedFiles, refuse_effect, refuse_request, watched_transport
from .execution import FileRun
from .results import FileResult
from .suite import Suite, TestFile

# A file that prints more than this runs in its turn, where nothing has to be kept.
_MOST_OUTPUT_KEPT = limits.MIB


class FileOutcome(NamedTuple):
    """One file's result, with its coverage on each host."""

    result: FileResult
    hits: Sequence[Hits]
    timed_out: bool
    # What it printed in a worker, which is still to be shown.
    printed: bytes = b""


class Job(NamedTuple):
    """How to run a file of the suite. `http` is None for the real network."""

    suite: Suite
    http: Transport | None
    measured: OwnFiles | None
    trace: Callable[[str], object] | None

    def run_in_turn(self, file: TestFile) -> FileOutcome:
        """Run a file after all that come before it, with nothing held back."""
        return self._run(file, write_to_stderr, on_effect=lambda: None)

    def run_ahead(self, file: TestFile) -> FileOutcome:
        """Run a file before its turn. This raises where another file could notice."""
        printed = bytearray()

        def keep(data: bytes) -> None:
            printed.extend(data)
            if len(printed) > _MOST_OUTPUT_KEPT:
                refuse_effect()

        return self._run(file, keep, refuse_effect)._replace(printed=bytes(printed))

    def _run(self, file: TestFile, output: Callable[[bytes], None], on_effect: EffectListener) -> FileOutcome:
        results, hits, timed_out = [], [], False
        for host in map(find_host, self.suite.host_names):
            compiler = partial(self.measured.compile_with_probes, host) if self.measured else None
            with FileRun(host, self._system(output, on_effect), self.suite.directory, compiler, file.selector) as run:
                run.execute(file.path, self.suite.timeout)
                results.append(run.result(names_host=len(self.suite.host_names) > 1))
                timed_out |= run.timed_out
                if self.measured:
                    hits.append(run.counters())
        return FileOutcome(_merged(results, self.suite.host_names), hits, timed_out)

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


def run_files(job: Job, files: list[TestFile], jobs: int | None) -> Generator[FileOutcome]:
    """The outcome of each file, in order. Closing the generator ends every worker."""
    for_workers = job if job.http and is_repeatable(job.http) else job._replace(http=refuse_request)
    return map_in_order(job.run_in_turn, files, jobs, for_workers.run_ahead, timed_out=attrgetter("timed_out"))
