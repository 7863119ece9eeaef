-- Coroutines that keep the deadline, whose errors name the author's line, and that break where gopher-lua's do.
local rt = ...
local part = {}

local BROKEN = "runtime error: invalid memory address or nil pointer dereference "
    .. "(gopher-lua can't resume a coroutine that yielded inside pcall, a metamethod, an iterator or a callback)"

-- The coroutines that have yielded where gopher-lua can't go on, as a set.
local broken = setmetatable({}, { __mode = "k" })

local function passed_on(ok, ...)
    if not ok then
        error((...), 0)
    end
    return ...
end

function part.create(f)
    rt.check_function(f, 1, "create")
    local thread = coroutine.create(function(...)
        return passed_on(xpcall(f, rt.locate, ...))
    end)
    rt.watch(thread)
    return thread
end

--- Whether only plain calls between the author's functions led to the caller. In gopher-lua, Go makes all others.
local function has_only_plain_calls()
    -- Level 2 is `yield`. The last two are the `xpcall` in `create`, and its caller.
    local level = 3
    while debug.getinfo(level + 2, "") do
        local info = debug.getinfo(level, "Sn")
        local is_implicit = info.namewhat == "metamethod" or info.namewhat == "for iterator"
        if is_implicit or info.what == "C" or info.source == rt.OURS then
            return false
        end
        level = level + 1
    end
    return true
end

function part.yield(...)
    local thread = part.running() or rt.fail("can not yield from outside of a coroutine")
    if not has_only_plain_calls() then
        broken[thread] = true
    end
    return coroutine.yield(...)
end

function part.resume(thread, ...)
    local status = coroutine.status(thread)
    if status ~= "suspended" then
        return false, "can not resume a " .. (status == "dead" and "dead" or "running") .. " thread"
    elseif broken[thread] then
        rt.fail(BROKEN)
    end
    return rt.settle(coroutine.resume(thread, ...))
end

function part.running()
    local thread, is_main = coroutine.running()
    return not is_main and thread or nil
end

function part.wrap(f)
    local thread = part.create(f)
    return function(...)
        return passed_on(part.resume(thread, ...))
    end
end

return part
