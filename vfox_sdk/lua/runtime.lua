-- The core of every VM: the door to Python, errors, the deadline, and the loader of the other parts.
--
-- A part is one of our Lua files. Its chunk gets `rt` and `python`, and returns the table of its functions.
-- `python(method, ...)` calls the `Services` class of the Python file with the part's name; `vm.py` says what crosses.
--
-- Parts have globals of their own, which authors never see, so nothing that a test replaces can reach us.
-- For the same reason they never call a string's methods: those come from the authors' `string` table.
--
-- `rt` holds what parts on every host share. This file defines:
--   use(name)                     the functions of a part, which is loaded the first time
--   lazily(library, name, ...)    fills a library with functions that load their part when called
--   frame(nth, what, thread)      describes the nth function of the authors' on the stack
--   where(nth, thread)            that function's "file:line: "
--   fail(message, kind)           raises an error at the author's line
--   mark(problem, kind)           notes the kind of an error that is about to be raised
--   try(f, ...)                   like pcall, but an error becomes a failure (see `stack.lua`)
--   locate, must_stop, settle     the pieces of a protected call for authors
--   watch(thread)                 makes a coroutine keep the deadline
--   counters(key, size)           the counts of a file's probes
--   raw_text(value)               C Lua's `tostring`, whatever the value's metatable says
--   lasting                       a table that later VMs may inherit, for constants that authors never see
--   OURS                          the source name of our own code
-- The host's language part adds:
--   globals, loaded               the authors' `_G` and `package.loaded`
--   plain_text(value)             a value as text, without its metamethods
--   provide(name, part)           makes `require(name)` give what the part's `open` returns
--   raise(message, kind)          how a failed service is raised, if not with `fail`
--   reword(message, is_authors)   the host's wording of C Lua's own errors, if it has one
--   type_of(value)                the type that authors see
--   hook_thread                   the coroutine of the running hook, if hooks get one
-- An observer may add:
--   on_result(result)             called by the host's loader with each hook's result, as the hook gave it
--   on_options(options)           called with each table of options that a hook is given
local serve, tick, language_part, part_chunk, lasting = ...
local error, type, xpcall, getinfo, sub = error, type, xpcall, debug.getinfo, string.sub
local OURS = "=[vfox]"
local PYTHON_OBJECT = debug.getregistry().POBJECT

local rt = { OURS = OURS, lasting = lasting }

-- Set while an error that Lua must not catch is on its way out: "abort" or "memory".
local stopping

local function abort()
    stopping = "abort"
    error(rt)
end

function rt.frame(nth, what, thread)
    for level = 0, math.huge do
        local info
        if thread then
            info = getinfo(thread, level, what)
        else
            info = getinfo(level, what)
        end
        if not info then
            return nil
        elseif info.source ~= OURS and (info.what == "Lua" or info.what == "main") then
            if nth <= 1 then
                return info
            end
            nth = nth - 1
        end
    end
end

local function where(nth, thread)
    local info = rt.frame(nth, "Sl", thread)
    return info and sub(info.source, 2) .. ":" .. info.currentline .. ": " or ""
end
rt.where = where

-- The latest error whose kind is known, and the latest one that was a crash. `LuaError` lists the kinds.
local marked, marked_kind, last_crash = nil, "crash", nil

local function mark(problem, kind)
    marked, marked_kind = problem, kind
    last_crash = kind == "crash" and problem or last_crash
    return problem
end
rt.mark = mark

local function fail(message, kind)
    error(mark(where(1) .. message, kind or "crash"), 0)
end
rt.fail, rt.raise = fail, fail

local function served(ok, ...)
    if ok then
        return ...
    elseif ok == nil then
        abort()
    end
    rt.raise(...)
end

local parts = {}

local function use(name)
    local part = parts[name]
    if not part then
        part = part_chunk(name)(rt, function(...)
            return served(serve(name, ...))
        end) or {}
        parts[name] = part
    end
    return part
end
rt.use = use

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

--- The message handler of every protected call: C Lua's own errors get their kind, and the author's whole path.
function rt.locate(problem, thread)
    if type(problem) == "string" and problem ~= marked then
        return mark(use("lua/stack").relocate(problem, thread))
    end
    return problem
end

local function must_stop(problem)
    local is_python_exception = type(problem) == "userdata" and debug.getmetatable(problem) == PYTHON_OBJECT
    stopping = stopping or (is_python_exception and "abort") or (problem == "not enough memory" and "memory")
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

local function kind_of(problem)
    if not rawequal(problem, marked) then
        return "crash"
    end
    -- A crash that is caught and raised again is still what the user sees.
    local repeats_crash = type(problem) == "string"
        and type(last_crash) == "string"
        and string.find(problem, last_crash, 1, true)
    return repeats_crash and "crash" or marked_kind
end

--- The failure for an error that is being raised, or that has ended `thread`.
function rt.describe(problem, thread)
    if must_stop(problem) then
        return problem
    end
    problem = rt.locate(problem, thread)
    return use("lua/stack").describe(problem, kind_of(problem), thread)
end
local describe = rt.describe

function rt.try(f, ...)
    return settle(xpcall(f, describe, ...))
end

function rt.raw_text(value)
    local meta = debug.getmetatable(value)
    if not meta then
        return tostring(value)
    end
    debug.setmetatable(value, nil)
    local text = tostring(value)
    debug.setmetatable(value, meta)
    return text
end

local counts = {}

function rt.counters(key, size)
    local hits = counts[key] or {}
    for i = #hits + 1, size do
        hits[i] = 0
    end
    counts[key] = hits
    return hits
end

parts["lua/runtime"] = {
    counts = function()
        return counts
    end,
}

local function finish(ok, ...)
    local reason = stopping or (not ok and must_stop(...))
    stopping = nil
    if reason == "memory" then
        collectgarbage()
    end
    if reason then
        return reason, type((...)) == "userdata" and ... or nil
    elseif not ok and type((...)) ~= "table" then
        return "failed", { kind = "crash", message = "stack overflow" }
    end
    return ok and "ok" or "failed", ...
end

local function call(name, key, ...)
    return use(name)[key](...)
end

use(language_part)
debug.sethook(watch_deadline, "", 1000)

return function(...)
    return finish(xpcall(call, describe, ...))
end
