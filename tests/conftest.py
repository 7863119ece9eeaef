import itertools

import pytest
from hypothesis import settings
from support import KINDS, PLAIN_PLUGIN, Server, write_tree

from vfox_sdk import create_plugin, load_plugin
from vfox_sdk.system.web.http import offline

pytest_plugins = ["pytester"]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=120)
settings.load_profile("seeded")


@pytest.fixture
def make_plugin(tmp_path):
    """Writes a plugin: the plain one, with `lua` added to its main.lua, and other files beside it."""
    numbers = itertools.count()

    def make(lua="", files=None):
        return write_tree(tmp_path / f"plugin{next(numbers)}", {"main.lua": PLAIN_PLUGIN + lua, **(files or {})})

    return make


@pytest.fixture
def lua(make_plugin):
    """Runs Lua as the body of a hook, and gives the text that it returns."""

    def run(body, **options):
        path = make_plugin(f"function PLUGIN:PreUse() return {{ version = (function() {body} end)() }} end")
        with load_plugin(path, **{"env": {}, "http": offline, **options}) as plugin:
            return plugin.pre_use("")

    return run


@pytest.fixture
def server():
    running = Server()
    yield running
    running.stop()


@pytest.fixture(scope="session", params=KINDS)
def generated(request, tmp_path_factory):
    """A plugin of each kind, with the default answers. Tests must not change it."""
    return create_plugin(tmp_path_factory.mktemp("new") / "vfox-demo", template=request.param).path
