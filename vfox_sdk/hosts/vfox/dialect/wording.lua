-- gopher-lua's words for faults, since tests look for them in a message.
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

--- A message of C Lua's in gopher-lua's words. C Lua's name for the variable stays, if it is the author's.
function part.reword(problem, is_authors)
    local place, verb, rest = match(problem, "^(.-: )attempt to (%a+) (.*)$")
    local kind = WORDING[verb] and match(rest, "a (%a+) value%)?$")
    if not kind then
        return problem
    end
    local variable = is_authors and not match(rest, "'_vfox_") and match(rest, "%a+ '[%w_]+'")
    return place .. string.format(WORDING[verb], kind) .. (variable and " (" .. variable .. ")" or "")
end

return part
