"""Line and branch coverage of a plugin's own Lua."""

import os
from collections import Counter, defaultdict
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
from ..model.text import for_system, printable
from .folders import own_source_files, report_name

# For each file, by its name in reports, how often each probe was passed.
Hits = Mapping[str, Sequence[int]]


@frozen
class FileCoverage:
    """What ran of one file. `path` is relative to the plugin."""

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
    """So many out of so many."""

    part: int
    whole: int

    @property
    def percent(self) -> float:
        """100 if there is nothing to count."""
        return 100 * self.part / self.whole if self.whole else 100.0

    def __str__(self) -> str:
        """Rounded down, so that 100% means all."""
        return f"{self.part}/{self.whole} {int(self.percent * 10) / 10:.1f}%"


@frozen
class Coverage:
    """What ran of each of the plugin's own files. It prints as a table."""

    files: tuple[FileCoverage, ...]

    @property
    def lines(self) -> Share:
        """The lines that ran."""
        return _share(hits for file in self.files for hits in file.lines.values())

    @property
    def branches(self) -> Share:
        """The branches that were taken."""
        return _share(branch.hits for file in self.files for branch in file.branches)

    def rows(self) -> list[tuple[str, str, str, str]]:
        """The cells of the table: a heading, a row for each file, and the total."""
        alone = ((file, Coverage((file,))) for file in self.files)
        return [
            ("File", "Lines", "Branches", "Missed lines"),
            *((printable(file.path), str(own.lines), str(own.branches), file.missed) for file, own in alone),
            ("Total", str(self.lines), str(self.branches), ""),
        ]

    def __str__(self) -> str:
        rows = self.rows()
        name, lines, branches = (max(len(row[column]) for row in rows) for column in range(3))
        padded = (f"{row[0]:{name}}  {row[1]:>{lines}}  {row[2]:>{branches}}  {row[3]}" for row in rows)
        return "\n".join(map(str.rstrip, padded))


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
    return _Probed(probes, Chunk(host.engine.precompile, path, edits.render().encode("latin-1")))


class OwnFiles:
    """The plugin's own Lua, whatever path a test or a `require` reaches it by."""

    def __init__(self, directory: str) -> None:
        # Each file by its name in reports.
        self.paths = {report_name(path, directory): path for path in own_source_files(directory)}
        self._names = {os.path.realpath(path): name for name, path in self.paths.items()}
        self._seen: dict[str, str | None] = {}

    def name_of(self, path: str) -> str | None:
        """The name of the file that Lua loads by this path, if it is one of the plugin's own."""
        if path not in self._seen:
            self._seen[path] = self._names.get(os.path.realpath(for_system(path)))
        return self._seen[path]

    def compile_with_probes(self, host: Host, path: str, source: bytes) -> bytes:
        """Stands in for the host's compiler."""
        name = self.name_of(path)
        return host.compile(path, source) if name is None else _probed(host.name, path, name, source).chunk.code()

    def coverage(self, host_names: Sequence[str], runs: Iterable[Hits]) -> Coverage:
        """What these runs covered together. Every host numbers a file's probes alike."""
        # Many runs count exactly the same, so each different list is added only once.
        counts_by_key: dict[str, Counter[tuple[int, ...]]] = defaultdict(Counter)
        for hits in runs:
            for key, counts in hits.items():
                counts_by_key[key][tuple(counts)] += 1
        return Coverage(
            tuple(self._file(host_names, name, _added(counts_by_key[counter_key(name)])) for name in self.paths)
        )

    def _file(self, host_names: Sequence[str], name: str, counts: list[int]) -> FileCoverage:
        source, broken_line = read_source(self.paths[name]), 1
        for host_name in host_names:
            try:
                probes = _probed(host_name, self.paths[name], name, source).probes
            except LuaError as error:
                broken_line = error.line or 1
            else:
                return FileCoverage(name, source, *probes.read(counts))
        # Nothing in a file that does not compile can have run.
        return FileCoverage(name, source, {broken_line: 0}, ())


def _added(times_seen: Counter[tuple[int, ...]]) -> list[int]:
    weighted = ([hits * times for hits in counts] for counts, times in times_seen.items())
    return [sum(column) for column in zip(*weighted, strict=False)]
