"""What a run of tests and a run of mutants have in common: the plugin, its hosts, and the tests to run."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, NamedTuple

from ..model.text import StrPath
from ..plugin.folders import plugin_directory
from ..plugin.settings import choose_hosts
from ..system.deadline import check_timeout
from .discovery import find_test_files, is_snapshot

if TYPE_CHECKING:
    from .snapshot_run import StoredSnapshot


class TestFile(NamedTuple):
    """A file to run. With a `keyword`, only the cases whose names hold it run."""

    path: str
    keyword: str | None = None
    # What the file holds, if it is not Lua.
    snapshot: "StoredSnapshot | None" = None

    def selects(self, case_name: str) -> bool:
        """Whether a case of this file should run."""
        return self.keyword is None or self.keyword.casefold() in case_name.casefold()

    @property
    def selector(self) -> Callable[[str], bool] | None:
        """`selects`, unless every case runs."""
        return None if self.keyword is None else self.selects


class Suite(NamedTuple):
    """It names its hosts, since it must be fit to send to a worker."""

    directory: str
    host_names: tuple[str, ...]
    # Seconds for each file on each host.
    timeout: float


def open_suite(
    path: StrPath, hosts: Iterable[str] | None, file: StrPath | None, timeout: float
) -> tuple[Suite, list[TestFile]]:
    """The suite of the plugin in `path`, and its files."""
    check_timeout(timeout)
    directory = plugin_directory(path)
    host_names = tuple(host.name for host in choose_hosts(directory, hosts))
    return Suite(directory, host_names, timeout), [_read(each, directory) for each in find_test_files(directory, file)]


def _read(path: str, directory: str) -> TestFile:
    if not is_snapshot(path, directory):
        return TestFile(path)
    # Its imports would add half to a small run.
    from .snapshot_run import read_snapshot

    return TestFile(path, snapshot=read_snapshot(directory))
