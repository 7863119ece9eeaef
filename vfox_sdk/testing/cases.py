"""The Python side of `cases.lua`: select the named cases of a file, and keep what became of each."""

from collections.abc import Callable
from time import perf_counter
from typing import NamedTuple

from ..lua.vm import PartServices, Vm
from ..model.errors import VfoxSdkError

PART = "testing/cases"


class CaseFailed(VfoxSdkError):
    """Ends a file at its first failed case, where only its verdict matters."""


class ReportedCase(NamedTuple):
    """A case as Lua told of it, not yet masked."""

    name: str
    failure: str | None
    seconds: float
    activity: tuple[str, ...]


class Services(PartServices):
    """What `cases.lua` asks of Python."""

    def __init__(self, vm: Vm) -> None:
        super().__init__(vm)
        self.selects: Callable[[str], bool] = lambda name: True
        self.stops_at_failure = False
        self.reported: list[ReportedCase] = []
        self.skipped: list[str] = []
        # The case that has started, and has not been reported yet.
        self.running: str | None = None
        self._started = perf_counter()

    def start_case(self, name: str) -> bool:
        """Whether the case should run."""
        if not self.selects(name):
            self.skipped.append(name)
            return False
        self.running, self._started = name, perf_counter()
        self.system.begin_call()
        return True

    def report_case(self, name: str, failure: str | bool) -> None:
        """Note that a case has ended, with a message if it failed."""
        message = failure if isinstance(failure, str) else None
        if message is not None and self.stops_at_failure:
            raise CaseFailed("a case failed")
        activity = () if message is None else tuple(self.system.recent_activity())
        started, self._started, self.running = self._started, perf_counter(), None
        self.reported.append(ReportedCase(name, message, self._started - started, activity))
        self.system.begin_call()

    def note_command(self, line: str, status: str) -> None:
        """Log a command that never left Lua."""
        self.system.note_activity(f"$ {line}", f"exit status {status}")

    def note_environment(self, variables: dict[str, str]) -> None:
        """Learn the secrets among a test's variables."""
        self.system.learn_secrets(variables)
