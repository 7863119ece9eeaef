"""What a run of tests produces. The runner emits these as events, and each report consumes them."""

from collections import Counter
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, NamedTuple

from attrs import field, frozen

from ..plugin.explanation import Cause

if TYPE_CHECKING:
    from ..plugin.coverage import Coverage


class CaseResult(NamedTuple):
    """A named case, as the Lua helper reported it. `host` is None unless the run has several hosts."""

    name: str
    failure: str | None
    seconds: float
    host: str | None = None


class Failure(NamedTuple):
    """One thing that went wrong in a file, with what explains it. All of it is masked."""

    # The error and its traceback, with paths relative to the plugin.
    message: str
    cause: Cause
    # The last requests and commands before it.
    activity: tuple[str, ...]
    # None for an error outside the named cases.
    case: str | None
    # None unless the run has several hosts.
    host: str | None


class RunStarted(NamedTuple):
    """The first event of a run."""

    directory: str


class FileStarted(NamedTuple):
    """The event before a file's output and its result."""

    path: str


class FileResult(NamedTuple):
    """One test file, on every host of the run. `path` is relative to the plugin."""

    path: str
    error: str | None = None
    seconds: float = 0.0
    cases: tuple[CaseResult, ...] = ()
    failures: tuple[Failure, ...] = ()

    @property
    def passed(self) -> bool:
        """Whether the file passed on each host."""
        return self.error is None

    @property
    def file(self) -> str | None:
        """The file of the first failing line, if that is known."""
        place = self.failures[0].cause.place if self.failures else None
        return place.file if place else None

    @property
    def line(self) -> int | None:
        """The number of the first failing line, if that is known."""
        place = self.failures[0].cause.place if self.failures else None
        return place.line if place else None

    @property
    def verdicts(self) -> list[tuple[str, bool]]:
        """The name of each case, once for all hosts, and whether it passed on each."""
        # Two cases may share a name.
        seen: Counter[tuple[str, str | None]] = Counter()
        passed: dict[tuple[str, int], bool] = {}
        for case in self.cases:
            seen[case.name, case.host] += 1
            key = (case.name, seen[case.name, case.host])
            passed[key] = passed.get(key, True) and case.failure is None
        return [(name, has_passed) for (name, _), has_passed in passed.items()]


@frozen
class TestReport:
    """A whole run. Iterating gives the result of each file."""

    __test__ = False

    directory: str
    files: tuple[FileResult, ...]
    coverage: "Coverage | None" = field(default=None, repr=False)

    def __iter__(self) -> Iterator[FileResult]:
        return iter(self.files)

    @property
    def failures(self) -> tuple[FileResult, ...]:
        """The files that failed."""
        return tuple(result for result in self.files if not result.passed)

    @property
    def passed(self) -> bool:
        """Whether every file passed."""
        return not self.failures


Event = RunStarted | FileStarted | FileResult | TestReport
Listener = Callable[[Event], object]
