"""Repeat the cases of a plugin's snapshot on one host. To the rest of a run, the snapshot is one more test file."""

from collections.abc import Callable
from contextlib import ExitStack
from time import perf_counter
from typing import NamedTuple, Self

from ..lua.vm import Vm
from ..model.errors import DeadlineError, LuaError
from ..model.source_folders import CASES_FILE
from ..observe.runner import HostCompiler
from ..plugin.coverage import Hits
from ..plugin.explanation import find_cause, with_relative_paths
from ..snapshot.cases import Cases, Run, read_cases
from ..snapshot.repeating import Repeated, open_repeater, read_answers
from ..system.recording.replayer import Replayer
from .results import CaseResult, Failure, FileResult


class StoredSnapshot(NamedTuple):
    """What the files of the snapshot in the plugin's folder `directory` hold."""

    directory: str
    cases: Cases
    answers: Replayer

    def runs(self, host_name: str, selects: Callable[[str], bool]) -> list[Run]:
        """Those on a host whose names are selected."""
        return [run for run in self.cases.runs(host_name) if selects(name_of(run))]

    def start(
        self,
        host_name: str,
        timeout: float,
        compiler: HostCompiler | None = None,
        *,
        inside: str | None = None,
        work_limit: int | None = None,
    ) -> "SnapshotRun":
        """Load the plugin on a host. `timeout` is for all its cases together, and `work_limit` for each VM.

        Its temporary folder lies `inside` that one, if it is given.
        """
        return SnapshotRun(self, host_name, timeout, compiler, inside, work_limit)


def read_snapshot(directory: str) -> StoredSnapshot | None:
    """The plugin's snapshot, if it has one."""
    cases = read_cases(directory)
    return cases and StoredSnapshot(directory, cases, read_answers(directory))


def name_of(run: Run) -> str:
    """What reports call a run, such as `install 1.2.0 on linux/amd64`."""
    return f"{run.case} on {run.trial.platform}"


class SnapshotRun:
    """Get one from `StoredSnapshot.start`. Leaving its `with` block removes its folders."""

    def __init__(
        self,
        snapshot: StoredSnapshot,
        host_name: str,
        timeout: float,
        compiler: HostCompiler | None,
        inside: str | None,
        work_limit: int | None,
    ) -> None:
        self._directory, self._host_name, self._work_limit = snapshot.directory, host_name, work_limit
        self._started = perf_counter()
        # Those of the latest case, or else the one that only loaded the plugin.
        self._vms: list[Vm] = []
        self._stack = ExitStack()
        self._repeater = self._stack.enter_context(
            open_repeater(
                snapshot.directory,
                snapshot.cases,
                snapshot.answers.from_the_start(),
                host_name,
                timeout=timeout,
                compiler=compiler,
                on_new_vm=self._watch,
                inside=inside,
            )
        )
        self.loading = self._repeater.loading
        self.hits: list[Hits] = [*self.loading.hits]
        self.timed_out = isinstance(self.loading.error, DeadlineError)
        self._repeated: list[tuple[str, Repeated, float]] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def _watch(self, vm: Vm) -> None:
        vm.work_limit = self._work_limit
        self._vms.append(vm)

    @property
    def work_done(self) -> int:
        """By the latest case, or before the first by loading the plugin."""
        return sum(vm.work_done for vm in self._vms)

    def repeat(self, run: Run) -> Repeated:
        """Make the calls of one case."""
        self._vms.clear()
        started = perf_counter()
        repeated = self._repeater.repeat(run)
        self._repeated.append((name_of(run), repeated, perf_counter() - started))
        self.hits += repeated.hits
        self.timed_out |= isinstance(repeated.error, DeadlineError)
        return repeated

    def execute(self, runs: list[Run]) -> None:
        """Repeat these cases, unless the plugin does not load."""
        for run in () if self.loading.error else runs:
            self.repeat(run)

    def result(self, *, names_host: bool = False) -> FileResult:
        """What came of the cases so far, with paths relative to the plugin."""
        host = self._host_name if names_host else None
        failures = [self._explain(self.loading, None, host)] if self.loading.difference else []
        cases = []
        for name, repeated, seconds in self._repeated:
            if repeated.difference:
                failures.append(self._explain(repeated, name, host))
            cases.append(CaseResult(name, failures[-1].message if repeated.difference else None, seconds, host))
        error = "\n".join(f"{each.case}: {each.message}" if each.case else each.message for each in failures)
        return FileResult(CASES_FILE, error or None, perf_counter() - self._started, tuple(cases), tuple(failures))

    def _explain(self, repeated: Repeated, case: str | None, host: str | None) -> Failure:
        message, error = repeated.difference, repeated.error
        if isinstance(error, LuaError) and "\n" in error.traceback:
            message += f"\n{error.traceback}"
        cause = find_cause(message, self._directory)
        return Failure(
            with_relative_paths(message, self._directory), cause, error.activity if error else (), case, host
        )
