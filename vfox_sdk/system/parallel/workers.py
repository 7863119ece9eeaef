"""Do independent tasks on every core, with the results and the exceptions of a plain loop."""

from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from time import perf_counter
from typing import TypeVar

from ...model.errors import InputError
from .cores import usable_cores
from .threads import can_fork, sharing_a_thread

T = TypeVar("T")
R = TypeVar("R")

# Work that is over sooner than this does not pay for starting workers, by a fork or as new Pythons.
_SECONDS_BEFORE_FORKING = 0.04
_SECONDS_BEFORE_SPAWNING = 0.2
# More workers than this cost more to start than they save on a plugin's tests.
_MOST_WORKERS_UNASKED = 16


class OutOfTurn(Exception):
    """Stops a task in a worker, just before it would have a side effect."""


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
    timed_out: Callable[[R], bool] = lambda _: False,
) -> Generator[R]:
    """Give `job(task)` for each task. Closing the generator ends every worker.

    `jobs` workers start at once, and 1 means none. Left out, the work starts in this process, and one worker for each
    core takes over unless it ends soon.

    Workers run `worker_job`, if it is given. It runs ahead of its turn, so it must raise, with `OutOfTurn` say, before
    any side effect. At the first task that raises or kills its worker, all workers end, and this process does that
    task and the rest. A result for which `timed_out` is true may come of sharing the cores, so its task is done again
    while no other worker runs.

    Results must be fit to pickle. Where there is no fork, so must the job and the tasks, or no worker starts.
    """
    check_jobs(jobs)
    done = 0
    with sharing_a_thread():
        if jobs is None:
            handover = perf_counter() + (_SECONDS_BEFORE_FORKING if can_fork() else _SECONDS_BEFORE_SPAWNING)
            while done < len(tasks) and perf_counter() < handover:
                yield job(tasks[done])
                done += 1
            jobs = min(usable_cores(), _MOST_WORKERS_UNASKED) if len(tasks) - done > 1 else 1
        if jobs > 1:
            # Its imports would add a tenth to a small run.
            from .worker_pool import results_from_workers

            with closing(results_from_workers(worker_job or job, tasks[done:], jobs, timed_out)) as results:
                for result in results:
                    yield result
                    done += 1
        yield from map(job, tasks[done:])
