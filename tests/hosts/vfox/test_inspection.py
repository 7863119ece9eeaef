"""What a check can ask of a vfox VM."""

from support import PLAIN_PLUGIN, write_tree

from vfox_sdk import load_plugin

PART = "hosts/vfox/inspection"


def test_json_keys_can_come_in_the_opposite_order(tmp_path):
    hook = """function PLUGIN:Available()
        local found = {}
        for version in pairs(require("json").decode('[{"1": true, "2": true, "3": true}]')[1]) do
            table.insert(found, { version = version })
        end
        return found
    end"""
    with load_plugin(write_tree(tmp_path, {"main.lua": PLAIN_PLUGIN + hook})) as plugin:
        plugin._vm.call(PART, "reverse_order")
        assert [release.version for release in plugin.available()] == ["3", "2", "1"]
