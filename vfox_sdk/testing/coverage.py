"""Line and branch coverage of a plugin's own Lua."""

import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from attrs import field, frozen

from ..hosts import Host, find_host
from ..lua.chunks import Chunk
from ..lua.probes import Branch, Probes, counter_key
from ..lua.syntax.parser import read_source
from ..model.errors import LuaError
from ..plugin.folders import relative_name, source_files

# For each file, by its name in reports, how often each probe was passed.
Hits = Mapping[str, Sequence[int]]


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


class _Probed(NamedTuple):
    probes: Probes
    chunk: Chunk


@lru_cache(maxsize=512)
def _probed(host_name: str, path: str, name: str, source: bytes) -> _Probed:
    host = find_host(host_name)
    edits = host.translate(path, source)
    probes = Probes(edits, name)
    return _Probed(probes, Chunk(host.engine, path, edits.render().encode("latin-1")))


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

    def compile_with_probes(self, host: Host, path: str, source: bytes) -> bytes:
        name = self.name_of(path)
        return host.compile(path, source) if name is None else _probed(host.name, path, name, source).chunk.code()

    def coverage(self, host: Host, runs: Iterable[Hits]) -> Coverage:
        by_key: dict[str, Counter[tuple[int, ...]]] = {}
        for hits in runs:
            for key, counts in hits.items():
                by_key.setdefault(key, Counter())[tuple(counts)] += 1
        files = []
        for name, path in self.paths.items():
            source, seen = read_source(path), by_key.get(counter_key(name), Counter())
            total = [
                sum(column)
                for column in zip(*([hits * times for hits in run] for run, times in seen.items()), strict=False)
            ]
            try:
                files.append(FileCoverage(name, source, *_probed(host.name, path, name, source).probes.read(total)))
            except LuaError as error:
                # Nothing in a file that does not compile can have run.
                files.append(FileCoverage(name, source, {error.line or 1: 0}, ()))
        return Coverage(tuple(files))
