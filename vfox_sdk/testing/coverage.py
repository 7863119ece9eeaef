"""Line and branch coverage of a plugin's own Lua.

A line counts if a statement or an `elseif` starts on it. Each condition of an `if` has two branches.
"""

import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from attrs import field, frozen

from ..hosts.vfox.chunks import Chunk, compile_chunk
from ..hosts.vfox.translate import Translation
from ..lua.syntax.parser import parse, read_source
from ..model.errors import LuaError
from ..model.text import to_bytes
from ..plugin.folders import relative_name, source_files

# For each file, by its name in reports, how often each probe was passed.
Hits = Mapping[str, Sequence[int]]


class Branch(NamedTuple):
    line: int
    # Tells apart the conditions of a file.
    condition: int
    when_true: bool
    hits: int


@frozen
class FileCoverage:
    path: str
    source: bytes = field(repr=False)
    # How often each line that counts was run.
    lines: Mapping[int, int]
    branches: tuple[Branch, ...]

    @property
    def missed(self) -> str:
        """The lines that never ran, as ranges such as `3-5, 9`."""
        runs = (
            list(run) for is_hit, run in groupby(sorted(self.lines), lambda line: self.lines[line] > 0) if not is_hit
        )
        return ", ".join(str(run[0]) if len(run) == 1 else f"{run[0]}-{run[-1]}" for run in runs)


class Share(NamedTuple):
    part: int
    whole: int

    @property
    def percent(self) -> float:
        return 100 * self.part / self.whole if self.whole else 100.0

    def __str__(self) -> str:
        """Rounded down, so that 100% means all."""
        return f"{self.part}/{self.whole} {int(self.percent * 10) / 10:.1f}%"


@frozen
class Coverage:
    files: tuple[FileCoverage, ...]

    @property
    def lines(self) -> Share:
        return _share(hits for file in self.files for hits in file.lines.values())

    @property
    def branches(self) -> Share:
        return _share(branch.hits for file in self.files for branch in file.branches)


def _share(counts: Iterable[int]) -> Share:
    were_hit = [count > 0 for count in counts]
    return Share(sum(were_hit), len(were_hit))


class _Probed:
    """A file with a counter before each statement and at the start of each branch."""

    def __init__(self, chunk_name: str, key: str, source: bytes) -> None:
        tree = parse(source, chunk_name)
        code, lines = Translation(tree), tree.tokens.lines
        self.line_probes: list[tuple[int, int]] = []
        # The line of each condition, the probe of its block, and the probes of all the later blocks.
        self.conditions: list[tuple[int, int, range]] = []
        self.size = 0
        for node in tree.nodes:
            if node.kind == "block":
                for statement in (each for each in node.children if each.kind != "label"):
                    self.line_probes.append((lines[statement.first], self.size))
                    code.before(statement.first, self._probe())
            elif node.kind == "if":
                blocks = [child for child in node.children if child.kind == "block"]
                end = self.size + len(node.children) // 2 + 1
                for i, condition in enumerate(node.children[:-1:2]):
                    line = lines[condition.first - 1]
                    self.conditions.append((line, self.size, range(self.size + 1, end)))
                    code.after(blocks[i].first - 1, " " + self._probe())
                if len(node.children) % 2:
                    code.after(blocks[-1].first - 1, " " + self._probe())
                else:
                    code.before(node.last, "else " + self._probe())
        code.before(0, f'local $hits=$counters("{to_bytes(key).hex()}",{self.size});')
        self.chunk = Chunk(chunk_name, code)

    def _probe(self) -> str:
        self.size += 1
        return f"$hits[{self.size}]=$hits[{self.size}]+1;"

    def count(self, hits: Sequence[int]) -> tuple[dict[int, int], tuple[Branch, ...]]:
        hits = hits if len(hits) == self.size else [0] * self.size
        passes = [(line, hits[probe]) for line, probe in self.line_probes]
        branches = []
        for number, (line, probe, later) in enumerate(self.conditions):
            when_false = sum(hits[each] for each in later)
            passes.append((line, hits[probe] + when_false))
            branches += [Branch(line, number, True, hits[probe]), Branch(line, number, False, when_false)]
        # Sorted, so that a line with several statements keeps the highest count.
        return dict(sorted(passes)), tuple(sorted(branches, key=lambda branch: branch.line))


_probed = lru_cache(maxsize=512)(_Probed)


class OwnFiles:
    """The plugin's own Lua, whatever path a test or a `require` reaches it by."""

    def __init__(self, directory: str) -> None:
        self.paths = {relative_name(path, directory): path for path in source_files(directory)}
        self._names = {os.path.realpath(path): name for name, path in self.paths.items()}
        self._seen: dict[str, str | None] = {path: name for name, path in self.paths.items()}

    def name_of(self, path: str) -> str | None:
        if path not in self._seen:
            self._seen[path] = None if path.endswith("_test.lua") else self._names.get(os.path.realpath(path))
        return self._seen[path]

    def compile_with_probes(self, path: str, source: bytes) -> bytes:
        name = self.name_of(path)
        return compile_chunk(path, source) if name is None else _probed(path, name, source).chunk.code()

    def coverage(self, runs: Iterable[Hits]) -> Coverage:
        by_key: dict[str, Counter[tuple[int, ...]]] = {}
        for hits in runs:
            for key, counts in hits.items():
                by_key.setdefault(key, Counter())[tuple(counts)] += 1
        files = []
        for name, path in self.paths.items():
            source, seen = read_source(path), by_key.get(to_bytes(name).hex(), Counter())
            total = [
                sum(column)
                for column in zip(*([hits * times for hits in run] for run, times in seen.items()), strict=False)
            ]
            try:
                files.append(FileCoverage(name, source, *_probed(path, name, source).count(total)))
            except LuaError as error:
                # Nothing in a file that does not compile can have run.
                files.append(FileCoverage(name, source, {error.line or 1: 0}, ()))
        return Coverage(tuple(files))
