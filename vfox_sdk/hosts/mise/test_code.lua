-- What a test file may do on mise, and the plugin may not: use `debug`, and change `RUNTIME`.
local rt, python = ...
local reflection = rt.use("hosts/mise/reflection")
local part = {}

-- The chunk names of the files that are test code.
local sources = {}

local library = { getmetatable = getmetatable, getfenv = reflection.getfenv, setfenv = reflection.setfenv }

--- As on vfox, `source` is the file's path with no "@", so that a test finds its helper in one way on both hosts.
function library.getinfo(which, what)
    local target = type(which) == "function" and which or reflection.true_level(tonumber(which) or 1)
    local info = target and debug.getinfo(target, what or "flnSu")
    if info and info.source then
        info.source = string.gsub(info.source, "^@", "")
    end
    return info
end

function library.traceback(message, level)
    local trace = rt.use("lua/stack").traceback((tonumber(level) or 1) - 1)
    return message ~= nil and rt.plain_text(message) .. "\n" .. trace or trace
end

function library.setmetatable(value, metatable)
    setmetatable(value, metatable)
    return true
end

for _, name in ipairs({ "getupvalue", "setupvalue" }) do
    library[name] = function(f, ...)
        if not reflection.is_ours(f) then
            return debug[name](f, ...)
        end
    end
end

function library.getlocal(wanted, index)
    local level = reflection.true_level(wanted) or rt.fail("bad argument #1 to 'getlocal' (level out of range)")
    local name, value = debug.getlocal(level, index)
    return name, value
end

-- The globals of test code are the plugin's, and `debug`.
local test_globals = setmetatable({ debug = library }, { __index = rt.globals, __newindex = rt.globals })

--- Gives a file's chunk the globals of test code, unless it is the plugin's own.
function part.adopt(chunk, path)
    if python("is_test_code", path, part.directory) then
        sources["@" .. path] = true
        setfenv(chunk, test_globals)
    end
end

--- Whether the innermost of the authors' functions is test code.
function part.is_running()
    local info = rt.frame(1, "S")
    return info ~= nil and sources[info.source] == true
end

return part
