"""Hand tasks to worker processes, and collect their results.

The pools of `concurrent.futures`, loky and pebble do not fit. Starting and ending one takes 40 to 200 ms, which is much
of a whole run. Where there is no fork, the standard library's also runs the user's script again.
"""

from collections.abc import Callable, Generator, Sequence
from contextlib import closing, suppress
from queue import Empty, SimpleQueue
from threading import Thread
from typing import Any

from .worker_processes import Work, WorkerProcess, start_workers

# Tasks go out in batches, so that messages cost little. With this many for each worker, they still end together.
_BATCHES_PER_WORKER = 32
# Stands in the place of the result of a task that raised, or killed its worker.
_FAILED = object()


def results_from_workers(
    job: Callable[[Any], Any], tasks: Sequence[Any], count: int, timed_out: Callable[[Any], bool]
) -> Generator[Any]:
    """The result of each task, in order, up to the first that no worker can do."""
    with closing(_Pool(Work(job, tasks))) as pool:
        for index in range(len(tasks)):
            result = pool.take(index, count)
            if result is not _FAILED and timed_out(result):
                result = pool.repeat_alone(index)
            if result is _FAILED:
                return
            yield result


class _Pool:
    """Workers, each with a thread here that feeds it. They start when a result is wanted, also after `close`."""

    def __init__(self, work: Work) -> None:
        self._work = work
        self._workers: list[WorkerProcess] = []
        self._feeders: list[Thread] = []
        self._arriving: SimpleQueue[dict[int, Any]] = SimpleQueue()
        self._results: dict[int, Any] = {}

    def take(self, index: int, count: int) -> Any:
        """The result of a task. Meanwhile `count` workers go on with the later ones."""
        if index not in self._results and not self._workers:
            self._start([each for each in range(index, len(self._work.tasks)) if each not in self._results], count)
        return self._wait_for(index)

    def repeat_alone(self, index: int) -> Any:
        """The result of a task that has the cores to itself."""
        self.close()
        self._start([index], 1)
        with closing(self):
            return self._wait_for(index)

    def close(self) -> None:
        """End every worker, and drop what is under way."""
        workers, feeders, self._workers, self._feeders = self._workers, self._feeders, [], []
        for worker in workers:
            worker.kill()
        for feeder in feeders:
            feeder.join()
        for worker in workers:
            worker.finish()
        self._arriving = SimpleQueue()

    def _start(self, indexes: list[int], count: int) -> None:
        size = max(len(indexes) // (count * _BATCHES_PER_WORKER), 1)
        # The feeders take from its end.
        batches = [indexes[start : start + size] for start in range(0, len(indexes), size)][::-1]
        # Every fork must come before the first thread.
        self._workers.extend(start_workers(self._work, min(count, len(batches))))
        for worker in self._workers:
            feeder = Thread(target=self._feed, args=(worker, batches), name="vfox-sdk worker", daemon=True)
            feeder.start()
            self._feeders.append(feeder)

    def _feed(self, worker: WorkerProcess, batches: list[list[int]]) -> None:
        with suppress(IndexError):
            while batch := batches.pop():
                results = worker.do(batch)
                self._arriving.put(dict(zip(batch, [*results, _FAILED], strict=False)))
                if len(results) < len(batch):
                    # No later result will be wanted.
                    batches.clear()

    def _wait_for(self, index: int) -> Any:
        while index not in self._results and self._workers:
            # On Windows, Ctrl-C does not interrupt a wait that has no timeout.
            with suppress(Empty):
                self._results.update(self._arriving.get(timeout=0.1))
        return self._results.pop(index, _FAILED)
