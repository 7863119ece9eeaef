"""Break a plugin in memory, one change at a time, and see whether its tests notice."""

from collections import defaultdict
from collections.abc import Iterable
from contextlib import closing
from itertools import product
from operator import attrgetter

from attrs import frozen

from ..lua.syntax.parser import read_source
from ..lua.syntax.tree import Tree
from ..model.secrets import redact
from ..model.text import StrPath, printable, to_text
from ..plugin.coverage import OwnFiles, Share
from ..system import recording
from ..system.cassettes import is_repeatable
from ..system.console.progress import progress
from ..system.disk.folders import temporary_folder
from ..system.parallel.workers import check_jobs, map_in_order
from ..system.web.http import Transport, offline
from .bench import Bench, Task, Trial, parsed
from .effects import refuse_request
from .mutants import find_changes
from .selection import select
from .suite import open_suite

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
        bench = Bench(suite, files, own, scratch, http, last_killers={})
        for_workers = bench if is_repeatable(http) else bench._replace(http=refuse_request)
        reaching = _baseline(bench, for_workers, jobs)
        trees = {name: parsed(suite.host_names[0], source, read_source(source)) for name, source in own.paths.items()}
        tasks = [
            Task(name, change, reaching.get((name, change.statement_line), ()))
            for name, tree in trees.items()
            for change in find_changes(tree)
        ]
        mutants = []
        verdicts = map_in_order(bench.judge, tasks, jobs, for_workers.judge, timed_out=attrgetter("timed_out"))
        with closing(verdicts), progress("Mutants", len(tasks)) as advance:
            for task, verdict in zip(tasks, verdicts, strict=True):
                mutants.append(_describe(trees[task.name], task, killed=verdict.is_killed))
                advance(1)
    return MutationReport(tuple(mutants))


def _baseline(bench: Bench, for_workers: Bench, jobs: int | None) -> dict[tuple[str, int], tuple[Trial, ...]]:
    """Run the tests unchanged, and give the trials that reach each file and line, the least work first."""
    places = list(product(range(len(bench.files)), bench.suite.host_names))
    reaching: dict[tuple[str, int], list[Trial]] = defaultdict(list)
    for lines_by_trial in list(map_in_order(bench.measure, places, jobs, for_workers.measure)):
        for trial, lines in lines_by_trial.items():
            for line in lines:
                reaching[line].append(trial)
    return {line: tuple(sorted(trials, key=attrgetter("work"))) for line, trials in reaching.items()}


def _describe(tree: Tree, task: Task, *, killed: bool) -> Mutant:
    first, last, tokens = task.change.first, task.change.last, tree.tokens
    line = tokens.on_line_of(first)
    shown = range(max(line.start, first - _TOKENS_AROUND), min(line.stop, first + _TOKENS_AROUND))

    def line_with(texts: dict[int, str]) -> str:
        joined = "".join(tokens.gaps[i].rpartition("\n")[2] + texts.get(i, tokens.texts[i]) for i in shown)
        return redact(to_text(joined.encode("latin-1")).partition("\n")[0].strip())

    changed = dict.fromkeys(range(first, last + 1), "") | {first: task.change.text}
    return Mutant(task.name, tokens.lines[first], line_with({}), line_with(changed), bool(task.trials), killed)
