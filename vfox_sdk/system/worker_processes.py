"""Start a worker process, by a fork or as a new Python, and the loop that it runs.

A worker gets lists of tasks, and sends back lists of `Done`, with None for a task whose job raised. An empty list ends
it. It ignores Ctrl-C, which is the parent's to handle, and it never outlives the parent.
"""

import gc
import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import redirect_stderr, redirect_stdout, suppress
from multiprocessing import connection as connections
from time import sleep
from typing import Any, NamedTuple, NoReturn

from ..model.errors import VfoxSdkError
from .threads import sharing_a_thread

# How long a result may wait for the rest of its batch.
_SECONDS_BETWEEN_REPORTS = 0.05


class Done(NamedTuple):
    """The result of one task."""

    result: Any


class WorkerProcess(NamedTuple):
    """The parent's hold on a worker. `finish` waits for its end, and frees the rest."""

    connection: Any
    kill: Callable[[], None]
    finish: Callable[[], None]


def pickled(job: Callable[[Any], Any]) -> bytes | None:
    """A job as a new Python can load it, unless it holds something like a lambda."""
    try:
        return pickle.dumps(job)
    except (pickle.PicklingError, AttributeError, TypeError, VfoxSdkError):
        return None


def fork_worker(job: Callable[[Any], Any]) -> WorkerProcess:
    """A copy of this process, which must have only one thread. It is ready at once, with all that we have loaded."""
    if sys.platform == "win32":
        raise OSError("Windows has no fork")
    ours, theirs = connections.Pipe()
    parent = os.getpid()
    # A handler of the parent's must never run in the child, where it would unwind the parent's stack.
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
    try:
        pid = os.fork()
        if pid == 0:
            try:
                ours.close()
                _drop_signal_handlers()
                signal.pthread_sigmask(signal.SIG_SETMASK, mask)
                # The parent's garbage is not ours to finalise.
                gc.freeze()
                _serve(job, theirs, parent)
            finally:
                os._exit(0)
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        theirs.close()

    def kill() -> None:
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)

    def finish() -> None:
        ours.close()
        with suppress(ChildProcessError):
            os.waitpid(pid, 0)

    return WorkerProcess(ours, kill, finish)


def _drop_signal_handlers() -> None:
    signal.set_wakeup_fd(-1)
    for number in signal.valid_signals():
        if callable(signal.getsignal(number)):
            signal.signal(number, signal.SIG_DFL)
    signal.signal(signal.SIGINT, signal.SIG_IGN)


def spawn_worker(job: bytes) -> WorkerProcess:
    """A new Python, which imports only what the pickled job needs, and never the user's script."""
    from .process_trees import ProcessTree

    ours, theirs = connections.Pipe()
    handle = theirs.fileno()
    passing: dict[str, Any]
    if sys.platform == "win32":
        os.set_handle_inheritable(handle, True)
        passing = {"startupinfo": subprocess.STARTUPINFO(lpAttributeList={"handle_list": [handle]})}
    else:
        passing = {"pass_fds": [handle]}
    # The same text encoding as here gives the same file names.
    python = [sys.executable, "-P", "-X", f"utf8={sys.flags.utf8_mode}"]
    with theirs:
        process = ProcessTree(
            [*python, "-c", f"from {__name__} import serve_parent; serve_parent({handle})"],
            env={**os.environ, "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            **passing,
        )
    with suppress(OSError):
        ours.send_bytes(job)

    def finish() -> None:
        with process:
            ours.close()

    return WorkerProcess(ours, process.kill, finish)


def serve_parent(handle: int) -> NoReturn:
    """The whole life of a spawned worker."""
    try:
        # Our data has few cycles.
        gc.set_threshold(200_000)
        if sys.platform == "win32":
            connection = connections.PipeConnection(handle)
        else:
            connection = connections.Connection(handle)
        _serve(connection.recv(), connection, os.getppid())
    finally:
        os._exit(0)


def _serve(job: Callable[[Any], Any], connection: Any, parent: int) -> None:
    unsent: list[Done | None] = []
    sending = threading.Lock()

    def report() -> None:
        with sending:
            if count := len(unsent):
                connection.send(unsent[:count])
                del unsent[:count]

    def report_while_the_parent_lives() -> None:
        try:
            while os.getppid() == parent:
                sleep(_SECONDS_BETWEEN_REPORTS)
                report()
        finally:
            os._exit(0)

    threading.Thread(target=report_while_the_parent_lives, daemon=True).start()
    # The terminal is the parent's.
    with (
        open(os.devnull, "w", encoding="utf-8") as nowhere,
        redirect_stdout(nowhere),
        redirect_stderr(nowhere),
        sharing_a_thread(),
    ):
        while tasks := connection.recv():
            for task in tasks:
                unsent.append(_attempt(job, task))
            report()


def _attempt(job: Callable[[Any], Any], task: Any) -> Done | None:
    try:
        return Done(job(task))
    except Exception:
        # The parent does the task itself, and so meets the exception, if there is still one.
        return None
