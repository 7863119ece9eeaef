"""Break a plugin in memory, one change at a time, and see whether its tests notice."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from functools import lru_cache, partial
from operator import attrgetter
from typing import NamedTuple

from attrs import frozen

from ..hosts import find_host
from ..lua.chunks import Compiler
from ..lua.supervisor import OnCallersThread
from ..lua.syntax.parser import read_source
from ..lua.syntax.tree import Tree
from ..model.errors import InputError
from ..model.platform import native_platform
from ..model.secrets import redact
from ..model.text import StrPath, printable, to_text
from ..plugin.coverage import OwnFiles, Share
from ..system import recording
from ..system.cassettes import connect, from_the_start, is_repeatable
from ..system.confinement import ConfinedFiles
from ..system.folders import remove_tree, temporary_folder
from ..system.http import Transport, offline
from ..system.progress import progress
from ..system.system import System, discard
from ..system.workers import check_jobs, map_in_order
from .effects import refuse_request
from .execution import FileRun
from .mutants import Change, find_changes
from .selection import select
from .suite import Suite, TestFile, open_suite

# A mutant that makes a test file work this many times as hard, and then some, is taken to loop.
_LOOP_FACTOR = 10
_SPARE_SECONDS = 2.0
_SPARE_WORK = 1000
# A survivor on a very long line is shown with this many tokens on each side.
_TOKENS_AROUND = 60


@frozen
class Mutant:
    """One change: the line before and after it, whether any test runs that line, and whether one failed."""

    path: str
    line: int
    before: str
    after: str
    reached: bool
    killed: bool

    def __str__(self) -> str:
        return printable(f"{self.path}:{self.line}: {self.before}  ->  {self.after or '(removed)'}{self._note}")

    def as_diff(self) -> str:
        """The same on three lines, where the change is easier to see."""
        return printable(f"{self.path}:{self.line}{self._note}\n  - {self.before}\n  + {self.after or '(removed)'}")

    @property
    def _note(self) -> str:
        return "" if self.reached else "  (no test runs this line)"


@frozen
class MutationReport:
    """Every mutant that was tried."""

    mutants: tuple[Mutant, ...]

    @property
    def survivors(self) -> tuple[Mutant, ...]:
        """The mutants that no test noticed."""
        return tuple(mutant for mutant in self.mutants if not mutant.killed)

    @property
    def score(self) -> Share:
        """The share of mutants that a test noticed."""
        return Share(len(self.mutants) - len(self.survivors), len(self.mutants))


class _Trial(NamedTuple):
    """A test file on a host, with what its run without a mutant showed."""

    work: int
    seconds: float
    file: TestFile
    host_name: str
    # False for a file that passes though a case of it fails.
    needs_every_case: bool


class _Task(NamedTuple):
    name: str
    change: Change
    # The trials that reach the change, the least work first.
    trials: tuple[_Trial, ...]


class _Verdict(NamedTuple):
    is_killed: bool
    timed_out: bool = False


class _Bench(NamedTuple):
    """Runs test files where they can't change anything outside `scratch`, run a command or reach the network."""

    suite: Suite
    own: OwnFiles
    scratch: str
    http: Transport
    # For each file, the trial that caught its last mutant. It will probably catch the next one too.
    last_killers: dict[str, _Trial]

    @contextmanager
    def _prepare(self, file: TestFile, host_name: str, compiler: Compiler) -> Iterator[FileRun]:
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

    def measure(self, file: TestFile, host_name: str) -> tuple[_Trial, list[tuple[str, int]]]:
        """Run a test file with no mutant. Give its trial, and each file and line that it reaches."""
        with self._prepare(file, host_name, partial(self.own.compile_with_probes, find_host(host_name))) as run:
            run.execute(file.path, self.suite.timeout)
            result = run.result()
            if not result.passed:
                raise InputError(
                    "mutation needs tests that pass each on its own and with no network, "
                    f"and {result.path} fails on {host_name}: {result.error}"
                )
            needs_every_case = all(case.failure is None for case in result.cases)
            trial = _Trial(run.vm.work_done, result.seconds, file, host_name, needs_every_case)
            covered = self.own.coverage([host_name], [run.counters()]).files
        return trial, [(each.path, line) for each in covered for line, hits in each.lines.items() if hits]

    def attempt(self, trial: _Trial, name: str, change: Change) -> _Verdict:
        """What a trial makes of a change to the file `name`."""
        host = find_host(trial.host_name)

        def compile_file(path: str, source: bytes) -> bytes:
            is_mutated = self.own.name_of(path) == name
            return host.compile(path, change.apply(_parsed(host.name, path, source)) if is_mutated else source)

        with self._prepare(trial.file, trial.host_name, compile_file) as run:
            run.cases.stops_at_failure = trial.needs_every_case
            run.vm.work_limit = _LOOP_FACTOR * trial.work + _SPARE_WORK
            seconds = min(_LOOP_FACTOR * trial.seconds + _SPARE_SECONDS, self.suite.timeout)
            return _Verdict(not run.execute(trial.file.path, seconds), run.timed_out)

    def judge(self, task: _Task) -> _Verdict:
        """Whether any trial fails with this mutant."""
        likeliest = self.last_killers.get(task.name)
        for trial in sorted(task.trials, key=lambda trial: trial != likeliest):
            verdict = self.attempt(trial, task.name, task.change)
            if verdict.is_killed:
                self.last_killers[task.name] = trial
                return verdict
        return _Verdict(is_killed=False)


def run_mutations(
    path: StrPath,
    hosts: Iterable[str] | None = None,
    *,
    file: StrPath | None = None,
    keyword: str | None = None,
    http: Transport = offline,
    replay: StrPath | None = None,
    timeout: float = 30.0,
    jobs: int | None = None,
) -> MutationReport:
    """Try every mutant of a plugin. One is caught if a test fails on any of `hosts`.

    The other options are those of `run_tests`. `http` may be a stand-in.
    """
    check_jobs(jobs)
    if replay is not None:
        http = recording.replay(replay)
    suite, files = open_suite(path, hosts, file, timeout)
    if keyword is not None:
        files = select(suite, files, keyword, http)
    own = OwnFiles(suite.directory)
    with temporary_folder() as scratch:
        bench = _Bench(suite, own, scratch, http, last_killers={})
        reaching = _baseline(bench, files)
        trees = {name: _parsed(suite.host_names[0], source, read_source(source)) for name, source in own.paths.items()}
        tasks = [
            _Task(name, change, reaching.get((name, change.statement_line), ()))
            for name, tree in trees.items()
            for change in find_changes(tree)
        ]
        for_workers = bench if is_repeatable(http) else bench._replace(http=refuse_request)
        mutants = []
        verdicts = map_in_order(bench.judge, tasks, jobs, for_workers.judge, timed_out=attrgetter("timed_out"))
        with closing(verdicts), progress("Mutants", len(tasks)) as advance:
            for task, verdict in zip(tasks, verdicts, strict=True):
                mutants.append(_describe(trees[task.name], task, killed=verdict.is_killed))
                advance(1)
    return MutationReport(tuple(mutants))


def _baseline(bench: _Bench, files: list[TestFile]) -> dict[tuple[str, int], tuple[_Trial, ...]]:
    """Run the tests unchanged, and give the trials that reach each file and line."""
    reaching: dict[tuple[str, int], list[_Trial]] = defaultdict(list)
    for file in files:
        for host_name in bench.suite.host_names:
            trial, places = bench.measure(file, host_name)
            for place in places:
                reaching[place].append(trial)
    return {place: tuple(sorted(trials, key=lambda trial: trial.work)) for place, trials in reaching.items()}


@lru_cache(maxsize=64)
def _parsed(host_name: str, path: str, source: bytes) -> Tree:
    return find_host(host_name).translate(path, source).tree


def _describe(tree: Tree, task: _Task, *, killed: bool) -> Mutant:
    first, last, tokens = task.change.first, task.change.last, tree.tokens
    line = tokens.on_line_of(first)
    shown = range(max(line.start, first - _TOKENS_AROUND), min(line.stop, first + _TOKENS_AROUND))

    def line_with(texts: dict[int, str]) -> str:
        joined = "".join(tokens.gaps[i].rpartition("\n")[2] + texts.get(i, tokens.texts[i]) for i in shown)
        return redact(to_text(joined.encode("latin-1")).partition("\n")[0].strip())

    changed = dict.fromkeys(range(first, last + 1), "") | {first: task.change.text}
    return Mutant(task.name, tokens.lines[first], line_with({}), line_with(changed), bool(task.trials), killed)
