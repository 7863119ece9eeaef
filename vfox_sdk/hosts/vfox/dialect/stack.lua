-- Errors and tracebacks that show the authors' code alone, by its whole path.
local rt = ...
local getinfo, sub, match = debug.getinfo, string.sub, string.match
local part = {}

local MOST_FRAMES = 20

-- Tests look for words in a message, so a fault gets gopher-lua's words. C Lua's name for the variable stays.
local WORDING = {
    index = "attempt to index a non-table object(%s)",
    call = "attempt to call a non-function object(%s)",
    concatenate = "cannot perform concat operation on a %s value",
    perform = "cannot perform arithmetic operation on a %s value",
    get = "__len undefined for a %s value",
}

local function reword(problem, keeps_variable)
    local place, verb, rest = match(problem, "^(.-: )attempt to (%a+) (.*)$")
    local kind = WORDING[verb] and match(rest, "a (%a+) value%)?$")
    if not kind then
        return problem
    end
    local variable = keeps_variable and not match(rest, "'_vfox_") and match(rest, "%a+ '[%w_]+'")
    return place .. string.format(WORDING[verb], kind) .. (variable and " (" .. variable .. ")" or "")
end

--- Mends a message of C Lua's own: it cuts long paths, and may point into our code.
function part.relocate(problem)
    local ours = match(problem, "^%[vfox%]:%-?%d+: (.*)")
    if ours then
        return reword(rt.where(1) .. ours, false)
    end
    local info = rt.frame(1, "S")
    if info and sub(problem, 1, #info.short_src) == info.short_src then
        problem = sub(info.source, 2) .. sub(problem, #info.short_src + 1)
    end
    return reword(problem, true)
end

function part.traceback(skip, thread)
    local lines = { "stack traceback:" }
    for level = 0, math.huge do
        local info = getinfo(thread or coroutine.running(), level, "Slnf")
        -- As on vfox, the trace of a hook ends with the hook.
        if not info or info.func == rt.try then
            break
        elseif #lines > MOST_FRAMES then
            lines[#lines + 1] = "\t..."
            break
        elseif info.source ~= rt.OURS and info.what ~= "C" then
            skip = skip - 1
            if skip < 0 then
                local name = info.name and not match(info.name, "^_vfox_") and "function '" .. info.name .. "'"
                local place = "\t" .. sub(info.source, 2) .. ":" .. info.currentline
                lines[#lines + 1] = name and place .. ": in " .. name or place
            end
        end
    end
    return table.concat(lines, "\n")
end

function part.describe(problem)
    local message = rt.plain_text(problem)
    local file, line = match(string.match(message, "^[^\n]*"), "^(.-%.lua):(%d+):")
    if not file then
        file, line = match(rt.where(1), "^(.*):(%d+): $")
    end
    return { message = message, file = file, line = tonumber(line), traceback = part.traceback(0) }
end

--- Fails where gopher-lua's stack of 256 calls would be full.
function part.check_depth()
    local depth = 0
    for level = 2, math.huge do
        local info = getinfo(level, "S")
        if not info then
            return
        elseif info.source ~= rt.OURS then
            depth = depth + 1
            -- One of them is the protected call that Python came in by.
            if depth > 257 then
                rt.fail("stack overflow")
            end
        end
    end
end

return part
