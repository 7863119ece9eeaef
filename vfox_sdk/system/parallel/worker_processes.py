"""Start a worker process, by a fork or as a new Python, and the loop that it runs.

A worker reads pickled lists of indexes from one pipe, and writes the results of those tasks to another. It ignores
Ctrl-C, which is the parent's to handle. It ends as soon as the first pipe closes, so it never outlives the parent.
"""

import gc
import os
import pickle
import signal
import sys
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import redirect_stderr, redirect_stdout, suppress
from functools import partial
from queue import SimpleQueue
from subprocess import DEVNULL, PIPE
from threading import Thread
from typing import IO, Any, NamedTuple, NoReturn

from ...model.errors import VfoxSdkError
from ..programs.process_trees import ProcessTree
from .threads import can_fork, sharing_a_thread


class Work(NamedTuple):
    """All that a worker may be asked to do."""

    job: Callable[[Any], Any]
    tasks: Sequence[Any]


class WorkerProcess:
    """The parent's hold on a worker. `introduction` is sent before the first request."""

    def __init__(
        self,
        requests: IO[bytes],
        answers: IO[bytes],
        kill: Callable[[], object],
        wait: Callable[[], object],
        introduction: bytes = b"",
    ) -> None:
        self._requests, self._answers, self._introduction = requests, answers, introduction
        self._kill, self._wait = kill, wait

    def do(self, indexes: list[int]) -> list[Any]:
        """The results of some tasks, up to the first that raises. There are none if the worker has died."""
        introduction, self._introduction = self._introduction, b""
        try:
            self._requests.write(introduction + pickle.dumps(indexes))
            self._requests.flush()
            results: list[Any] = pickle.load(self._answers)
        except Exception:
            # Half a pickle may raise anything.
            return []
        return results

    def kill(self) -> None:
        """End the worker, whatever it is doing."""
        with suppress(ProcessLookupError):
            self._kill()

    def finish(self) -> None:
        """Wait for the end of a worker that was killed, and free the rest."""
        with suppress(OSError), self._answers:
            self._requests.close()
        with suppress(ChildProcessError):
            self._wait()


def start_workers(work: Work, count: int) -> Iterator[WorkerProcess]:
    """Up to `count` workers: fewer if the system refuses, and none if new Pythons could not load the work."""
    try:
        start = partial(_fork, work) if can_fork() else partial(_spawn, pickle.dumps(work))
    except (pickle.PicklingError, AttributeError, TypeError, VfoxSdkError):
        return
    with suppress(OSError):
        for _ in range(count):
            yield start()


def _fork(work: Work) -> WorkerProcess:
    """A copy of this process. It is ready at once, with all that we have loaded."""
    assert sys.platform == "linux"
    (their_requests, requests), (answers, their_answers) = _pipe(), _pipe()
    # A handler of the parent's must never run in the child, where it would unwind the parent's stack.
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
    try:
        # Python warns of any thread: one of ours that has just ended, or a C library's, which a worker never calls.
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            pid = os.fork()
        if pid == 0:
            try:
                requests.close()
                answers.close()
                _drop_signal_handlers()
                signal.pthread_sigmask(signal.SIG_SETMASK, mask)
                # The parent's garbage is not ours to finalise.
                gc.freeze()
                _serve(work, their_requests, their_answers)
            finally:
                os._exit(0)
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        their_requests.close()
        their_answers.close()
    return WorkerProcess(requests, answers, partial(os.kill, pid, signal.SIGKILL), partial(os.waitpid, pid, 0))


def _pipe() -> tuple[IO[bytes], IO[bytes]]:
    reading, writing = os.pipe()
    return open(reading, "rb"), open(writing, "wb")


def _drop_signal_handlers() -> None:
    signal.set_wakeup_fd(-1)
    for number in signal.valid_signals():
        if callable(signal.getsignal(number)):
            signal.signal(number, signal.SIG_DFL)
    signal.signal(signal.SIGINT, signal.SIG_IGN)


def _spawn(pickled_work: bytes) -> WorkerProcess:
    """A new Python, which imports only what the work needs, and never the user's script."""
    # The same text encoding as here gives the same file names.
    python = [sys.executable, "-P", "-X", f"utf8={sys.flags.utf8_mode}"]
    process = ProcessTree(
        [*python, "-c", f"from {__name__} import serve_parent; serve_parent()"],
        env={**os.environ, "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
        stdin=PIPE,
        stdout=PIPE,
        stderr=DEVNULL,
    )
    assert process.stdin and process.stdout

    def wait() -> None:
        process.wait()
        process.release()

    return WorkerProcess(process.stdin, process.stdout, process.kill, wait, introduction=pickled_work)


def serve_parent() -> NoReturn:
    """The whole life of a spawned worker."""
    try:
        # Our data has few cycles.
        gc.set_threshold(200_000)
        # The pipes leave the standard streams, where a task could reach them.
        requests, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
        for standard_stream in (0, 1):
            os.dup2(os.open(os.devnull, os.O_RDWR), standard_stream)
        _serve(pickle.load(requests), requests, answers)
    finally:
        os._exit(0)


def _serve(work: Work, requests: IO[bytes], answers: IO[bytes]) -> NoReturn:
    batches: SimpleQueue[list[int]] = SimpleQueue()

    def listen_while_the_parent_lives() -> None:
        try:
            while True:
                batches.put(pickle.load(requests))
        finally:
            os._exit(0)

    Thread(target=listen_while_the_parent_lives, daemon=True).start()
    # The terminal is the parent's.
    with (
        open(os.devnull, "w", encoding="utf-8") as nowhere,
        redirect_stdout(nowhere),
        redirect_stderr(nowhere),
        sharing_a_thread(),
    ):
        while True:
            results = []
            # The parent does such a task itself, and so meets the exception, if there is still one.
            with suppress(Exception):
                for index in batches.get():
                    results.append(work.job(work.tasks[index]))
            answers.write(pickle.dumps(results))
            answers.flush()
