"""The editor types and the reference page say what the hosts really give."""

import pytest
from support import ROOT, write_tree

from docs.generators.api import find_api
from docs.generators.editor_types import editor_types
from docs.generators.reference_page import reference_page
from vfox_sdk import load_plugin
from vfox_sdk.hosts import HOST_NAMES, find_host

LISTS_FUNCTIONS = """function PLUGIN:PreInstall(ctx)
    local names = {}
    local module = require(ctx.version)
    for _, functions in ipairs({ module, (getmetatable(module) or {}).__index }) do
        for name in pairs(functions) do
            table.insert(names, name)
        end
    end
    return { version = table.concat(names, " ") }
end"""


def test_the_committed_types_are_current():
    assert (ROOT / "templates/plugin/types/vfox.lua.jinja").read_text("utf-8") == editor_types()


def test_the_committed_reference_is_current():
    assert (ROOT / "docs/reference.md").read_text("utf-8") == reference_page()


@pytest.mark.parametrize("host", HOST_NAMES)
def test_each_module_has_the_functions_that_are_described(tmp_path, host):
    files = {
        "metadata.lua": 'PLUGIN = { name = "demo", version = "1" }',
        "hooks/available.lua": "function PLUGIN:Available() end",
        "hooks/env_keys.lua": "function PLUGIN:EnvKeys() end",
        "hooks/pre_install.lua": LISTS_FUNCTIONS,
    }
    api = find_api(host)
    described = {name: set(api.modules[api.aliases.get(name, name)]) for name in (*api.modules, *api.aliases)}
    names = (*find_host(host).modules, *find_host(host).later_modules)
    with load_plugin(write_tree(tmp_path, files), host=host) as plugin:
        found = {name: set(plugin.pre_install(name).version.split()) for name in names}
    assert found == described
