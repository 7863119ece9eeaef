"""A pool of worker processes that gives results in order, and outlives a worker that dies or hangs."""

import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from queue import SimpleQueue
from typing import Any, NamedTuple, TypeVar

from ..model.errors import InputError
from ..system.deadline import STUCK

T = TypeVar("T")
R = TypeVar("R")

# What a worker gets beyond its task's own deadline, to start up and to report.
_GRACE_SECONDS = 3.0


class Lost(NamedTuple):
    """Stands for the result of a task whose worker is gone."""

    reason: str


class _Worker:
    def __init__(self, job: bytes, stopping: threading.Event) -> None:
        self._job, self._stopping = job, stopping
        self._process: subprocess.Popen[bytes] | None = None

    def perform(self, task: object, seconds: float) -> Any:
        message = pickle.dumps(task)
        if self._process is None:
            message = self._job + message
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env={**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)},
                start_new_session=True,
            )
        process = self._process
        assert process.stdin and process.stdout
        timer = threading.Timer(0 if self._stopping.is_set() else seconds + _GRACE_SECONDS, process.kill)
        timer.start()
        try:
            process.stdin.write(message)
            process.stdin.flush()
            return pickle.load(process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            self.close()
            if timer.finished.is_set():
                return Lost(STUCK)
            return Lost(f"the worker process died with status {process.returncode}")
        finally:
            timer.cancel()

    def kill(self) -> None:
        if process := self._process:
            process.kill()

    def close(self) -> None:
        self.kill()
        if process := self._process:
            self._process = None
            with suppress(OSError), process:
                pass


def run_in_workers(
    job: Callable[[T], R], tasks: Sequence[T], jobs: int, seconds: Callable[[T], float]
) -> Generator[R | Lost]:
    """Apply `job` to each task. Closing the generator ends every worker."""
    try:
        pickled = pickle.dumps(job)
    except (pickle.PicklingError, AttributeError, TypeError) as error:
        raise InputError(f"this HTTP transport can't be passed to worker processes: {error}") from None
    stopping, idle = threading.Event(), SimpleQueue[_Worker]()
    workers = [_Worker(pickled, stopping) for _ in range(min(jobs, len(tasks)))]
    for worker in workers:
        idle.put(worker)

    def perform(task: T) -> Any:
        worker = idle.get()
        try:
            return worker.perform(task, seconds(task))
        finally:
            idle.put(worker)

    threads = ThreadPoolExecutor(len(workers) or 1)
    try:
        yield from threads.map(perform, tasks)
    finally:
        stopping.set()
        threads.shutdown(wait=False, cancel_futures=True)
        for worker in workers:
            worker.kill()
        threads.shutdown()
        for worker in workers:
            worker.close()


def serve() -> None:
    import gc

    gc.set_threshold(200_000)
    requests, replies = sys.stdin.buffer, sys.stdout.buffer
    # A test that reads its input must not eat our messages.
    sys.stdin, sys.stdout = None, sys.stderr
    with suppress(EOFError, BrokenPipeError):
        job = pickle.load(requests)
        while True:
            replies.write(pickle.dumps(job(pickle.load(requests))))
            replies.flush()
