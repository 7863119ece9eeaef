"""Do independent tasks on every core, and give their results in order.

Work starts in this process unless it is known to be large, so that a small job pays nothing. Workers start once the
remaining tasks are worth it. Whatever a worker can't do, because its job raised or it died, is done here in its turn.
So the results, and the exceptions, are those of a plain loop.
"""

import os
import sys
import threading
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing, contextmanager, nullcontext
from contextvars import ContextVar
from time import perf_counter, sleep
from typing import TYPE_CHECKING, Any, TypeVar

from ..model.errors import InputError
from .threads import end_idle_threads, sharing_a_thread

if TYPE_CHECKING:
    from .worker_pool import WorkerPool

T = TypeVar("T")
R = TypeVar("R")

# The remaining work that pays for one more worker: about twice the time that it takes to start.
_SECONDS_TO_FORK = 0.02
_SECONDS_TO_SPAWN = 0.15
# A first task that takes this long is slow in itself, and not because it loads our code.
_LONGEST_WARM_UP = 0.25

# The workers that run ahead of the job that this process is doing.
_WORKERS_AHEAD: "ContextVar[_Workers]" = ContextVar("workers_ahead")


def check_jobs(jobs: int | None) -> None:
    """Refuse a number of processes that can do no work."""
    if jobs is not None and jobs < 1:
        raise InputError(f"the number of jobs must be positive, not {jobs}")


def map_in_order(
    job: Callable[[T], R],
    tasks: Sequence[T],
    jobs: int | None = None,
    worker_job: Callable[[T], R] | None = None,
    *,
    expected_seconds: float = 0.0,
) -> Generator[R]:
    """Give `job(task)` for each task. Closing the generator ends every worker.

    `jobs` is a number of workers to start at once; left out, up to one for each core start when they pay. Workers run
    `worker_job` in place of `job`, if it is given. It runs ahead of its turn, so it must change nothing that
    matters outside its process, and should raise where it would have to. Tasks and results must be fit to pickle.

    `expected_seconds` is a low estimate of all the work. With it, workers need not wait until tasks have been timed.
    """
    check_jobs(jobs)
    workers = _Workers(worker_job or job, tasks, jobs or _usable_cores())
    with closing(workers), sharing_a_thread():
        if jobs:
            workers.start(jobs, first_task=0)
        else:
            workers.start_if_worthwhile(expected_seconds, first_task=0)
        pace = _Pace()
        for index, task in enumerate(tasks):
            if index:
                workers.start_if_worthwhile(pace.seconds_per_task * (len(tasks) - index), first_task=index)
            if workers.pool and index >= workers.pool.first_task and (done := workers.pool.result_of(index)):
                yield done.result
                continue
            started = perf_counter()
            with workers.running_ahead(), workers.starting_if_slow() if index == 0 else nullcontext():
                result = job(task)
            pace.add(perf_counter() - started)
            yield result


def end_workers_ahead() -> None:
    """From a job that runs in its turn: end the workers and drop their results. This process does the other tasks."""
    _WORKERS_AHEAD.get().close()


class _Pace:
    """How long a task takes in this process. The first one loads our code too, so it counts only if it is slow."""

    def __init__(self) -> None:
        self._count = 0
        self._seconds = 0.0
        self._is_warm = False

    def add(self, seconds: float) -> None:
        if self._is_warm or seconds > _LONGEST_WARM_UP:
            self._count += 1
            self._seconds += seconds
        self._is_warm = True

    @property
    def seconds_per_task(self) -> float:
        return self._seconds / max(self._count, 1)


class _Workers:
    """Decides when the pool starts, and how large it is."""

    def __init__(self, job: Callable[[Any], Any], tasks: Sequence[Any], most: int) -> None:
        self._job, self._tasks = job, tasks
        self._most = min(most, len(tasks))
        self._seconds_to_start = _SECONDS_TO_FORK
        self.pool: WorkerPool | None = None
        # Whether no more workers will start.
        self.are_complete = self._most < 2
        # A timer's thread may start workers while a call's thread ends them.
        self._lock = threading.Lock()
        self._is_closed = False

    def start(self, count: int, first_task: int) -> None:
        if not self.are_complete:
            self.are_complete = True
            self._grow(count, first_task)

    def start_if_worthwhile(self, seconds_left: float, first_task: int) -> None:
        count = min(int(seconds_left / self._seconds_to_start), len(self._tasks) - first_task)
        if count < 2 or self.are_complete:
            return
        if self._seconds_to_start == _SECONDS_TO_FORK and not _prepare_to_fork():
            self._seconds_to_start = _SECONDS_TO_SPAWN
            self.start_if_worthwhile(seconds_left, first_task)
        else:
            self.start(count, first_task)

    @contextmanager
    def running_ahead(self) -> Iterator[None]:
        """Make these the workers that `end_workers_ahead` ends."""
        token = _WORKERS_AHEAD.set(self)
        try:
            yield
        finally:
            _WORKERS_AHEAD.reset(token)

    @contextmanager
    def starting_if_slow(self) -> Iterator[None]:
        """Should the first task be slow, the other cores start on the next ones before it ends."""
        if self.are_complete:
            yield
            return
        timer = threading.Timer(_LONGEST_WARM_UP, self._grow, (self._most - 1, 1))
        timer.start()
        try:
            yield
        finally:
            timer.cancel()
            timer.join()

    def _grow(self, count: int, first_task: int) -> None:
        from .worker_pool import WorkerPool

        with self._lock:
            if not self._is_closed:
                self.pool = self.pool or WorkerPool(self._job, self._tasks, first_task)
                self.pool.grow(min(count, self._most), by_forking=_prepare_to_fork())

    def close(self) -> None:
        with self._lock:
            pool, self.pool, self._is_closed = self.pool, None, True
            if pool:
                pool.close()


def _usable_cores() -> int:
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def _prepare_to_fork() -> bool:
    """End our own idle thread, and say whether a fork is safe now: on Linux, in a process with no other thread."""
    end_idle_threads()
    if sys.platform != "linux" or threading.active_count() > 1:
        return False
    # Libraries start threads that Python does not count. One that has just ended may take a moment to go.
    for _ in range(10):
        if os.path.isdir("/proc/self/task") and len(os.listdir("/proc/self/task")) == 1:
            return True
        sleep(0.0002)
    return False
