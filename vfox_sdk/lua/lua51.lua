-- The first part of a Lua 5.1 VM. Authors keep the real globals, as they do on a host that runs C Lua, so our parts
-- get a copy that no author can change. It has the few ways of Lua 5.2 that `runtime.lua` relies on.
local part_code = ...

local own = { AUTHORS_GLOBALS = _G }
for name, value in next, _G do
    own[name] = value
end
for _, name in ipairs({ "coroutine", "debug", "io", "math", "os", "string", "table" }) do
    local library = {}
    for key, value in next, _G[name] do
        library[key] = value
    end
    own[name] = library
end
own._G, own.table.unpack = own, unpack
setfenv(1, own)

function own.load(code, name)
    local chunk, problem = loadstring(code, name)
    return chunk and setfenv(chunk, own), problem
end

local plain_xpcall = xpcall

function own.xpcall(f, handler, ...)
    local count = select("#", ...)
    if count == 0 then
        return plain_xpcall(f, handler)
    end
    local arguments = { ... }
    return plain_xpcall(function()
        return f(unpack(arguments, 1, count))
    end, handler)
end

--- Text does not compile when C's stack is nearly full, as it is in the handler of an overflow. Bytecode loads.
local function part_chunk(name)
    return load(part_code(name), "=[vfox]") or assert(load(part_code(name, true)))
end

local function passed_on(ok, ...)
    if not ok then
        error((...), 0)
    end
    return ...
end

-- Authors may change anything in this state, so it serves one VM alone.
return function(serve, tick, language_part)
    local enter = part_chunk("lua/runtime")(serve, tick, language_part, part_chunk, {})
    -- Before each call, lupa reads a global of the main thread, and an error from an author's metatable there would end
    -- the process. So that thread keeps our globals, and each call runs in one that has the authors'.
    local hook, mask, count = debug.gethook()
    debug.sethook()
    setfenv(0, own)
    return function(...)
        local thread = coroutine.create(enter)
        debug.setfenv(thread, AUTHORS_GLOBALS)
        debug.sethook(thread, hook, mask, count)
        return passed_on(coroutine.resume(thread, ...))
    end
end
