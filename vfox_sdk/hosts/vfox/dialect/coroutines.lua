-- Coroutines that keep the deadline, and whose errors name the author's line.
local rt = ...
local part = {}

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

function part.resume(thread, ...)
    local status = coroutine.status(thread)
    if status ~= "suspended" then
        return false, "can not resume a " .. (status == "dead" and "dead" or "running") .. " thread"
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
