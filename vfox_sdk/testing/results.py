"""What a run of tests produces. The runner emits these as events, and each report consumes them."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, NamedTuple

from attrs import field, frozen

if TYPE_CHECKING:
    from .coverage import Coverage


class CaseResult(NamedTuple):
    """A named case, as the Lua helper reported it."""

    name: str
    failure: str | None
    seconds: float


class RunStarted(NamedTuple):
    directory: str


class FileStarted(NamedTuple):
    path: str


@frozen
class FileResult:
    """One test file. `path` is relative to the plugin. `file` and `line` are where it failed, if that is known."""

    path: str
    error: str | None = None
    seconds: float = 0.0
    cases: tuple[CaseResult, ...] = ()
    file: str | None = None
    line: int | None = None

    @property
    def passed(self) -> bool:
        return self.error is None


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
        return tuple(result for result in self.files if not result.passed)

    @property
    def passed(self) -> bool:
        return not self.failures


Event = RunStarted | FileStarted | FileResult | TestReport
Listener = Callable[[Event], object]
