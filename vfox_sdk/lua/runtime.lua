-- The first part of every VM: the door to Python, errors, the deadline, and the loader of the other parts.
--
-- Our parts keep C Lua's own globals, which authors never see, so nothing that a test replaces can reach us.
-- For the same reason they never call a string's methods: those come from the authors' `string` table.
local serve, tick, part_bytecode = ...
local error, type, xpcall, getinfo, sub = error, type, xpcall, debug.getinfo, string.sub
local OURS = "=[vfox]"

-- `globals` is what authors see. `opaque` has the metatables of the tables that stand for userdata.
local rt = { globals = {}, opaque = {}, OURS = OURS }

-- Most VMs end before their garbage matters, so the first collection waits for 200 times this empty VM's size.
collectgarbage("setpause", 20000)
collectgarbage()
collectgarbage("setpause", 400)

-- Set while an error that Lua must not catch is on its way out: "abort" or "memory".
local stopping

local function abort()
    stopping = "abort"
    error(rt)
end

--- Describes the nth function of the authors' on the stack.
function rt.frame(nth, what)
    for level = 2, math.huge do
        local info = getinfo(level, what)
        if not info then
            return nil
        elseif info.source ~= OURS and info.what ~= "C" then
            if nth <= 1 then
                return info
            end
            nth = nth - 1
        end
    end
end

local function where(nth)
    local info = rt.frame(nth, "Sl")
    return info and sub(info.source, 2) .. ":" .. info.currentline .. ": " or ""
end
rt.where = where

--- Raises an error at the author's line.
local function fail(message)
    rt.raised = where(1) .. message
    error(rt.raised, 0)
end
rt.fail = fail

local function served(ok, ...)
    if ok then
        return ...
    elseif ok == nil then
        abort()
    end
    fail((...))
end

local parts = {}

--- The functions of a part. Its chunk gets `rt`, and a function that calls its Python services.
local function use(name)
    local part = parts[name]
    if not part then
        part = assert(load(part_bytecode(name), OURS, "b"))(rt, function(...)
            return served(serve(name, ...))
        end)
        parts[name] = part or {}
    end
    return part
end
rt.use = use

--- Fills a library with functions that load their part when first called.
function rt.lazily(library, name, ...)
    local keys = { ... }
    for i = 1, #keys do
        local key = keys[i]
        library[key] = function(...)
            return (parts[name] or use(name))[key](...)
        end
    end
    return library
end

-- Asking Python costs more than a thousand instructions do, so we ask rarely, but at least once a second.
local time, second, countdown = os.time, 0, 0
local function watch_deadline()
    countdown = countdown - 1
    if stopping or countdown < 0 or time() ~= second then
        countdown, second = 100, time()
        if stopping or not tick() then
            abort()
        end
    end
end

function rt.watch(thread)
    debug.sethook(thread, watch_deadline, "", 1000)
end

--- The message handler of every protected call: C Lua's own errors get the author's whole path and line.
function rt.locate(problem)
    if type(problem) == "string" and problem ~= rt.raised then
        return use("hosts/vfox/dialect/stack").relocate(problem)
    end
    return problem
end

local function must_stop(problem)
    -- The only userdata that can be raised is a Python exception.
    stopping = stopping or (type(problem) == "userdata" and "abort") or (problem == "not enough memory" and "memory")
    return stopping
end
rt.must_stop = must_stop

--- Passes on the results of a protected call, unless the error is one that Lua must not catch.
local function settle(ok, ...)
    if stopping or (not ok and must_stop(...)) then
        error((...), 0)
    end
    return ok, ...
end
rt.settle = settle

local function describe(problem)
    return must_stop(problem) and problem or use("hosts/vfox/dialect/stack").describe(rt.locate(problem))
end

--- Like pcall, but a failure is a table with its message, file, line and traceback.
function rt.try(f, ...)
    return settle(xpcall(f, describe, ...))
end

local function finish(ok, ...)
    local reason = stopping or (not ok and must_stop(...))
    stopping = nil
    if reason == "memory" then
        collectgarbage()
    end
    if reason then
        return reason, type((...)) == "userdata" and ... or nil
    elseif not ok and type((...)) ~= "table" then
        return "failed", { message = "stack overflow" }
    end
    return ok and "ok" or "failed", ...
end

local function call(name, key, ...)
    return use(name)[key](...)
end

use("hosts/vfox/dialect/tables")
use("hosts/vfox/dialect/base")
use("hosts/vfox/dialect/strings")
use("hosts/vfox/dialect/loading")
rt.watch(coroutine.running())

return function(...)
    return finish(xpcall(call, describe, ...))
end
