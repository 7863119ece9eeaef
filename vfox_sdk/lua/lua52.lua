-- The first part of a Lua 5.2 state, which serves one VM after another.
--
-- Making a state and loading our parts into it would be most of the cost of a small test file. So the parts' code
-- stays, and each VM runs it anew, which gives it new tables and functions throughout. That is a fresh start because
-- authors have globals of their own here, and never see the real ones.
local part_code = ...
local chunks, lasting = {}, {}

--- Text does not compile when C's stack is nearly full, as it is in the handler of an overflow. Bytecode loads.
local function part_chunk(name)
    chunks[name] = chunks[name] or load(part_code(name), "=[vfox]") or assert(load(part_code(name, true)))
    return chunks[name]
end

local function start(serve, tick, language_part)
    return part_chunk("lua/runtime")(serve, tick, language_part, part_chunk, lasting)
end

--- Ends a VM. All that authors can change outside their own values is the metatable that a whole type shares.
local function clear()
    debug.sethook()
    debug.setmetatable(nil, nil)
    for _, sample in ipairs({ true, 0, "", start, (coroutine.running()) }) do
        debug.setmetatable(sample, nil)
    end
    collectgarbage()
end

return start, clear
