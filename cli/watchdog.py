"""End a run that is stuck inside one of Lua's C functions, where neither a deadline nor Ctrl-C can reach it."""

import os
import signal
import socket
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress

from vfox_sdk.host.deadline import STUCK
from vfox_sdk.host.files import TEMPORARY_FOLDERS, remove_tree
from vfox_sdk.lua.vm import BUSY

from .exits import INTERRUPTED

_GRACE_SECONDS = 1.0


def start_watchdog(report_stuck: Callable[[str], object] | None = None) -> None:
    # A signal writes to this socket at once, even while Python's own handler has to wait.
    alarm, bell = socket.socketpair()
    bell.setblocking(False)
    alarm.settimeout(0.2)
    signal.set_wakeup_fd(bell.fileno(), warn_on_full_buffer=False)

    def watch() -> None:
        with alarm, bell:
            while True:
                with suppress(TimeoutError):
                    if {signal.SIGINT, signal.SIGTERM} & set(alarm.recv(64)):
                        time.sleep(0.5)
                        if BUSY:
                            _end(INTERRUPTED)
                for vm in BUSY[-1:]:
                    if vm.host.deadline.overdue > _GRACE_SECONDS:
                        clue = vm.pattern_place and f"; the last new pattern was at {vm.pattern_place.rstrip(': ')}"
                        (report_stuck or _print_error)(STUCK + clue)
                        _end(1)

    threading.Thread(target=watch, daemon=True).start()


def _print_error(message: str) -> None:
    print(f"error: {message}", file=sys.stderr, flush=True)


def _end(status: int) -> None:
    try:
        for folder in list(TEMPORARY_FOLDERS):
            remove_tree(folder)
    finally:
        os._exit(status)
