-- Sets a VM up as mise's: C Lua 5.1 with no `debug`, and with whatever reaches outside the VM led through Python.
--
-- Besides what `lua/runtime.lua` lists, this host's parts share:
--   is_in_plugin      true while the plugin loads or a hook runs, and false in a test's own code
--   test_code         the part of that name, in a VM that runs a test file
--   load_file(path)   the chunk of a file, or nil and why it has none
--   plugin_folder     the name of the plugin's folder, which mise knows it by
--   release()         mise's name and version, for a message about what it lacks or refuses
--   log(level, ...)   writes a line of the log
--   print(...)        mise's `print`, which is `log.info`
local rt, python = ...
local globals = AUTHORS_GLOBALS
local values = rt.use("hosts/mise/values")
local settle, locate = rt.settle, rt.locate
local loaded = package.loaded

rt.globals, rt.loaded, rt.type_of = globals, loaded, type
rt.plain_text, rt.raise = values.plain_text, values.fail

function rt.release()
    return python("release")
end

globals.debug, loaded.debug = nil, nil
globals.python, loaded.python = nil, nil

-- Protected calls and coroutines pass on the errors that Lua must not catch.

function globals.pcall(...)
    local f = ...
    -- A C function's message would name the frame that stands between us and it.
    if type(f) == "function" and debug.getinfo(f, "S").what ~= "C" then
        return settle(xpcall(f, locate, select(2, ...)))
    end
    return settle(pcall(...))
end

function globals.xpcall(f, handler)
    return settle(xpcall(f, function(problem)
        if rt.must_stop(problem) then
            return problem
        end
        return (handler(locate(problem)))
    end))
end

function globals.coroutine.create(f)
    local thread = coroutine.create(f)
    rt.watch(thread)
    return thread
end

local function resumed(thread, ok, ...)
    if ok then
        return settle(ok, ...)
    end
    return settle(false, rt.must_stop(...) and ... or locate(..., thread))
end

function globals.coroutine.resume(thread, ...)
    return resumed(thread, coroutine.resume(thread, ...))
end

local function passed_on(ok, ...)
    if not ok then
        error((...), 0)
    end
    return ...
end

local create = globals.coroutine.create

function globals.coroutine.wrap(f)
    local thread = create(f)
    return function(...)
        return passed_on(resumed(thread, coroutine.resume(thread, ...)))
    end
end

-- Loading the authors' code.

-- The whole path of each file by the name that C Lua gives it in messages, if that is cut short.
local whole_paths = {}

function rt.reword(message)
    return (
        string.gsub(message, "(%.%.%.[^\n]-%.lua):", function(short)
            return (whole_paths[short] or short) .. ":"
        end)
    )
end

function rt.load_file(path, keep_shebang)
    local code, detail = python("compile_file", path, keep_shebang)
    if not code then
        return nil, detail
    end
    local chunk, problem = loadstring(code, "@" .. path)
    if not chunk then
        return nil, python("syntax_error", path, string.match(problem, "%.lua(:%d+: .*)") or ": " .. problem)
    end
    whole_paths[debug.getinfo(chunk, "S").short_src] = path
    if detail == "has probes" then
        rawset(globals, "_vfox_counters", rt.counters)
    end
    if rt.test_code then
        rt.test_code.adopt(chunk, path)
    end
    return chunk
end

function globals.loadfile(path)
    return rt.load_file(values.text(path, "argument #1 to loadfile"))
end

local function pack(...)
    return { count = select("#", ...), ... }
end

function globals.dofile(path)
    local chunk, problem = rt.load_file(values.text(path, "argument #1 to dofile"))
    local results
    -- mise's `dofile` is a C function, so the file can't yield for a request. `gsub` is one that lets errors pass.
    string.gsub("x", "x", function()
        results = pack((chunk or error(problem, 0))())
    end)
    return unpack(results, 1, results.count)
end

local authors_package, opened = package, {}

local function open_module(part)
    opened[part] = opened[part] or rt.use(part).open()
    return opened[part]
end

package.loaders[2] = function(name)
    if type(authors_package.path) ~= "string" then
        rt.fail("'package.path' must be a string")
    end
    local path, misses = python("find_module", name, authors_package.path)
    if not path then
        local part = python("later_module", name)
        return part and function()
            return open_module(part)
        end or misses
    end
    local chunk, problem = rt.load_file(path)
    return chunk or error(problem, 0)
end
package.loaders[3] = function()
    return "\n\tcan't load C modules in safe mode"
end
package.loaders[4] = nil

function package.loadlib()
    values.fail("package.loadlib is disabled in safe mode")
end

-- mise's modules are in `package.loaded` from the start, so they hide a plugin's files. Here each opens on first use.
local module_parts = python("modules")

function rt.provide(name, part)
    module_parts[name] = part
end

setmetatable(loaded, {
    __index = function(_, name)
        local part = module_parts[name]
        if part then
            loaded[name] = open_module(part)
            return opened[part]
        end
    end,
})

rt.lazily(rt, "hosts/mise/modules/log", "log")

function rt.print(...)
    rt.log("info", ...)
end
globals.print = rt.print

rt.lazily(globals, "hosts/mise/reflection", "getfenv", "setfenv", "load", "loadstring")
rt.lazily(globals.string, "hosts/mise/reflection", "dump")
rt.lazily(globals.os, "hosts/mise/commands", "execute", "getenv", "exit", "setlocale")
rt.lazily(globals.os, "hosts/mise/files", "remove", "rename", "tmpname")
rt.use("hosts/mise/streams")
