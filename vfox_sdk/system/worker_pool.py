"""Hand tasks to worker processes, and collect their results.

The pools of `multiprocessing` and `concurrent.futures` do not fit: without a fork they run the user's script again,
they can't end a worker that is busy, and their workers outlive a parent that is killed. We use their connections.
"""

from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from multiprocessing.connection import wait
from time import perf_counter
from typing import Any

from .worker_processes import Done, WorkerProcess, fork_worker, pickled, spawn_worker

# Small tasks go out in batches that take about this long, so that messages cost little and workers end together.
_BATCH_SECONDS = 0.02


class _Worker:
    """A process, and the indexes of the tasks whose results it still owes."""

    def __init__(self, process: WorkerProcess) -> None:
        self.process = process
        self.owed: deque[int] = deque()
        self._batch_size = 0
        self._batch_started = 0.0

    def next_batch_size(self) -> int:
        """As many tasks as should fill a batch, to judge by the last one."""
        seconds = max(perf_counter() - self._batch_started, 1e-6)
        return min(int(self._batch_size * _BATCH_SECONDS / seconds), 4 * self._batch_size)

    def assign(self, indexes: range, tasks: list[Any]) -> None:
        self.owed.extend(indexes)
        self._batch_size, self._batch_started = len(indexes), perf_counter()
        # If the worker has died, the next read says so.
        with suppress(OSError):
            self.process.connection.send(tasks)


class WorkerPool:
    """Works through `tasks`, from the index `first_task` on."""

    def __init__(self, job: Callable[[Any], Any], tasks: Sequence[Any], first_task: int) -> None:
        self._job, self._tasks = job, tasks
        self.first_task = first_task
        self._next_task = first_task
        self._started: list[WorkerProcess] = []
        self._busy: dict[Any, _Worker] = {}
        self._results: dict[int, Done | None] = {}

    def grow(self, count: int, *, by_forking: bool) -> None:
        """Have `count` workers, as far as they have work and can be started."""
        job_as_bytes = None if by_forking else pickled(self._job)
        if not by_forking and job_as_bytes is None:
            return
        with suppress(OSError):
            while len(self._busy) < count and self._next_task < len(self._tasks):
                self._started.append(spawn_worker(job_as_bytes) if job_as_bytes else fork_worker(self._job))
                self._keep_busy(_Worker(self._started[-1]))

    def result_of(self, index: int) -> Done | None:
        """Wait for the result of a task. None says that no worker could do it."""
        while index not in self._results and self._busy:
            for connection in wait(list(self._busy)):
                self._hear(self._busy[connection])
        self._next_task = max(self._next_task, index + 1)
        return self._results.pop(index, None)

    def close(self) -> None:
        """End every worker."""
        for worker in self._busy.values():
            worker.process.kill()
        for process in self._started:
            process.finish()

    def _hear(self, worker: _Worker) -> None:
        try:
            for result in worker.process.connection.recv():
                self._results[worker.owed.popleft()] = result
        except (EOFError, OSError):
            self._results.update(dict.fromkeys(worker.owed))
            del self._busy[worker.process.connection]
            worker.process.kill()
            return
        if not worker.owed:
            self._keep_busy(worker)

    def _keep_busy(self, worker: _Worker) -> None:
        """Give a worker its next batch. An empty one tells it to end."""
        self._busy[worker.process.connection] = worker
        left = len(self._tasks) - self._next_task
        size = max(min(worker.next_batch_size(), left // (2 * len(self._busy))), 1)
        indexes = range(self._next_task, self._next_task + min(size, left))
        self._next_task = indexes.stop
        worker.assign(indexes, [self._tasks[index] for index in indexes])
        if not indexes:
            del self._busy[worker.process.connection]
