"""Lua states: a VM may get that of a closed one, and our parts are loaded into one when they are first needed."""

import pytest
from support import PLAIN_PLUGIN, cli, write_tree

from vfox_sdk import load_plugin
from vfox_sdk.hosts import find_host
from vfox_sdk.plugin.vms import start_vm
from vfox_sdk.system.system import System

LEAVE_TRACES = """function PLUGIN:PreUse()
    local meta = { __index = function() return "trace" end }
    for _, value in ipairs({ true, 1, print, coroutine.create(print) }) do debug.setmetatable(value, meta) end
    debug.setmetatable(nil, meta)
    for _, library in ipairs({ _G, string, table, math, io, os, package.loaded, getmetatable(io.stdout), require("json") }) do
        library.trace = "trace"
    end
    getmetatable(require("html").parse("")).trace = "trace"
    return { version = (nil).anything }
end"""
FIND_TRACES = """function PLUGIN:PreUse()
    assert(getmetatable(nil) == nil, "nil")
    for _, value in ipairs({ true, 1, print, coroutine.create(print) }) do assert(getmetatable(value) == nil, type(value)) end
    for i, library in ipairs({ _G, string, table, math, io, os, package.loaded, getmetatable(io.stdout), require("json") }) do
        assert(library.trace == nil, "library " .. i)
    end
    assert(getmetatable(require("html").parse("")).trace == nil, "html")
    return { version = "clean" }
end"""


def test_a_plugin_sees_nothing_of_the_one_before_it(tmp_path):
    with load_plugin(write_tree(tmp_path / "first", {"main.lua": PLAIN_PLUGIN + LEAVE_TRACES})) as first:
        assert first.pre_use("1") == "trace"
    with load_plugin(write_tree(tmp_path / "second", {"main.lua": PLAIN_PLUGIN + FIND_TRACES})) as second:
        assert second.pre_use("1") == "clean"


@pytest.mark.parametrize("host", ["vfox", "mise"])
def test_a_full_c_stack_is_reported_by_a_process_that_has_not_met_an_error_yet(tmp_path, host):
    files = {
        "metadata.lua": 'PLUGIN = { name = "deep", version = "1" }',
        "hooks/available.lua": """function PLUGIN:Available()
            return setmetatable({}, { __index = function(t, key) return { t[key] } end }).key
        end""",
        "hooks/pre_install.lua": "function PLUGIN:PreInstall() end",
        "hooks/env_keys.lua": "function PLUGIN:EnvKeys() end",
    }
    done = cli("plugin", "run", "--host", host, write_tree(tmp_path, files), "Available")
    assert "available.lua:2: C stack overflow" in done.stderr


def test_a_vm_closes_quietly_when_the_hook_for_its_deadline_fires():
    vm = start_vm(find_host("vfox"), System())
    state = vm._state
    # This hook fails at the first call of a Lua function, as the real one may at any instruction.
    state.runtime.execute(
        "debug.sethook(function() if debug.getinfo(2, 'S').what == 'Lua' then error('late') end end, 'c')"
    )
    vm.close()
    assert state not in find_host("vfox").engine.idle_states


def test_a_kept_error_holds_no_table_of_a_coroutine(tmp_path):
    """Freeing such a table after its coroutine crashes the process."""

    def broken(request):
        raise ZeroDivisionError

    hook = 'function PLUGIN:Available() require("http").get({ url = "https://a.test" }) end'
    folder = write_tree(
        tmp_path, {"metadata.lua": 'PLUGIN = { name = "a", version = "1" }', "hooks/available.lua": hook}
    )
    with load_plugin(folder, host="mise", http=broken) as plugin, pytest.raises(ZeroDivisionError) as caught:
        plugin.available()
    kept = [value for entry in caught.traceback for value in entry.frame.f_locals.values() if type(value) is tuple]
    assert not any(type(item).__name__ == "_LuaTable" for value in kept for item in value)
