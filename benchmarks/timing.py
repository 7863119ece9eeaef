"""Ways to measure a command or a function."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

Command = Sequence[str | Path]

SDK = Path(sys.executable).with_name("vfox-sdk")
# A child inherits its parent's peak memory, so a small process in between does the measuring.
_PEAK = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, capture_output=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10))"""


def seconds(action: Callable[[], object]) -> float:
    """The time of one call."""
    started = time.perf_counter()
    action()
    return time.perf_counter() - started


def medians(*actions: Callable[[], object], runs: int = 5) -> list[float]:
    """The median time of each action. They take turns, so that a busy moment hits all alike."""
    rounds = [[seconds(action) for action in actions] for _ in range(runs)]
    return [statistics.median(times) for times in zip(*rounds, strict=True)]


def running(command: Command, *, check: bool = True, **options: object) -> Callable[[], object]:
    """An action that runs a whole process."""
    return lambda: subprocess.run(command, check=check, capture_output=True, stdin=subprocess.DEVNULL, **options)


def peak_mb(command: Command) -> float:
    """The most memory that a process holds."""
    return float(subprocess.check_output([sys.executable, "-c", _PEAK, *command]))


@contextmanager
def on_cores(count: int) -> Iterator[None]:
    """Keep this process and its children on so many cores. It needs Linux."""
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(allowed)[:count])
    try:
        yield
    finally:
        os.sched_setaffinity(0, allowed)
