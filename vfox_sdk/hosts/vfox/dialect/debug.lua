-- gopher-lua's debug library. It never opens our own functions: their upvalues lead to Python.
local rt = ...
local reflection = rt.use("hosts/vfox/dialect/reflection")
local part = { getmetatable = getmetatable, setmetatable = reflection.attach, getfenv = reflection.getfenv }

function part.setfenv(f, environment)
    reflection.setfenv(f, environment)
end

--- C Lua's level, seen from our caller, for a level that counts only the frames which gopher-lua has too.
local function true_level(wanted)
    for level = 2, math.huge do
        local info = debug.getinfo(level, "S")
        if not info then
            return nil
        elseif info.source ~= rt.OURS then
            wanted = wanted - 1
            if wanted <= 0 then
                return level - 1, info.what ~= "C"
            end
        end
    end
end

function part.getinfo(which, what)
    what = rt.optional_text(what, 2, "getinfo", "Slunf")
    if type(which) ~= "function" then
        which = rt.integer(which, 1, "getinfo") == 0 and part.getinfo or true_level(which)
    end
    if not which or string.find(what, "[^Slunf]") then
        return nil
    end
    local real = debug.getinfo(which, "Slunf")
    local info = { what = "", source = "", currentline = 0, nups = 0, linedefined = 0, lastlinedefined = 0 }
    local is_authors = reflection.is_authors(real.func)
    local function wants(letter)
        return string.find(what, letter)
    end
    if wants("S") and is_authors then
        info.what, info.source = "Lua", string.sub(real.source, 2)
        info.linedefined, info.lastlinedefined = real.linedefined, real.lastlinedefined
    elseif wants("S") then
        info.what = "G"
    end
    info.currentline = wants("l") and real.currentline or 0
    info.nups = wants("u") and real.nups or 0
    info.name, info.func = wants("n") and real.name, wants("f") and real.func
    return info
end

function part.traceback(message, level)
    local skip = rt.integer(level, 2, "traceback", 1) - 1
    local trace = rt.use("lua/stack").traceback(skip, type(message) == "thread" and message or nil)
    return type(message) == "string" and message ~= "" and message .. "\n" .. trace or trace
end

--- Whether a variable is C Lua's or the translation's, and not the author's.
local function is_hidden(name)
    return name == "_ENV" or string.find(name, "^_vfox_") or string.find(name, "^%(%*")
end

--- Finds the nth variable that the author declared. `get` gives the name and value in a slot.
local function variable(get, nth)
    for slot = 1, math.huge do
        local name, value = get(slot)
        if not name then
            return nil
        elseif not is_hidden(name) then
            nth = nth - 1
            if nth == 0 then
                return name, value, slot
            end
        end
    end
end

--- The name and value of a local, its slot, and the level of its frame as our caller sees that.
local function find_local(level, nth)
    local found, is_authors = true_level(rt.integer(level, 1, "getlocal"))
    if not found then
        rt.fail("bad argument #1 to getlocal (level out of range)")
    end
    local name, value, slot = variable(function(slot)
        if is_authors then
            -- This function and `variable` are two more levels.
            local name, value = debug.getlocal(found + 2, slot)
            return name, value
        end
    end, nth)
    return name, value, slot, found - 1
end

local function find_upvalue(f, nth)
    if reflection.is_authors(rt.check_function(f, 1, "getupvalue")) then
        return variable(function(slot)
            return debug.getupvalue(f, slot)
        end, nth)
    end
end

function part.getlocal(level, nth)
    local name, value = find_local(level, nth)
    return name, value
end

function part.setlocal(level, nth, value)
    local name, _, slot, found = find_local(level, nth)
    return name and (debug.setlocal(found, slot, value))
end

function part.getupvalue(f, nth)
    local name, value = find_upvalue(f, nth)
    return name, value
end

function part.setupvalue(f, nth, value)
    local name, _, slot = find_upvalue(f, nth)
    return name and debug.setupvalue(f, slot, value)
end

return part
