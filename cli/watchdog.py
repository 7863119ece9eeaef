"""End a run that is stuck inside one of Lua's C functions, where neither a deadline nor Ctrl-C can reach it."""

import os
import signal
import sys
import threading
import time
from collections.abc import Callable

from vfox_sdk.lua.vm import BUSY
from vfox_sdk.system.deadline import STUCK
from vfox_sdk.system.folders import TEMPORARY_FOLDERS, remove_tree

from .exits import INTERRUPTED

_GRACE_SECONDS = 1.0


def start_watchdog(report_stuck: Callable[[str], object] | None = None) -> None:
    # A signal writes to this pipe at once, even while Python's own handler has to wait.
    alarm, bell = os.pipe()
    if sys.platform != "win32":
        os.set_blocking(bell, False)
    signal.set_wakeup_fd(bell, warn_on_full_buffer=False)

    def watch_signals() -> None:
        while os.read(alarm, 1)[0] not in (signal.SIGINT, signal.SIGTERM):
            pass
        time.sleep(0.5)
        if BUSY:
            _end(INTERRUPTED)

    def watch_deadlines() -> None:
        while not (stuck := [vm for vm in BUSY[-1:] if vm.system.deadline.overdue > _GRACE_SECONDS]):
            time.sleep(0.2)
        place = stuck[0].pattern_place.rstrip(": ")
        (report_stuck or _print_error)(STUCK + (place and f"; the last new pattern was at {place}"))
        _end(1)

    for watch in (watch_signals, watch_deadlines):
        threading.Thread(target=watch, daemon=True).start()


def _print_error(message: str) -> None:
    print(f"error: {message}", file=sys.stderr, flush=True)


def _end(status: int) -> None:
    try:
        for folder in list(TEMPORARY_FOLDERS):
            remove_tree(folder)
    finally:
        os._exit(status)
