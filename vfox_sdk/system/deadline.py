"""The time that one call may take."""

from time import monotonic

from ..model.errors import DeadlineError, InputError

STUCK = "deadline exceeded in code that can't be interrupted, such as a pattern that backtracks"

# Timers and sockets refuse much longer waits.
_LONGEST_WAIT = 2_000_000.0


def check_timeout(seconds: float) -> float:
    if not seconds > 0:
        raise InputError(f"the timeout must be positive, not {seconds:g}s")
    return seconds


class Deadline:
    def __init__(self, seconds: float = _LONGEST_WAIT) -> None:
        self.seconds = min(seconds, _LONGEST_WAIT)
        self._end = monotonic() + self.seconds

    @property
    def remaining(self) -> float:
        return max(self._end - monotonic(), 0.0)

    @property
    def overdue(self) -> float:
        return monotonic() - self._end

    def extend(self, seconds: float) -> None:
        self._end += seconds

    def check(self) -> None:
        if monotonic() >= self._end:
            raise DeadlineError(f"deadline exceeded after {self.seconds:g}s")
