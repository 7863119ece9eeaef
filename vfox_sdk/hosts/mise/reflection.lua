-- The functions that could open our own code to an author: its globals and upvalues lead to Python.
local rt = ...
local part = {}

--- Whether a function is one of ours, which stands for a C function of mise's.
function part.is_ours(f)
    return debug.getinfo(f, "S").source == rt.OURS
end

--- The true level, seen from our caller, for a level that does not count our own frames.
function part.true_level(wanted)
    for level = 2, math.huge do
        local info = debug.getinfo(level, "S")
        if not info then
            return nil
        elseif info.source ~= rt.OURS and info.what ~= "tail" then
            wanted = wanted - 1
            if wanted <= 0 then
                return level - 1
            end
        end
    end
end

--- The function that an argument of getfenv or setfenv names, or 0 for the running thread.
local function target_of(which, name)
    if type(which) == "function" then
        return which
    end
    local wanted = tonumber(which) or rt.fail("bad argument #1 to '" .. name .. "' (number expected)")
    if wanted == 0 then
        return 0
    end
    local level = wanted > 0 and part.true_level(wanted)
    return level and debug.getinfo(level, "f").func or rt.fail("bad argument #1 to '" .. name .. "' (invalid level)")
end

function part.getfenv(which)
    local target = target_of(which or 1, "getfenv")
    return getfenv(target ~= 0 and part.is_ours(target) and 0 or target)
end

function part.setfenv(which, environment)
    local target = target_of(which, "setfenv")
    if target ~= 0 and part.is_ours(target) then
        rt.fail("'setfenv' cannot change environment of given object")
    end
    return setfenv(target, environment)
end

-- Lua 5.1 does not verify bytecode, and a forged chunk could reach any memory. Only what `dump` gave is loaded.
local dumped = {}

function part.dump(f)
    if type(f) == "function" and part.is_ours(f) then
        rt.fail("unable to dump given function")
    end
    local bytecode = string.dump(f)
    dumped[bytecode] = true
    return bytecode
end

function part.loadstring(source, name)
    if type(source) == "string" and string.byte(source) == 27 and not dumped[source] then
        return nil, "attempt to load a binary chunk"
    end
    return loadstring(source, name)
end

function part.load(reader, name)
    if type(reader) ~= "function" then
        rt.fail("bad argument #1 to 'load' (function expected, got " .. type(reader) .. ")")
    end
    local pieces = {}
    while true do
        local ok, piece = rt.settle(pcall(reader))
        if not ok then
            return nil, piece
        elseif piece == nil or piece == "" then
            return part.loadstring(table.concat(pieces), name or "=(load)")
        elseif type(piece) ~= "string" and type(piece) ~= "number" then
            return nil, "reader function must return a string"
        end
        pieces[#pieces + 1] = piece
    end
end

return part
