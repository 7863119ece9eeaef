"""Break a plugin in memory, one change at a time, and see whether its tests notice."""

import os
import tempfile
from collections.abc import Callable
from contextlib import closing
from functools import lru_cache, partial
from typing import NamedTuple

from attrs import frozen

from ..hosts import Host, find_host
from ..lua.chunks import Compiler
from ..lua.syntax.parser import parse, read_source
from ..lua.syntax.tree import Tree
from ..model.errors import InputError
from ..model.text import printable, to_text
from ..plugin.folders import plugin_directory
from ..plugin.vms import start_vm
from ..system.confinement import ConfinedFiles
from ..system.deadline import check_timeout
from ..system.folders import remove_tree, temporary_folder
from ..system.http import Transport, offline
from ..system.progress import progress
from ..system.system import System, discard
from .coverage import Hits, OwnFiles, Share
from .discovery import select_test_files
from .execution import run_file
from .mutants import Change, find_changes
from .results import FileResult
from .workers import run_in_workers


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
        note = "" if self.reached else "  (no test runs this line)"
        return printable(f"{self.path}:{self.line}: {self.before}  ->  {self.after or '(removed)'}{note}")


@frozen
class MutationReport:
    mutants: tuple[Mutant, ...]

    @property
    def survivors(self) -> tuple[Mutant, ...]:
        return tuple(mutant for mutant in self.mutants if not mutant.killed)

    @property
    def score(self) -> Share:
        return Share(len(self.mutants) - len(self.survivors), len(self.mutants))


class _Task(NamedTuple):
    name: str
    change: Change
    # Each test file that reaches the change, with the seconds it may take.
    tests: list[tuple[str, float]]


@lru_cache(maxsize=4)
def _tree(path: str, source: bytes) -> Tree:
    return parse(source, path)


class _Bench(NamedTuple):
    """Runs test files where they can't change anything outside `scratch`, run a command or reach the network."""

    directory: str
    host_name: str
    own: OwnFiles
    scratch: str
    http: Transport

    @property
    def host(self) -> Host:
        return find_host(self.host_name)

    def run(self, test_file: str, seconds: float, compiler: Compiler) -> tuple[FileResult, Hits]:
        root = tempfile.mkdtemp(dir=self.scratch)
        try:
            system = System(http=self.http, env={}, files=ConfinedFiles(root), output=discard)
            with closing(start_vm(self.host, system, compiler)) as vm:
                return run_file(self.host, vm, self.directory, test_file, seconds), vm.counters()
        finally:
            remove_tree(root)

    def survives(self, task: _Task) -> bool:
        def compile_mutant(path: str, source: bytes) -> bytes:
            return self.host.compile(
                path, task.change.apply(_tree(path, source)) if self.own.name_of(path) == task.name else source
            )

        return all(self.run(test_file, seconds, compile_mutant)[0].passed for test_file, seconds in task.tests)


def run_mutations(
    path: str | os.PathLike[str],
    *,
    file: str | os.PathLike[str] | None = None,
    keyword: str | None = None,
    http: Transport = offline,
    timeout: float = 30.0,
    jobs: int | None = None,
) -> MutationReport:
    """Try every mutant of a plugin, in `jobs` worker processes. `http` may be a stand-in, such as a replay."""
    directory = plugin_directory(path)
    own = OwnFiles(directory)
    with temporary_folder() as scratch:
        bench = _Bench(directory, "vfox", own, scratch, http)
        reaching = _baseline(bench, select_test_files(directory, file, keyword), check_timeout(timeout))
        trees = {name: parse(read_source(source), source) for name, source in own.paths.items()}
        tasks = [
            _Task(name, change, reaching(name, change.statement_line))
            for name, tree in trees.items()
            for change in find_changes(tree)
        ]
        verdicts = run_in_workers(
            bench.survives, tasks, jobs or os.cpu_count() or 1, lambda task: sum(dict(task.tests).values())
        )
        mutants = []
        with closing(verdicts), progress("Mutants", len(tasks)) as advance:
            for task, verdict in zip(tasks, verdicts, strict=True):
                # A lost worker met a mutant that hangs or crashes, which counts as caught.
                mutants.append(_describe(trees[task.name], task, killed=verdict is not True))
                advance(1)
    return MutationReport(tuple(mutants))


def _baseline(bench: _Bench, test_files: list[str], timeout: float) -> Callable[[str, int], list[tuple[str, float]]]:
    """Run the tests unchanged, and give a function from a line to the files that reach it, quickest first."""
    reaching: dict[tuple[str, int], list[tuple[str, float]]] = {}
    for test_file in test_files:
        result, hits = bench.run(test_file, timeout, partial(bench.own.compile_with_probes, bench.host))
        if not result.passed:
            raise InputError(f"mutation needs tests that pass with no network, and {result.path} fails: {result.error}")
        for covered in bench.own.coverage(bench.host, [hits]).files:
            for line in (line for line, count in covered.lines.items() if count):
                reaching.setdefault((covered.path, line), []).append(
                    (test_file, min(0.5 + 10 * result.seconds, timeout))
                )
    return lambda name, line: sorted(reaching.get((name, line), []), key=lambda test: test[1])


def _describe(tree: Tree, task: _Task, *, killed: bool) -> Mutant:
    first, last, tokens = task.change.first, task.change.last, tree.tokens
    on_line = tokens.on_line_of(first)

    def line_with(texts: dict[int, str]) -> str:
        joined = "".join(tokens.gaps[i].rpartition("\n")[2] + texts.get(i, tokens.texts[i]) for i in on_line)
        return to_text(joined.encode("latin-1")).partition("\n")[0].strip()

    changed = dict.fromkeys(range(first, last + 1), "") | {first: task.change.text}
    return Mutant(task.name, tokens.lines[first], line_with({}), line_with(changed), bool(task.tests), killed)
