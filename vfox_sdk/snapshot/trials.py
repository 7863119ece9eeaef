"""Run the snapshot's Lua before it is in the plugin: once to learn the outcomes, and once more as the finished test."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from ..hosts import find_host
from ..model.errors import PluginError
from ..model.limits import MIB
from ..system.confinement import ConfinedFiles
from ..system.http import offline
from ..system.system import System, discard
from ..system.workers import map_in_order
from ..testing.execution import FileRun
from .choosing import Chosen, bytes_read
from .folder import RECORDING, TEST_FILE, Contents, write_files
from .lua_text import expression, quote
from .outcomes import Outcome
from .rendering import IMPORT_RUNNER

_CAPTURE = Path(__file__).with_name("capture.lua")
# The default of `plugin test`, within which the test must pass.
_TEST_SECONDS = 30.0
# A host's calls are split so that cores can share them. Each part loads the recording anew, so they are few and large.
_MOST_PARTS = 4
_FEWEST_BYTES_IN_PART = 2 * MIB
# With smaller files than this in all, a host's run is over by the time that a worker has started.
_FEWEST_BYTES_FOR_WORKERS = MIB // 4


class _Part(NamedTuple):
    """A file that makes some of a host's calls."""

    host_name: str
    path: Path


class _Runner(NamedTuple):
    """Runs a test file on the plugin in `directory`, in this process or in a worker."""

    directory: str
    writable_folder: str
    timeout: float
    # Whether to turn round what a host leaves to chance.
    reversed_order: bool

    def capture(self, part: _Part) -> list[Outcome]:
        """The outcomes of a part's calls."""
        with self._start(part.host_name) as run:
            if not run.execute(str(part.path), self.timeout):
                raise PluginError(_failure(run, part.host_name))
        outcomes: list[Outcome] = []
        for case in run.cases.reported:
            # A table with nothing in it comes as a list.
            outcomes.append((json.loads(case.name) or {}) if case.name else outcomes[-1])
        return outcomes

    def find_problem(self, path: Path, host_name: str) -> str:
        """Why the test fails, or no text. It ends with the first case that fails."""
        with self._start(host_name) as run:
            run.cases.selects = lambda _: not any(case.failure for case in run.cases.reported)
            return "" if run.execute(str(path), self.timeout) else _failure(run, host_name)

    @contextmanager
    def _start(self, host_name: str) -> Iterator[FileRun]:
        host = find_host(host_name)
        system = System(http=offline, env={}, files=ConfinedFiles(self.writable_folder), output=discard)
        with FileRun(host, system, self.directory) as run:
            if self.reversed_order and host.reverse_order:
                run.vm.call(host.reverse_order, "reverse_order")
            yield run


class Staging:
    """A temporary folder that holds the snapshot's files as the plugin in `directory` will."""

    def __init__(self, directory: str, folder: Path, timeout: float) -> None:
        self.directory, self.timeout = directory, timeout
        self.folder = folder
        self.recording = folder / RECORDING
        self.files: Contents = {}

    def hold(self, files: Contents) -> None:
        """Make these the folder's files, in the place of the earlier ones."""
        removed = dict.fromkeys(self.files.keys() - files.keys())
        changed = {name: content for name, content in files.items() if self.files.get(name) != content}
        write_files(self.folder, {**removed, **changed})
        self.files = files

    def outcomes(
        self, settings: dict[str, Any], calls: Mapping[str, Sequence[Chosen]], *, reversed_order: bool = False
    ) -> dict[str, list[Outcome]]:
        """What the test will see of each host's calls. `reversed_order` turns round what a host leaves to chance."""
        parts = []
        for host_name, its_calls in calls.items():
            for number, some_calls in enumerate(_split(its_calls)):
                path = self.folder / "tests" / f"capture_{host_name}_{number}_test.lua"
                path.write_text(_capture_text(settings, some_calls), encoding="ascii")
                parts.append(_Part(host_name, path))

        outcomes: dict[str, list[Outcome]] = {host_name: [] for host_name in calls}
        capture = self._runner(self.timeout, reversed_order).capture
        with closing(map_in_order(capture, parts, self._jobs)) as results:
            for part, captured in zip(parts, results, strict=True):
                outcomes[part.host_name] += captured
        return outcomes

    def find_problem(self, host_names: Sequence[str], *, reversed_order: bool = False) -> str:
        """Run the finished test, whole, and say why it fails on some host. No text means that it has passed on each."""
        find_problem = partial(self._runner(_TEST_SECONDS, reversed_order).find_problem, self.folder / TEST_FILE)
        with closing(map_in_order(find_problem, host_names, self._jobs)) as problems:
            return next(filter(None, problems), "")

    @property
    def _jobs(self) -> int | None:
        """One process, or with None as many as pay."""
        return 1 if sum(map(len, self.files.values())) < _FEWEST_BYTES_FOR_WORKERS else None

    def _runner(self, timeout: float, reversed_order: bool) -> _Runner:
        return _Runner(self.directory, str(self.folder / "confined"), timeout, reversed_order)


def _failure(run: FileRun, host_name: str) -> str:
    return f"the test fails on {host_name}: {run.result().error}\nNo snapshot was written."


def _split(calls: Sequence[Chosen]) -> Iterator[Sequence[Chosen]]:
    """The calls in order, in parts that read about as much."""
    sizes = [bytes_read(each.call) for each in calls]
    part_size = max(sum(sizes) / _MOST_PARTS, _FEWEST_BYTES_IN_PART)
    start, size_so_far = 0, 0
    for end, size in enumerate(sizes, start=1):
        size_so_far += size
        if size_so_far >= part_size or end == len(calls):
            yield calls[start:end]
            start, size_so_far = end, 0


def _capture_text(settings: dict[str, Any], calls: Sequence[Chosen]) -> str:
    lines = [
        IMPORT_RUNNER,
        f"local capture = assert(loadfile({quote(bytes(_CAPTURE))}))(snapshot)",
        f"snapshot.load({expression(settings)})",
    ]
    for each in calls:
        arguments = (each.call.hook, each.given, str(each.call.platform), each.replies)
        lines.append(f"capture({', '.join(map(expression, arguments))})")
    return "\n".join(lines)
