dofile((debug.getinfo(1, "S").source:gsub("[^/\\]+$", "expect.lua")))
local here = debug.getinfo(1, "S").source

-- Errors name the author's line, in a tail call too, and gopher-lua counts `error` itself as a level.
fails("language_test.lua:5: ", function() return assert(false) end)
fails("language_test.lua:6: ", function() return ("x"):rep() end)
fails("language_test.lua:7: two", function() error("two", 2) end)
fails(here .. ":8: attempt to index a non-table object(nil)", function() return _G.missing.field end)
fails("attempt to call a non-function object", function() _G.missing() end)
fails("cannot perform concat operation", function() return "a" .. {} end)
fails("__len undefined", function() return #_G.missing end)
fails("string expected", assert, false, {})
fails("must be a number", function() for _ = 1, "2" do end end)
fails("value expected", tostring)

same("2,nil", (function(...) return arg.n end)(1, nil), (function(...) return arg, ... end)())
local _ENV = 5
same("5,6", _ENV, ({ _ENV = 6 })._ENV)
for _, source in ipairs({ "return 0x", "--[=x", "x = 'a", "x = [[", "(a) = 1", "for i = 1 do end", "goto nowhere", "break", "x = ~1", "function f() return ... end" }) do
    assert(not loadstring(source), source)
end
assert(loadstring("f()\n(g)()") and loadstring("local a=1x=2;;;return;"))
assert(loadstring("table.insert(t, x).field(a, b)"))
same("nil,reader function must return a string", load(function() return {} end))
assert(loadfile(here) and not loadfile(here .. ".missing"))
fails("no such file", dofile, here .. ".missing")

-- Environments and modules
local function constant() return 1 end
local environment = {}
same("true,true", setfenv(constant, environment) == constant, getfenv(constant) == environment)
fails("cannot change the environment", setfenv, print, {})
package.preload["old.style"] = function(name)
    module(name, package.seeall)
    answer = tostring(42)
end
same("42,old.,nil", require("old.style").answer, old.style._PACKAGE, answer)
package.preload.cyclic = function() require("cyclic") end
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
local function closure() return here end
same("here,new", debug.setupvalue(closure, 1, "new"), (select(2, debug.getupvalue(closure, 1))))
same("G,nil,nil", debug.getinfo(print).what, debug.getinfo(99), debug.getinfo(1, "?"))
fails("level out of range", debug.getlocal, 99, 1)
assert(debug.traceback("words"):find("^words\nstack traceback:\n.*language_test.lua:%d+"))
debug.setfenv(closure, environment)
assert(debug.getfenv(closure) == environment)
