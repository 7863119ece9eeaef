"""Twins for the rules about Lua that does not do what it seems to."""

from faulty import UTIL, available, hook, in_test, library, on_unix, package

CLASS = "M.__index = M function M.new() local self = setmetatable({}, M) self.system = OS_TYPE return self end\n"
COUNTER = "local n = 0 local function bump() n = n + 1 end %s bump() assert(n == 1)"

FAULTY = {}
SOUND = {}

FAULTY["impossible-platform"] = {
    "a pair whose right name stands only beside another system": (
        "hooks/pre_install.lua:3",
        package(before='print(({ ["linux-aarch64"] = 1, ["darwin-arm64"] = 2 })[OS_TYPE .. "-" .. ARCH_TYPE])'),
    ),
    "a key of a table that a method looks in": (
        "hooks/pre_install.lua:3",
        package(
            before="local P = { all = { linux = 1, macos = 2 } } "
            'function P:get(name) return self.all[name] or error("no") end P:get(OS_TYPE)'
        ),
    ),
    "a list that becomes a set": (
        "hooks/pre_install.lua:3",
        package(
            before='local known = {} for _, name in ipairs({ "x86_64", "arm64" }) do known[name] = true end assert(known[ARCH_TYPE], "no")'
        ),
    ),
    "a table that gives the right name, and a miss is refused": (
        "hooks/available.lua:3",
        available('assert(({ x86_64 = "amd64", arm64 = "arm64" })[ARCH_TYPE])'),
    ),
    "a table that gives the right name, or else an error": (
        "hooks/available.lua:3",
        available('local cpu = ({ aarch64 = "arm64" })[ARCH_TYPE] or error("no")'),
    ),
    "a table that gives the right name, or else another's": (
        "hooks/available.lua:3",
        available('print(({ aarch64 = "arm64" })[ARCH_TYPE] or "amd64")'),
    ),
    "a table that gives the right name, and an else that raises": (
        "hooks/available.lua:3",
        available('local s = ({ macos = "darwin" })[OS_TYPE] if s then print(s) else error("no") end'),
    ),
    "macos in OS_TYPE": ("hooks/available.lua:3", available('if OS_TYPE == "macos" then print(1) end')),
    "x86_64 on the left of a comparison": (
        "hooks/available.lua:3",
        available('local cpu = RUNTIME.archType if "x86_64" == cpu then print(1) end'),
    ),
    "aarch64 after lower": (
        "hooks/available.lua:3",
        available('local r = RUNTIME if r.archType:lower() ~= "aarch64" then print(1) end'),
    ),
    "capitalised keys of a table": (
        "hooks/available.lua:3",
        available("print(({ Linux = 1, Darwin = 2 })[RUNTIME.osType])"),
    ),
    "the result of a library's function": (
        "hooks/available.lua:3",
        available('if util.system() == "Darwin" then print(1) end', UTIL)
        | library("function M.system() return RUNTIME.osType end"),
    ),
    "the argument of a library's function": (
        "lib/util.lua:2",
        available("print(util.suffix(RUNTIME.osType))", UTIL)
        | library('function M.suffix(system) return system == "win32" and ".exe" or "" end'),
    ),
    "a word that find looks for": (
        "hooks/available.lua:3",
        available('if RUNTIME.osType:find("Windows") then print(1) end'),
    ),
    "a later branch of a renaming": (
        "hooks/available.lua:3",
        available('local a = RUNTIME.archType if a == "amd64" then a = "x64" elseif a == "aarch64" then a = "arm" end'),
    ),
    "a word that is passed to a local test": (
        "hooks/available.lua:3",
        available('local function is(name) return RUNTIME.osType == name end print(is("osx"))'),
    ),
    "a processor for a system": ("hooks/available.lua:3", available('print(RUNTIME.osType == "arm64")')),
    "a misspelt system": ("hooks/available.lua:3", available('print(OS_TYPE == "window")')),
    "through a global": ("hooks/available.lua:3", available('SYSTEM = RUNTIME.osType print(SYSTEM == "macOS")')),
    "RUNTIME as an argument": (
        "hooks/available.lua:3",
        available('local function is_mac(runtime) return runtime.osType == "Darwin" end is_mac(RUNTIME)'),
    ),
    "a field of a returned table": (
        "hooks/available.lua:3",
        available('print(util.host().os == "win32")', UTIL)
        | library("function M.host() return { os = RUNTIME.osType } end"),
    ),
    "the keys of a library's table": (
        "lib/util.lua:2",
        available("print(util.SUFFIXES[OS_TYPE])", UTIL) | library('M.SUFFIXES = { Windows = ".exe" }'),
    ),
    "a list that is passed beside it": (
        "hooks/available.lua:3",
        available('print(util.has({ "Linux" }, OS_TYPE))', UTIL) | library("function M.has() end"),
    ),
    "another spelling with another body": (
        "hooks/available.lua:3",
        available('if OS_TYPE == "windows" then print(1) end if OS_TYPE == "Windows" then print(2) end'),
    ),
    "a field of an object": (
        "lib/util.lua:3",
        available("util.new():show()", UTIL) | library(CLASS + 'function M:show() print(self.system == "Linux") end'),
    ),
    "a key of system and processor": (
        "hooks/available.lua:3",
        available('local key = OS_TYPE .. "-" .. ARCH_TYPE print(({ ["linux-amd64"] = 1, ["macos-arm64"] = 2 })[key])'),
    ),
}
SOUND["impossible-platform"] = {
    "a name in the message of a refusal": package(
        before='if OS_TYPE ~= "linux" then error("not on " .. (OS_TYPE == "windows" and "Windows" or "macOS")) end'
    ),
    "a table that corrects, or else the name itself": available(
        'print(({ x86_64 = "amd64" })[ARCH_TYPE] or ARCH_TYPE)'
    ),
    "a table that corrects, or else the right name": available('print(({ x86_64 = "amd64" })[ARCH_TYPE] or "amd64")'),
    "a table that corrects a variable": available(
        'local a, to = ARCH_TYPE, { x86_64 = "amd64" } if to[a] then a = to[a] end'
    ),
    "a name that was just assigned": available(
        'local a = RUNTIME.archType if a == "amd64" then a = "x86_64" end if a == "x86_64" then print(1) end'
    ),
    "after upper, and a part of a name": available(
        'if RUNTIME.osType:upper() == "WINDOWS" or RUNTIME.osType:find("win") then print(1) end'
    ),
    "a spelling that is only normalised": available('local a = RUNTIME.archType if a == "x86_64" then a = "amd64" end'),
    "spare keys beside the right one": available(
        'print(({ amd64 = "x64", x86_64 = "x64", arm64 = "arm", aarch64 = "arm" })[RUNTIME.archType])'
    ),
    "a function that renames": available('if util.system() == "macos" then print(1) end', UTIL)
    | library('function M.system() if RUNTIME.osType == "darwin" then return "macos" end return RUNTIME.osType end'),
    "a table that renames": available(
        'local s = ({ darwin = "macos" })[RUNTIME.osType] or RUNTIME.osType print(s == "macos")'
    ),
    "a function that also gets other values": available(
        'local function is_mac(s) return s == "osx" end is_mac(RUNTIME.osType) is_mac("osx")'
    ),
    "a variable that one branch renames": available(
        'local s if RUNTIME.osType == "darwin" then s = "mac" else s = RUNTIME.osType end print(s == "mac")'
    ),
    "a branch like the default": available(
        'if ARCH_TYPE == "x86_64" then print(1) elseif ARCH_TYPE == "arm64" then print(2) else print(1) end'
    ),
    "beside a test that works": available('print(OS_TYPE == "Windows" or os.getenv("OS") == "Windows_NT")'),
    "another spelling with the same body": available(
        'if OS_TYPE == "windows" then print(1) end if OS_TYPE == "Windows" then print(1) end'
    ),
    "a spare word passed beside the right one": available(
        'local function is(name) return OS_TYPE == name end print(is("osx") or is("darwin"))'
    ),
    "a field of another table": available('local host, file = { os = OS_TYPE }, {} print(host.os, file.os == "macos")'),
    "a field that is renamed": available(
        'local host = { os = OS_TYPE } if host.os == "darwin" then host.os = "mac" end print(host.os == "mac")'
    ),
    "a spelling that is only lowered": available('local s = OS_TYPE if s == "Linux" then s = s:lower() end'),
    "a list of the upstream's names": available('print(util.pick(ARCH_TYPE, { "x86_64", "aarch64" }))', UTIL)
    | library("function M.pick() end"),
    "a key with a renamed processor": available(
        'local cpu = ({ amd64 = "x64" })[ARCH_TYPE] or "" print(OS_TYPE .. "-" .. cpu == "linux-x64")'
    ),
}

FAULTY["exit-status"] = {
    "in assert": ("hooks/post_install.lua:3", on_unix('assert(os.execute("make"), "make failed")')),
    "with Lua 5.2's three results": (
        "hooks/post_install.lua:3",
        on_unix('local ok, _, code = os.execute("make") if not ok then error(tostring(code)) end'),
    ),
    "as a condition": ("hooks/post_install.lua:3", on_unix('if os.execute("make") then print(1) else error("no") end')),
    "through an alias, before or": (
        "hooks/post_install.lua:3",
        on_unix('local run = os.execute local _ = run("make") or error("no")'),
    ),
    "compared with true": ("hooks/post_install.lua:3", on_unix('if os.execute("make") ~= true then error("no") end')),
    "returned by a library's function": (
        "hooks/post_install.lua:3",
        on_unix('if not util.run("make") then error("no") end', UTIL)
        | library("function M.run(c) return os.execute(c) end"),
    ),
    "assigned in two branches": (
        "hooks/post_install.lua:3",
        on_unix(
            'local ok if dir == "" then ok = os.execute("a") else ok = os.execute("b") end if not ok then error("no") end'
        ),
    ),
    "passed to a local function": (
        "hooks/post_install.lua:3",
        on_unix(
            'local function must(ok) if not ok then error("no") end end must(os.execute("a")) must(os.execute("b"))'
        ),
    ),
    "after a right test of the same variable": (
        "hooks/post_install.lua:3",
        on_unix(
            'local ok = os.execute("a") if ok ~= 0 then error("a") end ok = os.execute("b") if not ok then error("b") end'
        ),
    ),
    "joined by and": ("hooks/post_install.lua:3", on_unix('local ok = os.execute("a") and os.execute("b") print(ok)')),
    "in a table's field": (
        "hooks/post_install.lua:3",
        on_unix('local result = { ok = os.execute("a") } assert(result.ok)'),
    ),
    "through pcall": ("hooks/post_install.lua:3", on_unix('local _, ok = pcall(os.execute, "a") assert(ok)')),
    "after or": ("hooks/post_install.lua:3", on_unix('local ok = dir == "" or os.execute("a") assert(ok)')),
    "not, and then a comparison": (
        "hooks/post_install.lua:3",
        on_unix('local ok = os.execute("a") if not ok and ok ~= 0 then error("no") end'),
    ),
    "through a library's alias": (
        "hooks/post_install.lua:3",
        on_unix('assert(util.run("a"))', UTIL) | library("M.run = os.execute"),
    ),
    "returned by a method": (
        "hooks/post_install.lua:3",
        on_unix('assert(util.new():run("a"))', UTIL) | library(CLASS + "function M:run(c) return os.execute(c) end"),
    ),
    "assigned over false": (
        "hooks/post_install.lua:3",
        on_unix('local ok = false if dir ~= "" then ok = os.execute("a") end assert(ok)'),
    ),
}
SOUND["exit-status"] = {
    "compared with 0 or true": on_unix(
        'local s = os.execute("make") if not (s == 0 or s == true) then error("no") end'
    ),
    "tested for nil and then for its size": on_unix(
        'local s = os.execute("make") if not s or s > 0 then error("no") end'
    ),
    "a function that compares with 0": on_unix('if not util.run("make") then error("no") end', UTIL)
    | library("function M.run(c) return os.execute(c) == 0 end"),
    "a variable that becomes a boolean": on_unix(
        'local ok = os.execute("make") ok = ok == 0 if not ok then error("no") end'
    ),
    "a local function that compares": on_unix(
        'local function good(s) return s == 0 or s == true end if not good(os.execute("a")) then error("no") end'
    ),
    "a test of its type": on_unix(
        'local s = os.execute("a") if type(s) == "number" then s = s == 0 end assert(s, "no")'
    ),
    "compared, or not used": on_unix(
        'assert(os.execute("make") == 0, "no") os.execute("true") print((os.execute("a") or 1) == 0)'
    ),
    "compared with a named 0": on_unix(
        'local SUCCESS = 0 local s = os.execute("a") if s and s ~= SUCCESS then error("no") end'
    ),
    "tested for truth and then compared": on_unix(
        'local function good(s) return s == 0 end local s = os.execute("a") assert(s and good(s))'
    ),
    "in arithmetic": on_unix('local s = os.execute("a") assert(s ~= nil and s % 256 == 0)'),
}

FAULTY["unsupported-idiom"] = {
    "table.unpack": ("hooks/post_install.lua:3", hook("PostInstall", "table.unpack({})")),
    "http.try_get": ("hooks/post_install.lua:3", hook("PostInstall", 'require("http").try_get({})')),
    "ctx:getInstalledVersions": ("hooks/post_install.lua:3", hook("PostInstall", "ctx:getInstalledVersions()")),
    "a format of read with no star": ("hooks/post_install.lua:3", hook("PostInstall", 'io.stdin:read("a")')),
    "a mode of io.open": ("hooks/post_install.lua:3", hook("PostInstall", 'io.open("f", "r+b")')),
    "a hexadecimal escape": ("hooks/post_install.lua:3", hook("PostInstall", 'print("\\x1b")')),
    "a frontier pattern": ("hooks/post_install.lua:3", hook("PostInstall", 'print(("a"):match("%f[%w]"))')),
    "a hyphen after a class in a set": ("hooks/post_install.lua:3", hook("PostInstall", 'string.find("a", "[%w-_]")')),
    "OS_TYPE while loading": ("hooks/available.lua:1", available("", top="local os_type = OS_TYPE")),
}
SOUND["unsupported-idiom"] = {
    "table.unpack with a fallback": hook("PostInstall", "local _ = table.unpack or unpack"),
    "utf8 that is tested first": hook("PostInstall", "if utf8 then utf8.char(1) end"),
    "patterns and escapes that work": hook(
        "PostInstall", 'print(("a"):match("[%w_-]"), ("a"):find("[%w-_]", 1, true), "\\\\x1b")'
    ),
    "a local that is named bit": hook("PostInstall", "local bit = {} print(bit.band)"),
}

FAULTY["pcall-upvalue"] = {
    "in a test": ("tests/a_test.lua:1", {"tests/a_test.lua": COUNTER % "pcall(error, 'x')"}),
    "through a local wrapper": (
        "hooks/post_install.lua:3",
        hook("PostInstall", COUNTER % "try(error)", top="local function try(f) return pcall(f) end"),
    ),
    "shared with a stub of os.execute": (
        "tests/a_test.lua:1",
        in_test("local n = 0 os.execute = function() n = n + 1 end pcall(error) plugin:Run() assert(n == 1)"),
    ),
    "shared with a function in an argument": (
        "tests/a_test.lua:1",
        in_test("local n = 0 load({ http = function() n = n + 1 end }) pcall(error) plugin:Run() assert(n == 1)"),
    ),
    "read through two local functions": (
        "tests/a_test.lua:1",
        in_test(
            "local n = 0 local function get() return n end local function show() print(get()) end pcall(error) n = 1 show()"
        ),
    ),
}
SOUND["pcall-upvalue"] = {
    "xpcall": {"tests/a_test.lua": COUNTER % "xpcall(error, tostring) local _ = pcall"},
    "a hook under pcall": {"tests/a_test.lua": COUNTER % "pcall(plugin.Available, plugin, {})"},
    "a variable that is set before the error": {
        "tests/a_test.lua": "local n pcall(function() n = 1 error() end) use(n)"
    },
    "a callback that has ended": in_test("local n = 0 each(list, function() n = n + 1 end) pcall(error) other(n)"),
    "a method that is not called again": in_test(
        "local n = 0 local t = { get = function() return n end } t.get() pcall(error) n = 1 other(n)"
    ),
    "a local callback that has ended": in_test(
        "local n = 0 local function bump() n = n + 1 end each(list, bump) pcall(error) other(n)"
    ),
    "a global function that is not called again": in_test(
        "local n = 0 function get() return n end local function show() get() end show() pcall(error) n = 1 other()"
    ),
}
