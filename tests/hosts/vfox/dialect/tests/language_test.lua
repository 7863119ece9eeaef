dofile((debug.getinfo(1, "S").source:gsub("[^/\\]+$", "expect.lua")))
local here = debug.getinfo(1, "S").source

--- Asserts that a function fails with an error that names its second line.
local function fails_in_its_body(words, f)
    fails(here .. ":" .. debug.getinfo(f, "S").linedefined + 1 .. ": " .. words, f)
end

-- Errors name the author's line, in a tail call too, and gopher-lua counts `error` itself as a level.
fails_in_its_body("assertion failed", function()
    return assert(false)
end)
fails_in_its_body("bad argument", function()
    return ("x"):rep()
end)
fails_in_its_body("two", function()
    error("two", 2)
end)
fails_in_its_body("attempt to index a non-table object(nil)", function()
    return _G.missing.field
end)
fails_in_its_body("cannot perform", function()
    return _G.missing + 1
end)
fails_in_its_body("__len undefined", function()
    return #_G.missing
end)

-- They have gopher-lua's words.
fails("attempt to call a non-function object", function()
    _G.missing()
end)
fails("cannot perform concat operation", function()
    return "a" .. {}
end)
fails("__len undefined", function()
    return #_G.missing
end)
fails("string expected", assert, false, {})
fails("must be a number", function()
    for _ = 1, "2" do
    end
end)
fails("value expected", tostring)

-- A function with `...` has `arg`, unless it uses `...` too.
same(
    "2",
    (function(...)
        return arg.n
    end)(1, nil)
)
same(
    "nil",
    (function(...)
        return arg, ...
    end)()
)

-- `_ENV` is a plain name.
local _ENV = 5
same("5", _ENV)
same("6", ({ _ENV = 6 })._ENV)

-- What the parser refuses, and what it takes.
for _, source in ipairs({
    "return 0x",
    "--[=x",
    "x = 'a",
    "x = [[",
    "(a) = 1",
    "for i = 1 do end",
    "goto nowhere",
    "break",
    "x = ~1",
    "function f() return ... end",
}) do
    assert(not loadstring(source), source)
end
assert(loadstring("f()\n(g)()") and loadstring("local a=1x=2;;;return;"))
assert(loadstring("table.insert(t, x).field(a, b)"))

-- Loading
same(
    "nil,reader function must return a string",
    load(function()
        return {}
    end)
)
assert(loadfile(here) and not loadfile(here .. ".missing"))
fails("no such file", dofile, here .. ".missing")

-- Environments and modules
local function constant()
    return 1
end
local environment = {}
same("true", setfenv(constant, environment) == constant)
same("true", getfenv(constant) == environment)
fails("cannot change the environment", setfenv, print, {})
package.preload["old.style"] = function(name)
    module(name, package.seeall)
    answer = tostring(42)
end
same("42", require("old.style").answer)
same("old.", old.style._PACKAGE)
same("nil", answer)
package.preload.cyclic = function()
    require("cyclic")
end
fails("loop or previous error", require, "cyclic")
fails("not supported", package.loadlib)
package.path = 1
fails("package.path must be a string", require, "anything")

-- The debug library
local function inspect(first)
    debug.setlocal(1, 1, "changed")
    return first, debug.getinfo(1).what, debug.getlocal(1, 1)
end
same("changed,Lua,first,changed", inspect("given"))
local function closure()
    return here
end
same("here", debug.setupvalue(closure, 1, "new"))
same("new", (select(2, debug.getupvalue(closure, 1))))
same("G", debug.getinfo(print).what)
same("nil", debug.getinfo(99))
same("nil", debug.getinfo(1, "?"))
fails("level out of range", debug.getlocal, 99, 1)
assert(debug.traceback("words"):find("^words\nstack traceback:\n.*language_test.lua:%d+"))
debug.setfenv(closure, environment)
assert(debug.getfenv(closure) == environment)

-- An address has Go's form on every system.
assert(tostring({}):find("^table: 0x[1-9a-f][0-9a-f]*$"))
assert(tostring(print):find("^function: 0x[1-9a-f][0-9a-f]*$"))
assert(tostring(newproxy(false)):find("^userdata: 0x[1-9a-f][0-9a-f]*$"))
