"""The pytest plugin. pytest imports it in every project, so it imports the SDK only when a test needs it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from types import TracebackType
from typing import TYPE_CHECKING, Any

import pytest

import vfox_sdk

from .model.source_folders import CASES_FILE

if TYPE_CHECKING:
    from .model.platform import Platform

    # The name of a test, and what runs it.
    _Test = tuple[str, Callable[[], vfox_sdk.FileResult]]


def _is_plugin(folder: Path) -> bool:
    """Other Lua projects have a main.lua too."""
    from .hosts import first_files

    paths = (folder / name for name in first_files(str(folder)))
    return any(path.is_file() and b"PLUGIN" in path.read_bytes() for path in paths)


def _plugin_above(path: Path) -> Path | None:
    return next(filter(_is_plugin, path.parents), None)


def _host_names(plugin_dir: Path, config: pytest.Config) -> list[str]:
    """The hosts of `--vfox-host`, or else the plugin's own."""
    from .plugin.settings import choose_hosts

    return [host.name for host in choose_hosts(str(plugin_dir), config.getoption("vfox_hosts"))]


def pytest_addoption(parser: pytest.Parser) -> None:
    """Add `--vfox-host` and `vfox_timeout`."""
    parser.addini("vfox_timeout", "seconds for each Lua test file", default="30")
    parser.getgroup("vfox-sdk").addoption(
        "--vfox-host",
        dest="vfox_hosts",
        action="append",
        metavar="NAME",
        help="run plugins on this host, vfox or mise; give it twice for both (default: as vfox-sdk.toml says)",
    )


def pytest_configure(config: pytest.Config) -> None:
    """Declare the markers."""
    config.addinivalue_line("markers", 'vfox_hosts("mise", ...): run once on each host, or on both')
    config.addinivalue_line(
        "markers", 'vfox_platforms("linux/amd64", ...): run once on each platform, or on all six common ones'
    )


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.File | None:
    """Collect each `*_test.lua` below a plugin's `tests` folder, and its snapshot."""
    is_snapshot = file_path.name.endswith(".json") and file_path.match(CASES_FILE)
    if (file_path.name.endswith("_test.lua") or is_snapshot) and not file_path.is_symlink():
        for folder in file_path.parents:
            if folder.name == "tests" and _is_plugin(folder.parent):
                collector = (SnapshotFile if is_snapshot else LuaFile).from_parent(parent, path=file_path)
                collector.plugin_dir = folder.parent
                return collector
    return None


def _timeout(config: pytest.Config) -> float:
    from .system.deadline import check_timeout

    given = config.getini("vfox_timeout")
    try:
        return check_timeout(float(given))
    except (TypeError, ValueError):
        raise vfox_sdk.InputError(f"vfox_timeout must be a number of seconds, not {given!r}") from None


class _PluginFile(pytest.File):
    plugin_dir: Path

    def tests_on(self, host: str, timeout: float) -> Iterable[_Test]:
        """The file's tests on one host."""
        raise NotImplementedError

    def collect(self) -> Iterator[pytest.Item]:
        try:
            hosts, timeout = _host_names(self.plugin_dir, self.config), _timeout(self.config)
            for host in hosts:
                for name, run in self.tests_on(host, timeout):
                    yield PluginTest.from_parent(self, name=f"{name}[{host}]" if len(hosts) > 1 else name, run=run)
        except vfox_sdk.InputError as error:
            raise self.CollectError(str(error)) from None


class LuaFile(_PluginFile):
    """A `*_test.lua` file, which is one test on each host."""

    def tests_on(self, host: str, timeout: float) -> Iterable[_Test]:
        def run() -> vfox_sdk.FileResult:
            return vfox_sdk.run_tests(self.plugin_dir, [host], file=self.path, timeout=timeout).files[0]

        yield self.path.stem, run


class SnapshotFile(_PluginFile):
    """The snapshot. On each host, its set of hooks is a test, and so is each case with all its platforms."""

    def tests_on(self, host: str, timeout: float) -> Iterable[_Test]:
        from .testing.snapshot_run import read_snapshot

        snapshot = read_snapshot(str(self.plugin_dir))
        if snapshot is None:
            return
        runs = snapshot.cases.runs(host)

        def repeat(case: str | None) -> vfox_sdk.FileResult:
            with snapshot.start(host, timeout) as started:
                started.execute([run for run in runs if run.case == case])
                return started.result()

        yield "hooks", partial(repeat, None)
        for case in dict.fromkeys(run.case for run in runs):
            yield case, partial(repeat, case)


class PluginTest(pytest.Item):
    """One run of a Lua test file, or of a snapshot's case."""

    def __init__(self, *, run: Callable[[], vfox_sdk.FileResult], **options: Any) -> None:
        super().__init__(**options)
        self._run = run

    def runtest(self) -> None:
        from .testing.failure_text import FailureTeller

        result = self._run()
        if not result.passed:
            pytest.fail(FailureTeller().tell(result), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        is_lua = isinstance(self.parent, LuaFile)
        return self.path, 0, self.name.replace(self.path.stem, self.path.name, 1) if is_lua else self.name


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_makereport(item: pytest.Item, call: pytest.CallInfo[None]) -> None:
    """Show an error of ours by the plugin's Lua, and not by our own frames."""
    if not call.excinfo or not call.excinfo.type.__module__.startswith(f"{__package__}."):
        return
    error = call.excinfo.value
    if not isinstance(error, vfox_sdk.VfoxSdkError):
        return
    if explanation := _explanation(error):
        error.add_note("\n".join(explanation))
    if item.config.getoption("fulltrace"):
        return
    caller = _cut_our_frames(call.excinfo.tb)
    if isinstance(error.__cause__, vfox_sdk.VfoxSdkError):
        error.__cause__.with_traceback(None)
    if caller.tb_frame.f_globals.get("__name__", "").startswith("_pytest."):
        # One of our fixtures failed, so no frame is the author's. pytest shows this outcome with none.
        failure = pytest.fail.Exception(call.excinfo.exconly(), pytrace=False)
        call.excinfo = pytest.ExceptionInfo.from_exception(failure.with_traceback(call.excinfo.tb))


def _cut_our_frames(entry: TracebackType) -> TracebackType:
    """End a traceback where other code calls into the library, and give that caller."""
    while entry.tb_next and not Path(entry.tb_next.tb_frame.f_code.co_filename).is_relative_to(Path(__file__).parent):
        entry = entry.tb_next
    entry.tb_next = None
    return entry


def _explanation(error: vfox_sdk.VfoxSdkError) -> list[str]:
    from .plugin.explanation import error_explanation

    lua_errors = (each for each in (error, error.__cause__) if isinstance(each, vfox_sdk.LuaError))
    file = next((each.file for each in lua_errors), None)
    plugin_dir = _plugin_above(Path(file)) if file else None
    return error_explanation(error, str(plugin_dir or Path.cwd()))


def _parametrize(metafunc: pytest.Metafunc, fixture: str, values: Iterable[object]) -> None:
    if fixture not in metafunc.fixturenames:
        metafunc.fixturenames.append(fixture)
    metafunc.parametrize(fixture, list(values), ids=str)


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    """Repeat a marked test for each host and platform."""
    if marker := metafunc.definition.get_closest_marker("vfox_hosts"):
        from .hosts import HOST_NAMES

        _parametrize(metafunc, "vfox_host", marker.args or HOST_NAMES)
    if marker := metafunc.definition.get_closest_marker("vfox_platforms"):
        from .model.platform import COMMON_PLATFORMS, parse_platform

        _parametrize(metafunc, "vfox_platform", list(map(parse_platform, marker.args)) or COMMON_PLATFORMS)


@pytest.fixture
def vfox_host(request: pytest.FixtureRequest, vfox_plugin_dir: Path) -> str:
    """The host that plugins are loaded on: the plugin's first, or each one of the `vfox_hosts` marker."""
    return _host_names(vfox_plugin_dir, request.config)[0]


@pytest.fixture
def vfox_platform() -> Platform:
    """The platform that plugins are loaded for: this machine's, or each one of the `vfox_platforms` marker."""
    from .model.platform import native_platform

    return native_platform()


@pytest.fixture
def vfox_plugin_dir(request: pytest.FixtureRequest) -> Path:
    """The nearest plugin folder above the test. Override it to name another."""
    found = _plugin_above(request.path)
    if found is None:
        pytest.fail(f"no vfox plugin above {request.path}; override the vfox_plugin_dir fixture", pytrace=False)
    return found


@pytest.fixture
def vfox_http() -> vfox_sdk.Router:
    """The router that the other fixtures use. It refuses every request until it has a route."""
    return vfox_sdk.Router()


@pytest.fixture
def load_vfox_plugin(
    vfox_plugin_dir: Path, vfox_host: str, vfox_platform: Platform, vfox_http: vfox_sdk.Router
) -> Iterator[Callable[..., vfox_sdk.Plugin]]:
    """Loads the plugin with an empty environment. It takes the keywords of `load_plugin`."""
    defaults: dict[str, Any] = {**vfox_platform._asdict(), "host": vfox_host, "env": {}, "http": vfox_http}
    with ExitStack() as stack:
        yield lambda **options: stack.enter_context(
            closing(vfox_sdk.load_plugin(vfox_plugin_dir, **defaults | options))
        )


@pytest.fixture
def vfox_plugin(load_vfox_plugin: Callable[..., vfox_sdk.Plugin]) -> vfox_sdk.Plugin:
    """The loaded plugin."""
    return load_vfox_plugin()


@pytest.fixture
def create_vfox_workspace(
    vfox_plugin_dir: Path, vfox_host: str, vfox_http: vfox_sdk.Router
) -> Iterator[Callable[..., vfox_sdk.Workspace]]:
    """Makes a workspace with an empty environment. It takes the keywords of `create_workspace`."""
    defaults: dict[str, Any] = {"host": vfox_host, "env": {}, "http": vfox_http}
    with ExitStack() as stack:
        yield lambda **options: stack.enter_context(vfox_sdk.create_workspace(vfox_plugin_dir, **defaults | options))


@pytest.fixture
def vfox_workspace(create_vfox_workspace: Callable[..., vfox_sdk.Workspace]) -> vfox_sdk.Workspace:
    """A workspace for the plugin."""
    return create_vfox_workspace()
