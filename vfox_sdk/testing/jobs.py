"""Run the test files of a suite on every core, with the results of a run in order."""

from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from ..hosts import find_host
from ..lua.supervisor import OnCallersThread
from ..model import limits
from ..system.http import Transport, from_the_start, is_repeatable
from ..system.system import System, write_to_stderr
from ..system.workers import end_workers_ahead, map_in_order
from .discovery import size_of_tests
from .effects import EffectListener, WatchedFiles, refuse_effect, refuse_request, watched_transport
from .execution import FileRun
from .results import FileResult
from .suite import Suite, TestFile

if TYPE_CHECKING:
    from .coverage import Hits, OwnFiles

# A file that prints more than this runs in its turn, where nothing has to be kept.
_MOST_OUTPUT_KEPT = limits.MIB
# About the least that a plugin takes to go through its fixtures, which is with one pattern.
_SECONDS_PER_BYTE = 0.01 / limits.MIB


class FileOutcome(NamedTuple):
    """One file's result, with its coverage on each host."""

    result: FileResult
    hits: "Sequence[Hits]"
    # What it printed in a worker, which is still to be shown.
    printed: bytes = b""
    had_effects: bool = False


class Job(NamedTuple):
    """How to run a file of the suite. `http` is None for the real network."""

    suite: Suite
    http: Transport | None
    measured: "OwnFiles | None"
    trace: Callable[[str], object] | None

    def run_in_turn(self, file: TestFile) -> FileOutcome:
        """Run a file after all that come before it, with nothing held back."""
        had_effects = False

        def note_effect() -> None:
            nonlocal had_effects
            had_effects = True
            # Windows can't remove or rename a file that a worker has open.
            end_workers_ahead()

        outcome = self._run(file, write_to_stderr, note_effect)
        return outcome._replace(had_effects=had_effects)

    def run_ahead(self, file: TestFile) -> FileOutcome:
        """Run a file before its turn. This raises where another file could notice."""
        printed = bytearray()

        def keep(data: bytes) -> None:
            printed.extend(data)
            if len(printed) > _MOST_OUTPUT_KEPT:
                refuse_effect()

        return self._run(file, keep, refuse_effect)._replace(printed=bytes(printed))

    def _run(self, file: TestFile, output: Callable[[bytes], None], on_effect: EffectListener) -> FileOutcome:
        results, hits = [], []
        for host in map(find_host, self.suite.host_names):
            compiler = partial(self.measured.compile_with_probes, host) if self.measured else None
            with FileRun(host, self._system(output, on_effect), self.suite.directory, compiler, file.selector) as run:
                run.execute(file.path, self.suite.timeout)
                results.append(run.result(names_host=len(self.suite.host_names) > 1))
                if self.measured:
                    hits.append(run.counters())
        return FileOutcome(_merged(results, self.suite.host_names), hits)

    def _system(self, output: Callable[[bytes], None], on_effect: EffectListener) -> System:
        trace = OnCallersThread(self.trace) if self.trace else None
        http = self.http and from_the_start(self.http)
        system = System(http=http, env={}, files=WatchedFiles(on_effect), output=output, trace=trace)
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
    # Timing the first files of a suite with large fixtures would leave the other cores idle for a tenth of the run.
    expected = size_of_tests(job.suite.directory) * _SECONDS_PER_BYTE if jobs is None and len(files) > 2 else 0.0
    done, had_effects = 0, False
    while done < len(files):
        # Files with effects tend to come together, so workers wait for one that has none.
        tasks = files[done : done + 1] if had_effects else files[done:]
        outcomes = map_in_order(job.run_in_turn, tasks, jobs, for_workers.run_ahead, expected_seconds=expected)
        # The estimate is of the whole suite, so what is left after a file with effects is timed.
        expected = 0.0
        with closing(outcomes):
            for outcome in outcomes:
                done, had_effects = done + 1, outcome.had_effects
                yield outcome
                if had_effects:
                    # What the workers have done so far did not see this file's effects.
                    break
