"""The time that one call may take."""

from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic

from ..model.errors import DeadlineError, InputError

# Timers and sockets refuse much longer waits.
_LONGEST_WAIT = 2_000_000.0


def check_timeout(seconds: float) -> float:
    """Give a timeout back, or refuse it."""
    if not seconds > 0:
        raise InputError(f"the timeout must be positive, not {seconds:g}s")
    return seconds


class Deadline:
    """A number of seconds that starts to run out at once. `reason` explains one that the user did not choose."""

    def __init__(self, seconds: float = _LONGEST_WAIT, reason: str = "") -> None:
        self._reason = reason
        self.seconds = min(seconds, _LONGEST_WAIT)
        self._end = monotonic() + self.seconds

    @property
    def remaining(self) -> float:
        """The seconds that are left, and never fewer than none."""
        return max(self._end - monotonic(), 0.0)

    def _extend(self, seconds: float) -> None:
        self._end += seconds

    @contextmanager
    def paused(self) -> Iterator[None]:
        """The time that the block takes does not count, and the deadline can't pass during it."""
        started = monotonic()
        self._extend(_LONGEST_WAIT - self.seconds)
        try:
            yield
        finally:
            self._extend(monotonic() - started - (_LONGEST_WAIT - self.seconds))

    def check(self) -> None:
        """Raise once the time is up."""
        if monotonic() >= self._end:
            raise self.error()

    def error(self) -> DeadlineError:
        """The error for a call that has passed this deadline."""
        return DeadlineError(f"deadline exceeded after {self.seconds:g}s{self._reason and ': '}{self._reason}")
