-- C Lua's own file functions, on the paths that the file seam gives for those that a plugin names.
local rt, python = ...
local streams = rt.use("hosts/mise/streams")
local part = {}

local function check_path(path, position, name)
    if type(path) ~= "string" and type(path) ~= "number" then
        rt.fail("bad argument #" .. position .. " to '" .. name .. "' (string expected, got " .. type(path) .. ")")
    end
    return path .. ""
end

-- mise ends a VM after each hook, which flushes the files that the plugin left open. Here the VM may live on.
local written = setmetatable({}, { __mode = "k" })

function rt.flush_files()
    for file in next, written do
        if io.type(file) == "file" then
            file:flush()
        end
    end
end

-- For each open file that a recording follows: its path, and how far it may be read before the recording has to know.
local followed

local function note_position(file, ...)
    local state = followed[file]
    local position = state and io.type(file) == "file" and file:seek("cur")
    if position and position > state.noted then
        state.noted = python("note_read", state.path, position) or math.huge
    end
    return ...
end

--- C reads a file without asking us, so its methods are wrapped once there is a file to follow.
local function follow(file, path, noted)
    if not followed then
        followed = setmetatable({}, { __mode = "k" })
        local methods = getmetatable(file)
        local read, lines = methods.read, methods.lines
        function methods.read(stream, ...)
            return note_position(stream, read(stream, ...))
        end
        function methods.lines(stream)
            local next_line = lines(stream)
            return function()
                return note_position(stream, next_line())
            end
        end
    end
    followed[file] = { path = path, noted = noted }
end

function part.open(path, mode)
    path = check_path(path, 1, "open")
    mode = mode == nil and "r" or check_path(mode, 2, "open")
    local access, flags = string.match(mode, "^([rwa])(.*)")
    if not access then
        return nil, path .. ": Invalid argument", 22
    end
    -- C on Linux and macOS passes over letters that it does not know, as in "rw". Windows would end the process.
    mode, flags = access, rt.opens_binary and flags .. "b" or flags
    for _, flag in ipairs({ "+", "b", access == "w" and "x" or nil }) do
        mode = string.find(flags, flag, 1, true) and mode .. flag or mode
    end
    local is_writing = string.find(mode, "[wa%+]") ~= nil
    local real, reason, number, noted = python("real_path", path, is_writing)
    if not real then
        return nil, path .. ": " .. reason, number
    end
    local file, problem, code = io.open(real, mode)
    if not file then
        return nil, path .. string.sub(problem, #real + 1), code
    end
    written[file] = is_writing or nil
    if noted then
        follow(file, path, noted)
    end
    return file
end

local function open_or_fail(path, mode, name)
    local file, problem = part.open(path, mode)
    return file or rt.fail("bad argument #1 to '" .. name .. "' (" .. problem .. ")")
end

local defaults = { input = streams.stdin, output = streams.stdout }

local function choose_default(name, mode, choice)
    if type(choice) == "string" or type(choice) == "number" then
        defaults[name] = open_or_fail(choice, mode, name)
    elseif choice ~= nil then
        if part.type(choice) ~= "file" then
            rt.fail("bad argument #1 to '" .. name .. "' (FILE* expected, got " .. type(choice) .. ")")
        end
        defaults[name] = choice
    end
    return defaults[name]
end

function part.input(choice)
    return choose_default("input", "r", choice)
end

function part.output(choice)
    return choose_default("output", "w", choice)
end

function part.read(...)
    return defaults.input:read(...)
end

function part.write(...)
    return defaults.output:write(...)
end

function part.flush()
    return defaults.output:flush()
end

function part.close(file)
    return (file or defaults.output):close()
end

function part.lines(path)
    if path == nil then
        return defaults.input:lines()
    end
    local file = open_or_fail(path, "r", "lines")
    local next_line = file:lines()
    return function()
        local line = next_line()
        if line == nil then
            file:close()
        end
        return line
    end
end

function part.type(value)
    if value ~= nil and streams.names[value] then
        return rt.use("hosts/mise/stream_methods").is_closed(value) and "closed file" or "file"
    end
    return io.type(value)
end

function part.remove(path)
    return python("remove", check_path(path, 1, "remove"))
end

function part.rename(source, target)
    return python("rename", check_path(source, 1, "rename"), check_path(target, 2, "rename"))
end

function part.tmpname()
    return python("tmpname")
end

return part
