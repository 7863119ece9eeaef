"""What an author sees of an overflow. `dialect/tests/recursion_test.lua` has when one happens."""

from support import PLAIN_PLUGIN, write_tree

from vfox_sdk import load_plugin


def test_the_handler_of_an_overflow_still_runs(tmp_path):
    hook = """local function forever() return 1 + forever() end
    function PLUGIN:PreUse()
        local function explain(message) return "handled " .. PLUGIN.describe(message) end
        return { version = select(2, xpcall(forever, explain)) }
    end
    function PLUGIN.describe(message) return message:match("stack overflow") end"""
    with load_plugin(write_tree(tmp_path, {"main.lua": PLAIN_PLUGIN + hook})) as plugin:
        assert plugin.pre_use("1") == "handled stack overflow"
