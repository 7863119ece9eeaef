-- gopher-lua's words for faults, since tests look for them in a message, and its limit on the depth of calls.
local rt = ...
local match = string.match
local part = {}

local WORDING = {
    index = "attempt to index a non-table object(%s)",
    call = "attempt to call a non-function object(%s)",
    concatenate = "cannot perform concat operation on a %s value",
    perform = "cannot perform arithmetic operation on a %s value",
    get = "__len undefined for a %s value",
}

--- C Lua's name for the variable stays, if it is the author's.
function part.reword(problem, is_authors)
    local place, verb, rest = match(problem, "^(.-: )attempt to (%a+) (.*)$")
    local kind = WORDING[verb] and match(rest, "a (%a+) value%)?$")
    if not kind then
        return problem
    end
    local variable = is_authors and not match(rest, "'_vfox_") and match(rest, "%a+ '[%w_]+'")
    return place .. string.format(WORDING[verb], kind) .. (variable and " (" .. variable .. ")" or "")
end

--- Fails where gopher-lua's stack of 256 calls would be full.
function part.check_depth()
    local depth = 0
    for level = 2, math.huge do
        local info = debug.getinfo(level, "S")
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
