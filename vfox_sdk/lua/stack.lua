-- Errors and tracebacks that show the authors' code alone, by its whole path.
--
-- Each function looks at the running thread, or at `thread` if it is given.
local rt = ...
local sub, match = string.sub, string.match
local part = {}

local MOST_FRAMES = 20

local function frame_at(level, what, thread)
    if thread then
        return debug.getinfo(thread, level, what)
    end
    local info = debug.getinfo(level + 1, what)
    return info
end

local function is_authors(info)
    return info.source ~= rt.OURS and (info.what == "Lua" or info.what == "main")
end

-- The kind of an error by the C function that raised it, on a host that gives authors those functions.
local KINDS = { [error] = "raised", [assert] = "raised", [require] = "missing" }

local function kind_by_raiser(thread)
    local raiser
    for level = 0, math.huge do
        local info = frame_at(level, "Sf", thread)
        if raiser then
            return info and info.source ~= rt.OURS and KINDS[raiser]
        elseif not info or is_authors(info) then
            return false
        elseif info.what == "C" then
            raiser = info.func
        end
    end
end

--- An error of C Lua's own and its kind. Its message may point into our code, and has long paths cut short.
function part.relocate(problem, thread)
    local kind = kind_by_raiser(thread) or "crash"
    local ours = match(problem, "^%[vfox%]:%-?%d+: (.*)")
    if ours then
        problem = rt.where(1, thread) .. ours
    elseif sub(problem, 1, 3) == "..." or sub(problem, 1, 1) == "[" then
        -- With a level, `error` names one of the callers.
        for nth = 1, MOST_FRAMES do
            local info = rt.frame(nth, "S", thread)
            if info and sub(problem, 1, #info.short_src) == info.short_src and match(info.source, "^@") then
                problem = sub(info.source, 2) .. sub(problem, #info.short_src + 1)
                break
            end
        end
    end
    return rt.reword and rt.reword(problem, not ours) or problem, kind
end

--- The authors' frames as text, less the first `skip`.
function part.traceback(skip, thread)
    local lines = { "stack traceback:" }
    for level = 0, math.huge do
        local info = frame_at(level, "Slnf", thread)
        -- The trace of a hook ends with the hook.
        if not info or info.func == rt.try then
            break
        elseif #lines > MOST_FRAMES or level > 50 * MOST_FRAMES then
            lines[#lines + 1] = "\t..."
            break
        elseif is_authors(info) then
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

--- A failure, as parts hand it to each other and to Python: `{ kind, message, file, line, traceback }`.
function part.describe(problem, kind, thread)
    local message = rt.plain_text(problem)
    local file, line = match(match(message, "^[^\n]*"), "^(.-%.lua):(%d+):")
    if not file then
        file, line = match(rt.where(1, thread), "^(.*):(%d+): $")
    end
    local traceback = part.traceback(0, thread)
    return { kind = kind, message = message, file = file, line = tonumber(line), traceback = traceback }
end

--- The authors' innermost frames as `{ file, line }` pairs: those of the hook, if it runs in a thread of its own.
function part.places(count)
    local places = {}
    for nth = 1, count do
        local info = rt.frame(nth, "Sl", rt.hook_thread)
        places[nth] = info and { sub(info.source, 2), info.currentline }
    end
    return places
end

return part
