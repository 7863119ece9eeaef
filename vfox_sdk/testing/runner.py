"""Run the test files of a plugin."""

import os
from collections.abc import Iterable
from contextlib import closing

from ..host.deadline import check_timeout
from ..host.host import Host
from ..host.http import Transport, offline
from ..lua.vm import Vm
from ..plugin.loader import plugin_directory, relative_name
from .discovery import select_test_files
from .execution import run_file
from .results import Event, FileStarted, Listener, TestReport


def run_tests(
    path: str | os.PathLike[str],
    *,
    file: str | os.PathLike[str] | None = None,
    online: bool = False,
    http: Transport | None = None,
    timeout: float = 30.0,
    listeners: Iterable[Listener] = (),
) -> TestReport:
    check_timeout(timeout)
    directory, listeners = plugin_directory(path), tuple(listeners)

    def emit(event: Event) -> None:
        for listener in listeners:
            listener(event)

    results = []
    for test_file in select_test_files(directory, file):
        emit(FileStarted(relative_name(test_file, directory)))
        with closing(Host(http=http or (None if online else offline), env={})) as host, closing(Vm(host)) as vm:
            results.append(run_file(vm, directory, test_file, timeout))
        emit(results[-1])
    report = TestReport(directory, tuple(results))
    emit(report)
    return report
