-- The `io` library. A file holds the number of a Python file, which closes when the file is collected.
local rt, python = ...
local text, fail, file_meta = rt.text, rt.fail, rt.file_meta
local part = { python = python }

local input, output = rt.stdin, rt.stdout
local forgotten = {}
local GUARD = {
    __gc = function(guard)
        forgotten[#forgotten + 1] = guard[1]
    end,
}

local function opened(number, ...)
    if not number then
        return nil, ...
    end
    return setmetatable({ number, setmetatable({ number }, GUARD) }, file_meta)
end

-- Lua's collector knows nothing of file descriptors, so a plugin that never closes its files gets a nudge.
local opened_count = 0
local function open(service, ...)
    opened_count = opened_count + 1
    if opened_count % 128 == 0 and python("count") > 100 then
        collectgarbage()
    end
    while forgotten[1] do
        python("forget", table.remove(forgotten))
    end
    return opened(python(service, ...))
end

local function is_file(value)
    return type(value) == "table" and debug.getmetatable(value) == file_meta
end

function part.number_of(file, name)
    if not is_file(file) then
        rt.bad_type(1, name, "file", file)
    elseif file.lines_ahead then
        python("give_back", file[1], file.lines_taken)
        file.lines_ahead = nil
    end
    return file[1]
end

local function methods()
    return rt.use("hosts/vfox/dialect/file_methods")
end

function part.open(path, ...)
    return open("open", text(path, 1, "open"), select("#", ...) > 0 and text((...), 2, "open") or "r")
end

function part.popen(command, mode)
    return open("popen", text(command, 1, "popen"), rt.optional_text(mode, 2, "popen", "r"))
end

function part.tmpfile()
    return open("tmpfile")
end

function part.type(value)
    return is_file(value) and (python("is_closed", value[1]) and "closed file" or "file") or nil
end

local function redirected(target, mode, name)
    if type(target) ~= "string" then
        return part.number_of(target, name) and target
    end
    local file, problem = open("open", target, mode, true)
    return file or fail(problem)
end

function part.input(target)
    input = target ~= nil and redirected(target, "r", "input") or input
    return input
end

function part.output(target)
    output = target ~= nil and redirected(target, "w", "output") or output
    return output
end

function part.lines(path)
    if path == nil then
        return methods().lines(input)
    end
    -- gopher-lua returns nothing for a file that it can't open.
    local file = open("open", text(path, 1, "lines"), "r")
    if file then
        local next_line = methods().lines(file)
        return function()
            local line = next_line()
            if not line then
                methods().close(file)
            end
            return line
        end
    end
end

function part.read(...)
    return methods().read(input, ...)
end

function part.write(...)
    return methods().write(output, ...)
end

function part.flush()
    return methods().flush(output)
end

function part.close(...)
    return methods().close(select("#", ...) == 0 and output or (...))
end

return part
