"""The pytest plugin. pytest imports it in every project, so it imports the SDK only when a test needs it."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

import vfox_sdk

if TYPE_CHECKING:
    from .model.platform import Platform


def _is_plugin(folder: Path) -> bool:
    """Other Lua projects have a main.lua too."""
    entry_points = (folder / "main.lua", folder / "metadata.lua")
    return any(path.is_file() and b"PLUGIN" in path.read_bytes() for path in entry_points)


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line(
        "markers", 'vfox_platforms("linux/amd64", ...): run once on each platform, or on all six common ones'
    )


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.File | None:
    if file_path.name.endswith("_test.lua") and not file_path.is_symlink():
        for folder in file_path.parents:
            if folder.name == "tests" and _is_plugin(folder.parent):
                collector = LuaFile.from_parent(parent, path=file_path)
                collector.plugin_dir = folder.parent
                return collector
    return None


class LuaFile(pytest.File):
    plugin_dir: Path

    def collect(self) -> Iterator[pytest.Item]:
        item = LuaTest.from_parent(self, name=self.path.stem)
        item.plugin_dir = self.plugin_dir
        yield item


class LuaTest(pytest.Item):
    plugin_dir: Path

    def runtest(self) -> None:
        for result in vfox_sdk.run_tests(self.plugin_dir, file=self.path).failures:
            pytest.fail(result.error or "", pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.path.name


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    if marker := metafunc.definition.get_closest_marker("vfox_platforms"):
        from .model.platform import COMMON_PLATFORMS, parse_platform

        if "vfox_platform" not in metafunc.fixturenames:
            metafunc.fixturenames.append("vfox_platform")
        platforms = list(map(parse_platform, marker.args)) or COMMON_PLATFORMS
        metafunc.parametrize("vfox_platform", platforms, ids=str)


@pytest.fixture
def vfox_platform() -> Platform:
    """The platform that plugins are loaded for: this machine's, or each one of the `vfox_platforms` marker."""
    from .model.platform import native_platform

    return native_platform()


@pytest.fixture
def vfox_plugin_dir(request: pytest.FixtureRequest) -> Path:
    """The nearest plugin folder above the test. Override it to name another."""
    found = next(filter(_is_plugin, request.path.parents), None)
    if found is None:
        pytest.fail(f"no vfox plugin above {request.path}; override the vfox_plugin_dir fixture", pytrace=False)
    return found


@pytest.fixture
def vfox_http() -> vfox_sdk.Router:
    """The router that the other fixtures use. It refuses every request until it has a route."""
    return vfox_sdk.Router()


@pytest.fixture
def load_vfox_plugin(
    vfox_plugin_dir: Path, vfox_platform: Platform, vfox_http: vfox_sdk.Router
) -> Iterator[Callable[..., vfox_sdk.Plugin]]:
    """Loads the plugin with an empty environment. It takes the keywords of `load_plugin`."""
    defaults: dict[str, Any] = {**vfox_platform._asdict(), "env": {}, "http": vfox_http}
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
    vfox_plugin_dir: Path, vfox_http: vfox_sdk.Router
) -> Iterator[Callable[..., vfox_sdk.Workspace]]:
    """Makes a workspace with an empty environment. It takes the keywords of `create_workspace`."""
    defaults: dict[str, Any] = {"env": {}, "http": vfox_http}
    with ExitStack() as stack:
        yield lambda **options: stack.enter_context(vfox_sdk.create_workspace(vfox_plugin_dir, **defaults | options))


@pytest.fixture
def vfox_workspace(create_vfox_workspace: Callable[..., vfox_sdk.Workspace]) -> vfox_sdk.Workspace:
    """A workspace for the plugin."""
    return create_vfox_workspace()
