"""Run one test file on one host, in a fresh VM."""

import os
from collections.abc import Callable
from time import perf_counter
from typing import Self

from ..hosts import Host
from ..lua.chunks import Compiler
from ..lua.supervisor import supervised_call
from ..model.errors import DeadlineError, LuaError, VfoxSdkError
from ..model.platform import native_platform
from ..plugin.explanation import find_cause, with_relative_paths
from ..plugin.folders import report_name
from ..plugin.host_hints import with_host_hint
from ..plugin.vms import start_vm
from ..system.deadline import Deadline
from ..system.parallel.threads import release_threads
from ..system.system import System
from . import cases, vfox_test
from .results import CaseResult, Failure, FileResult


class FileRun:
    """One run of a test file. Leaving its `with` block closes the VM and the system.

    `selects` takes a case's name, and says whether to run it.
    """

    def __init__(
        self,
        host: Host,
        system: System,
        directory: str,
        compiler: Compiler | None = None,
        selects: Callable[[str], bool] | None = None,
    ) -> None:
        self._host, self._system, self._directory = host, system, directory
        self.vm = start_vm(host, system, compiler or host.compile)
        self.cases: cases.Services = self.vm.services(cases.PART)
        if selects:
            self.cases.selects = selects
        self._path = ""
        self._seconds = 0.0
        # Why the file failed, with a traceback and absolute paths.
        self._error: str | None = None
        self.timed_out = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.vm.close()
        self._system.close()
        release_threads()

    def execute(self, path: str, timeout: float) -> bool:
        """Run the file, and say whether it passed."""
        self._path, started = path, perf_counter()
        self._system.deadline = Deadline(timeout)
        paths = (os.fsencode(self._directory), os.fsencode(path))
        try:
            (is_loaded,) = supervised_call(
                self.vm, vfox_test.PART, "run", self._host.loader, *paths, *native_platform()
            )
            self._system.deadline.check()
            if not is_loaded:
                self._error = "test file did not load a plugin with test.load()"
        except LuaError as failure:
            self._error = f"{failure}\n{failure.traceback}".removesuffix("\nstack traceback:").removesuffix("\n")
        except VfoxSdkError as failure:
            self._error, self.timed_out = str(failure), isinstance(failure, DeadlineError)
        self._seconds = perf_counter() - started
        return self._error is None

    def counters(self) -> dict[str, list[int]]:
        """What the probes have counted. A VM that is stuck can't say."""
        return {} if self.vm.is_abandoned else self.vm.counters()

    def result(self, *, names_host: bool = False) -> FileResult:
        """What came of the run, masked, and with paths relative to the plugin."""
        host = self._host.name if names_host else None
        reported = list(self.cases.reported)
        if self._error is not None and self.cases.running is not None:
            # An error that Lua can't catch, such as the deadline, has ended the case and the file.
            seconds = self._seconds - sum(case.seconds for case in reported)
            activity = tuple(self._system.recent_activity())
            reported.append(cases.ReportedCase(self.cases.running, self._error, seconds, activity))

        results, failures = [], []
        for case in reported:
            name, message = self._system.redact(case.name), None
            if case.failure is not None:
                failures.append(self._explain(case.failure, case.activity, name, host))
                message = failures[-1].message
            results.append(CaseResult(name, message, case.seconds, host))

        path = report_name(self._path, self._directory)
        if self._error is None:
            return FileResult(path, None, self._seconds, tuple(results))
        own = self._explain(self._error, tuple(self._system.recent_activity()), None, host)
        # The helper's error only repeats those of its cases.
        if not any(failure.message.partition("\n")[0] in own.message for failure in failures):
            failures.append(own)
        return FileResult(path, own.message, self._seconds, tuple(results), tuple(failures))

    def _explain(self, message: str, activity: tuple[str, ...], case: str | None, host: str | None) -> Failure:
        mask = self._system.redact
        message = mask(with_host_hint(message, self._host, self._directory))
        cause = find_cause(message, self._directory, mask)
        # A later request may have shown that something in an earlier one is a secret.
        return Failure(with_relative_paths(message, self._directory), cause, tuple(map(mask, activity)), case, host)
