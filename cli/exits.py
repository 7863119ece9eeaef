"""The one place where errors and signals become a message and an exit status."""

import gc
import os
import signal
import sys
from contextlib import suppress
from typing import NoReturn

import click

INTERRUPTED = 130
_BROKEN_PIPE = 141


def run_to_exit(command: click.Command) -> NoReturn:
    # Our data has few cycles, and the default thresholds spend a tenth of a run on looking for them.
    gc.set_threshold(200_000)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    for stream in (sys.stdout, sys.stderr):
        if reconfigure := getattr(stream, "reconfigure", None):
            reconfigure(encoding="utf-8", errors="surrogateescape", newline="\n")
    status = _status_of(command)
    # Every file is closed and every child has ended, so taking the interpreter apart would only cost time.
    with suppress(OSError):
        sys.stdout.flush()
        sys.stderr.flush()
    os._exit(status)


def _status_of(command: click.Command) -> int:
    try:
        with command.make_context("vfox-sdk", sys.argv[1:]) as context:
            command.invoke(context)
        sys.stdout.flush()
    except click.exceptions.Exit as done:
        return done.exit_code
    except click.ClickException as error:
        error.show()
        # vfox has one status for every failure.
        return 1
    except (KeyboardInterrupt, click.Abort):
        return INTERRUPTED
    except BrokenPipeError:
        return _BROKEN_PIPE
    except Exception as error:
        show_error(error)
        return 1
    return 0


def show_error(error: Exception) -> None:
    """Print an error of ours or of the system. Any other is a bug, and keeps its traceback."""
    from vfox_sdk.model.errors import LuaError, VfoxSdkError, os_cause

    if isinstance(error, OSError):
        message = f"{error.filename}: {os_cause(error)}" if error.filename else os_cause(error)
    elif isinstance(error, MemoryError):
        message = "out of memory"
    elif isinstance(error, VfoxSdkError):
        has_trace = isinstance(error, LuaError) and "\n" in error.traceback
        message = f"{error}\n{getattr(error, 'traceback', '')}" if has_trace else str(error)
    else:
        raise error
    print(f"error: {message}", file=sys.stderr, flush=True)
