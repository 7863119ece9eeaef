"""Run one test file in a fresh VM."""

import os
import re
from time import perf_counter

from ..hosts import Host
from ..lua.supervisor import supervised_call
from ..lua.vm import Vm
from ..model.errors import LuaError, VfoxSdkError
from ..model.platform import native_platform
from ..plugin.folders import relative_name
from ..system.deadline import Deadline
from .results import FileResult
from .vfox_test import PART


def run_file(host: Host, vm: Vm, directory: str, path: str, timeout: float) -> FileResult:
    started, error = perf_counter(), None
    vm.system.deadline = Deadline(timeout)
    cases = vm.services(PART).cases
    try:
        (is_loaded,) = supervised_call(vm, PART, "run", host.loader, directory, path, *native_platform())
        vm.system.deadline.check()
        if not is_loaded:
            error = "test file did not load a plugin with test.load()"
    except LuaError as failure:
        error = f"{failure}\n{failure.traceback}".removesuffix("\nstack traceback:")
    except VfoxSdkError as failure:
        error = str(failure)
    name, seconds = relative_name(path, directory), perf_counter() - started
    if error is None and not any(case.failure for case in cases):
        return FileResult(name, None, seconds, tuple(cases))

    if not vm.is_abandoned:
        (environment,) = vm.call(PART, "environment")
        vm.system.variables_read.update(environment)
    cases = [case._replace(failure=case.failure and vm.system.redact(case.failure)) for case in cases]
    place = failing_place(next((case.failure for case in cases if case.failure), error or ""), directory)
    return FileResult(name, error and vm.system.redact(error), seconds, tuple(cases), *place)


def failing_place(message: str, directory: str) -> tuple[str, int] | tuple[None, None]:
    """The innermost place that a message names: a hook's own error comes after the line that called the hook."""
    pattern = re.compile(rf"({re.escape(directory)}.*?\.lua):(\d+)")
    for file, line in [*reversed(pattern.findall(message.partition("\n")[0])), *pattern.findall(message)]:
        if os.path.isfile(file):
            return relative_name(os.path.normpath(file), directory), int(line)
    return None, None
