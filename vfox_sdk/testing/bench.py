"""Find out which tests reach each line of a plugin, and run just those on a mutant."""

import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cache, lru_cache, partial
from typing import TYPE_CHECKING, NamedTuple

from ..hosts import Host, find_host
from ..lua.chunks import Compiler
from ..lua.supervisor import OnCallersThread
from ..lua.syntax.tree import Tree
from ..model.errors import InputError
from ..model.platform import native_platform
from ..plugin.coverage import Hits, OwnFiles
from ..system.cassettes import connect, from_the_start, is_repeatable
from ..system.disk.confinement import ConfinedFiles
from ..system.disk.folders import remove_tree
from ..system.system import System, discard
from ..system.web.http import Transport
from .execution import FileRun
from .mutants import Change
from .suite import Suite, TestFile

if TYPE_CHECKING:
    from ..observe.runner import HostCompiler
    from .snapshot_run import SnapshotRun

# A mutant that makes a test work this many times as hard, and then some, is taken to loop.
_LOOP_FACTOR = 10
_SPARE_SECONDS = 2.0
_SPARE_WORK = 1000


class Trial(NamedTuple):
    """The least that can run alone on a host: a Lua file, or one case of the snapshot."""

    # Its place among the bench's files.
    file: int
    host_name: str
    # What it took with no mutant.
    work: int
    seconds: float = 0.0
    # False for a Lua file that passes though a case of it fails.
    needs_every_case: bool = True
    # Its place among the snapshot's runs on this host. With None, the plugin only loads.
    run: int | None = None


class Task(NamedTuple):
    """A change to the file `name`, and the trials that reach it, the least work first."""

    name: str
    change: Change
    trials: tuple[Trial, ...]


class Verdict(NamedTuple):
    """Whether a test noticed a mutant, and if it did so by running out of time."""

    is_killed: bool
    timed_out: bool = False


@lru_cache(maxsize=64)
def parsed(host_name: str, path: str, source: bytes) -> Tree:
    """The syntax tree of one of the plugin's files."""
    return find_host(host_name).translate(path, source).tree


class Bench(NamedTuple):
    """Runs tests where they can't change anything outside `scratch`, run a command or reach the network."""

    suite: Suite
    files: Sequence[TestFile]
    own: OwnFiles
    scratch: str
    http: Transport
    # For each file, the trial that caught its last mutant. It will probably catch the next one too.
    last_killers: dict[str, Trial]

    def measure(self, place: tuple[int, str]) -> dict[Trial, list[tuple[str, int]]]:
        """Run a file on a host with no mutant. Give its trials, each with the files and lines that it reaches."""
        number, host_name = place
        file, hits = self.files[number], {}
        if file.snapshot:
            with self._snapshot_run(file, host_name, self.own.compile_with_probes) as snapshot:
                hits[Trial(number, host_name, snapshot.work_done)] = snapshot.loading.hits
                for index, run in enumerate(file.snapshot.runs(host_name, file.selects)):
                    repeated = snapshot.repeat(run)
                    hits[Trial(number, host_name, snapshot.work_done, run=index)] = repeated.hits
                result = snapshot.result()
        else:
            with self._lua_run(file, host_name, partial(self.own.compile_with_probes, find_host(host_name))) as lua:
                lua.execute(file.path, self.suite.timeout)
                result = lua.result()
                needs_every_case = all(case.failure is None for case in result.cases)
                hits[Trial(number, host_name, lua.vm.work_done, result.seconds, needs_every_case)] = [lua.counters()]
        if not result.passed:
            raise InputError(
                "mutation needs tests that pass each on its own and with no network, "
                f"and {result.path} fails on {host_name}: {result.error}"
            )
        return {trial: self._lines_reached(host_name, counts) for trial, counts in hits.items()}

    def _lines_reached(self, host_name: str, hits: Sequence[Hits]) -> list[tuple[str, int]]:
        covered = self.own.coverage([host_name], hits).files
        return [(each.path, line) for each in covered for line, count in each.lines.items() if count]

    def judge(self, task: Task) -> Verdict:
        """Whether any trial fails with this mutant."""

        @cache
        def mutated(host_name: str, path: str, source: bytes) -> bytes:
            return task.change.apply(parsed(host_name, path, source))

        def compiler(host: Host, path: str, source: bytes) -> bytes:
            is_mutated = self.own.name_of(path) == task.name
            return host.compile(path, mutated(host.name, path, source) if is_mutated else source)

        likeliest = self.last_killers.get(task.name)
        with ExitStack() as stack:
            # The cases on one host share the loading of the plugin.
            snapshots: dict[str, SnapshotRun] = {}
            for trial in sorted(task.trials, key=lambda trial: trial != likeliest):
                file, host_name = self.files[trial.file], trial.host_name
                if file.snapshot:
                    if host_name not in snapshots:
                        most_work = _work_limit(max(each.work for each in task.trials))
                        snapshots[host_name] = stack.enter_context(
                            self._snapshot_run(file, host_name, compiler, most_work)
                        )
                    verdict = _try_case(trial, file, snapshots[host_name])
                else:
                    verdict = self._try_lua(trial, file, partial(compiler, find_host(host_name)))
                if verdict.is_killed:
                    self.last_killers[task.name] = trial
                    return verdict
        return Verdict(is_killed=False)

    def _snapshot_run(
        self, file: TestFile, host_name: str, compiler: "HostCompiler", work_limit: int | None = None
    ) -> "SnapshotRun":
        assert file.snapshot
        return file.snapshot.start(host_name, self.suite.timeout, compiler, inside=self.scratch, work_limit=work_limit)

    def _try_lua(self, trial: Trial, file: TestFile, compiler: Compiler) -> Verdict:
        with self._lua_run(file, trial.host_name, compiler) as run:
            run.cases.stops_at_failure = trial.needs_every_case
            run.vm.work_limit = _work_limit(trial.work)
            seconds = min(_LOOP_FACTOR * trial.seconds + _SPARE_SECONDS, self.suite.timeout)
            return Verdict(not run.execute(file.path, seconds), run.timed_out)

    @contextmanager
    def _lua_run(self, file: TestFile, host_name: str, compiler: Compiler) -> Iterator[FileRun]:
        root = os.path.join(self.scratch, os.urandom(8).hex())
        http = from_the_start(self.http)
        system = System(
            http=http if is_repeatable(http) else OnCallersThread(http),
            env={},
            files=ConfinedFiles(root),
            output=discard,
        )
        connect(http, system, {"plugin": self.suite.directory}, native_platform())
        try:
            with FileRun(find_host(host_name), system, self.suite.directory, compiler, file.selector) as run:
                yield run
        finally:
            remove_tree(root)


def _try_case(trial: Trial, file: TestFile, run: "SnapshotRun") -> Verdict:
    assert file.snapshot
    difference = run.loading.difference
    if not difference and trial.run is not None:
        difference = run.repeat(file.snapshot.runs(trial.host_name, file.selects)[trial.run]).difference
    return Verdict(bool(difference), run.timed_out)


def _work_limit(usual_work: int) -> int:
    return _LOOP_FACTOR * usual_work + _SPARE_WORK
