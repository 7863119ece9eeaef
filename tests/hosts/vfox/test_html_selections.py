"""Selections are tables here, so Lua can get at fields that vfox's userdata lacks."""

import pytest
from support import PLAIN_PLUGIN, write_tree

from vfox_sdk import LuaError, load_plugin

CHANGES = ["links._first = 9999", "links._first = 0.5", "links._first = {}", "links._page.handle = {}"]


@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.parametrize("use", ["text()", "html()", "attr('href')", "find('b')"])
def test_a_damaged_selection_gives_a_lua_error(tmp_path, change, use):
    hook = f"""function PLUGIN:PreUse()
        local links = require("html").parse("<a href=x>one</a>"):find("a")
        {change}
        links:{use}
    end"""
    write_tree(tmp_path, {"main.lua": PLAIN_PLUGIN + hook})
    with load_plugin(tmp_path) as plugin, pytest.raises(LuaError, match="private fields"):
        plugin.pre_use("1")
