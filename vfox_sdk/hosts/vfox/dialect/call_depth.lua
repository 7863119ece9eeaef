-- Counts the calls that would be on gopher-lua's stack. Ours also has our own functions and callers of tail calls.
local rt = ...
local part = {}

-- Counting takes time by the square of the depth. Only a chain of tail calls gets this deep without an error.
local MOST_LEVELS = 2000

--- Whether the caller's `level` made the call in `return $pass(f())`. Then `pass` is the last value in its frame.
local function is_in_tail_call(level, pass)
    local last_value
    for slot = 1, math.huge do
        local name, value = debug.getlocal(level + 1, slot)
        if not name then
            return rawequal(last_value, pass)
        end
        last_value = value
    end
end

--- Fails if there are more than `most_calls`. Gives the least depth of our stack at which that could change, or nil.
function part.check(most_calls, pass)
    -- The protected call that Python came in by does not count.
    local calls = -1
    for level = 1, MOST_LEVELS do
        local info = debug.getinfo(level, "S")
        if not info then
            return level - 2 + most_calls - calls
        elseif info.source ~= rt.OURS and not is_in_tail_call(level, pass) then
            calls = calls + 1
            if calls > most_calls then
                rt.fail("stack overflow")
            end
        end
    end
end

return part
