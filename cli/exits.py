"""The one place where errors and signals become a message and an exit status."""

import errno
import os
import signal
import sys
from contextlib import suppress
from typing import NoReturn

import click

from .output import say_error

# vfox has one status for every failure. The other two are what a shell reports after SIGINT and SIGPIPE.
_FAILED = 1
_INTERRUPTED = 130
_BROKEN_PIPE = 141

# Each of these ends a command as Ctrl-C does: its children are killed and its temporary folders removed.
_STOP_SIGNALS = [number for number in signal.Signals if number.name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK")]

_PROGRAM = "vfox-sdk"
_COMPLETION_VARIABLE = "_VFOX_SDK_COMPLETE"


def run_to_exit(command: click.Command) -> NoReturn:
    """Run the command line, and end the process with its status."""
    for number in _STOP_SIGNALS:
        # A signal that our parent ignores, as `nohup` does, stays ignored.
        if signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, signal.default_int_handler)
    _prepare_standard_streams()
    try:
        status = _run_and_report(command)
    except (KeyboardInterrupt, click.Abort):
        status = _INTERRUPTED
    except OSError as error:
        # There is nowhere left to report this.
        status = _BROKEN_PIPE if _is_broken_pipe(error) else _FAILED
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError):
            stream.flush()
    # Every file is closed and every child has ended, so taking the interpreter apart would only cost time.
    os._exit(status)


def _prepare_standard_streams() -> None:
    """Write UTF-8 whatever the locale, and put the null device in the place of a closed stream, as vfox does."""
    for descriptor, (name, mode) in enumerate([("stdin", "r"), ("stdout", "w"), ("stderr", "w")]):
        if getattr(sys, name) is None:
            # Left free, the number would go to the next file that we open, and a child would write into that.
            os.dup2(os.open(os.devnull, os.O_RDWR), descriptor)
            os.set_inheritable(descriptor, True)
            setattr(sys, name, os.fdopen(descriptor, mode, closefd=False))
    for stream in (sys.stdout, sys.stderr):
        if reconfigure := getattr(stream, "reconfigure", None):
            reconfigure(encoding="utf-8", errors="surrogateescape", newline="\n")


def _run_and_report(command: click.Command) -> int:
    try:
        status = _run(command)
        sys.stdout.flush()
    except Exception as error:
        if isinstance(error, click.Abort) or _is_broken_pipe(error):
            raise
        show_error(error)
        return _FAILED
    return status


def _run(command: click.Command) -> int:
    if instruction := os.environ.get(_COMPLETION_VARIABLE):
        _complete(command, instruction)
        return 0
    try:
        with command.make_context(_PROGRAM, sys.argv[1:]) as context:
            command.invoke(context)
    except click.exceptions.Exit as done:
        return done.exit_code
    return 0


def _complete(command: click.Command, instruction: str) -> None:
    from click.shell_completion import shell_complete

    # These two come of an instruction to complete that lacks the variables which the shell's script sets.
    with suppress(KeyError, ValueError):
        if shell_complete(command, {}, _PROGRAM, _COMPLETION_VARIABLE, instruction) == 0:
            return
    raise click.ClickException(
        f"{_COMPLETION_VARIABLE} must be bash_source, zsh_source or fish_source, not {instruction!r}"
    )


def _is_broken_pipe(error: Exception) -> bool:
    # Windows reports a write to a pipe that nobody reads as an invalid argument.
    if sys.platform == "win32" and isinstance(error, OSError) and error.errno == errno.EINVAL:
        return error.filename is None and error.winerror is None
    return isinstance(error, BrokenPipeError)


def show_error(error: Exception) -> None:
    """Print an error of ours, of click or of the system. Any other is a bug, and keeps its traceback."""
    if isinstance(error, click.UsageError):
        error.show()
        return
    from vfox_sdk import LuaError, VfoxSdkError

    if isinstance(error, OSError):
        cause = error.strerror.lower() if error.strerror else str(error)
        message = f"{error.filename}: {cause}" if error.filename else cause
    elif isinstance(error, MemoryError):
        message = "out of memory"
    elif isinstance(error, LuaError) and "\n" in error.traceback:
        message = f"{error}\n{error.traceback}"
    elif isinstance(error, VfoxSdkError | click.ClickException):
        message = str(error)
    else:
        raise error
    say_error(message)
