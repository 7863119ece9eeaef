-- The `io` library. `file_methods.lua` has the methods of a file.
local rt, python = ...
local text, fail, file_meta = rt.text, rt.fail, rt.file_meta
local getmetatable = debug.getmetatable

-- A file is a table that passes for userdata. Its slots are numbered, since an author could read a field by name.
local NUMBER = 1 -- which file of `files.py` it is
local STATE = 2 -- see `new_state`; the three standard files have none

local NO_LINES = {}

local part = { python = python, NUMBER = NUMBER, STATE = STATE, NO_LINES = NO_LINES }
local default_input, default_output = rt.stdin, rt.stdout

-- The numbers of files that were collected. A finalizer may run at any moment, so it must not call Python.
local collected = {}
local STATE_META = {
    __gc = function(state)
        collected[#collected + 1] = state.number
    end,
}

--- `lines` were read before they were asked for, and the first `taken` of them have been given out since.
local function new_state(number, is_readable)
    return setmetatable({ number = number, is_readable = is_readable, lines = NO_LINES, taken = 0 }, STATE_META)
end

-- Lua's collector knows nothing of file descriptors, so it needs a nudge when a plugin never closes its files.
local OPENS_BETWEEN_COUNTS, MANY_FILES = 128, 100
local opened_count = 0

local function close_collected_files()
    opened_count = opened_count + 1
    if opened_count % OPENS_BETWEEN_COUNTS == 0 and python("count_open") > MANY_FILES then
        collectgarbage()
    end
    while #collected > 0 do
        python("forget", table.remove(collected))
    end
end

local function as_file(number, ...)
    if not number then
        return nil, ...
    end
    local file = setmetatable({ [NUMBER] = number, [STATE] = new_state(number, ...) }, file_meta)
    return rt.tables.guard(file)
end

--- Calls a service that opens a file. Gives the file, or nil and the reason.
local function open(service, ...)
    close_collected_files()
    return as_file(python(service, ...))
end

local function is_file(value)
    return getmetatable(value) == file_meta and type(value) == "table"
end

--- The number of a file, for a call of Python. What was read ahead and not taken goes back first.
function part.number_of(file, function_name)
    if not is_file(file) then
        rt.bad_type(1, function_name, "file", file)
    end
    local state = file[STATE]
    if state and state.lines ~= NO_LINES then
        python("give_back", state.number, state.taken)
        state.lines, state.taken = NO_LINES, 0
    end
    return file[NUMBER]
end

local methods = setmetatable({}, {
    -- That part needs this one, so it can't be loaded before this one is.
    __index = function(known, name)
        known[name] = rt.use("hosts/vfox/dialect/file_methods")[name]
        return known[name]
    end,
})

function part.open(path, ...)
    path = text(path, 1, "open")
    local has_mode = select("#", ...) > 0
    return open("open", path, has_mode and text((...), 2, "open") or "r")
end

function part.popen(command, mode)
    return open("popen", text(command, 1, "popen"), rt.optional_text(mode, 2, "popen", "r"))
end

function part.tmpfile()
    return open("tmpfile")
end

function part.type(value)
    if not is_file(value) then
        return nil
    end
    return python("is_closed", value[NUMBER]) and "closed file" or "file"
end

--- The file for `io.input` or `io.output`, which take a file or a path.
local function file_or_path(target, mode, function_name)
    if type(target) ~= "string" then
        part.number_of(target, function_name)
        return target
    end
    local file, problem = open("open_in_place", target, mode)
    return file or fail(problem)
end

function part.input(target)
    if target ~= nil then
        default_input = file_or_path(target, "r", "input")
    end
    return default_input
end

function part.output(target)
    if target ~= nil then
        default_output = file_or_path(target, "w", "output")
    end
    return default_output
end

function part.lines(path)
    if path == nil then
        return methods.lines(default_input)
    end
    local file = open("open", text(path, 1, "lines"), "r")
    -- gopher-lua returns nothing for a file that it can't open.
    if file then
        return methods.line_iterator(file, methods.close)
    end
end

function part.read(...)
    return methods.read(default_input, ...)
end

function part.write(...)
    return methods.write(default_output, ...)
end

function part.flush()
    return methods.flush(default_output)
end

function part.close(...)
    if select("#", ...) == 0 then
        return methods.close(default_output)
    end
    return methods.close((...))
end

return part
