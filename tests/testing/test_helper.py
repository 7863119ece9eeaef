"""The Lua helper, on both hosts."""

import pytest

from vfox_sdk import run_tests

OPENING = """local h = dofile((debug.getinfo(1, "S").source:gsub("[^/\\\\]+$", "helper.lua")))
local router = h.router()
local plugin = require("vfox.test").load({ os = "linux", arch = "amd64", http = router.http })
"""
FILES = {
    "lib/counter.lua": "return { count = 0 }",
    "hooks/pre_install.lua": """local counter = require("counter")
        function PLUGIN:PreInstall(ctx)
            if ctx.version:find("^http") then
                return { version = require("http").get({ url = ctx.version }).body }
            end
            counter.count = counter.count + 1
            return { version = counter.count, url = RUNTIME.osType .. "/" .. RUNTIME.archType, sha256 = "ab" }
        end""",
}
ON_BOTH = {
    "matches": """
        h.matches(plugin:PreInstall({ version = "1" }), { version = "1", sha256 = "ab" })
        h.matches({ { a = 1, b = 2 } }, { { a = 1 } })
        local message = h.fails("", function() h.matches({ a = { b = 1, c = 2 }, d = 3 }, { a = { b = 2 } }) end)
        h.equal(message:match(": (value.*)"), "value.a.b: expected 2, got 1")
        h.fails("value[2]: expected nil", function() h.matches({ 1, 2 }, { 1 }) end)
        h.fails("value.list[1]: expected nil", function() h.matches({ list = { 1 } }, { list = {} }) end)
        h.fails("value.b: expected nil", function() h.equal({ a = 1, b = 2 }, { a = 1 }) end)""",
    "routes": """
        router.serve({ ["https://a.test/*"] = "any", ["https://a.test/v1.*/x?y"] = "long", ["https://a.test/b"] = "own" })
        local function get(path) return plugin:PreInstall({ version = "https://a.test/" .. path }).version end
        h.equal({ get("b"), get("v1.2/x?y"), get("v102/x?y"), get("v1.2/y") }, { "own", "long", "any", "any" })
        h.fails("no route for https://b.test/", function() plugin:PreInstall({ version = "https://b.test/" }) end)""",
    "fresh": """
        local function count() return plugin:PreInstall({ version = "1" }).version end
        h.equal({ count(), count() }, { "1", "2" })
        PLUGIN.cache = true
        h.fresh()
        h.equal({ count(), count() }, { "1", "2" })
        h.equal(require("counter").count, 2)
        h.equal(PLUGIN.cache, nil)""",
    "platform": """
        h.cases(function(case)
            case("poses", function()
                h.platform("darwin", "arm64")
                h.equal(plugin:PreInstall({ version = "1" }).url, "darwin/arm64")
                h.equal(RUNTIME.envType, nil)
            end)
        end)
        h.equal(plugin:PreInstall({ version = "1" }).url, "linux/amd64")""",
    "stub": """
        local renames = h.stub(os, "rename", true)
        h.equal(os.rename("a", "b"), true)
        h.equal(renames, { { "a", "b" } })""",
    "commands and files": """
        local commands = h.commands(function(command) return #command, command:upper() end)
        h.equal({ os.execute("ab"), io.popen("c"):read("*a") }, { 2, "C" })
        h.equal(commands, { "ab", "c" })
        h.files({ ["/a"] = "one\\ntwo" })
        h.equal({ io.open("/a"):read("*l", "*a") }, { "one", "two" })
        h.equal(io.open("/b"), nil)""",
}
ON_MISE = {
    "cmd": """
        local cmd = require("cmd")
        local commands, options = h.commands(0, "out")
        h.equal({ cmd.exec("a", { cwd = "/x" }), cmd.stream("b") }, { "out", 0 })
        h.equal(commands, { "a", "b" })
        h.equal(options, { { cwd = "/x" }, {} })
        h.fails("mise crashes", function() cmd.exec("a", nil) end)
        h.commands(3, "why")
        h.equal(cmd.stream("c"), 3)
        local _, problem = pcall(cmd.exec, "c")
        h.equal(type(problem), "userdata")
        assert(tostring(problem):find("exit status: 3: why"))""",
    "file": """
        local file = require("file")
        h.files({ ["/t/bin/a.sh"] = "abc", ["/t/bin/b"] = "", ["/t/c"] = "" })
        h.equal(file.read("/t/bin/a.sh"), "abc")
        h.fails("No such file", function() file.read("/t/d") end)
        h.equal({ file.exists("/t/bin"), file.exists("/t/b"), file.exists(h.folder) }, { true, false, false })
        h.equal(file.list("/t"), { "/t/bin", "/t/c" })
        h.equal(file.glob("/t/*/?.sh"), { "/t/bin/a.sh" })
        h.matches({ file.stat("/t/bin/a.sh"), file.stat("/t") }, { { size = 3, is_file = true }, { is_dir = true } })
        h.equal(file.stat("/u"), nil)""",
}


@pytest.mark.parametrize(
    ("name", "hosts"), [*((name, ["vfox", "mise"]) for name in ON_BOTH), *((name, ["mise"]) for name in ON_MISE)]
)
def test_the_helper(make_hooks_plugin, name, hosts):
    (result,) = run_tests(make_hooks_plugin({**FILES, "tests/a_test.lua": OPENING + (ON_BOTH | ON_MISE)[name]}), hosts)
    assert result.error is None


def test_fresh_with_a_main_file(make_hooks_plugin):
    main = """PLUGIN = { name = "probe" }
        local counter = require("lib.counter")
        function PLUGIN:Available() end
        function PLUGIN:EnvKeys() end
        function PLUGIN:PreInstall() counter.count = counter.count + 1 return { version = counter.count } end"""
    test = OPENING + ON_BOTH["fresh"].replace('"counter"', '"lib.counter"')
    (result,) = run_tests(make_hooks_plugin({**FILES, "main.lua": main, "tests/a_test.lua": test}))
    assert result.error is None
