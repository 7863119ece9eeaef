-- What the streams of `streams.lua` do, and `io.popen`.
local rt, python = ...
local streams, commands = rt.use("hosts/mise/streams"), rt.use("hosts/mise/commands")
local names = streams.names
local part = {}

-- For each pipe that is open for writing: its command, and the pieces that it will get as its input.
local pipes = {}

local function unsupported(reason, number)
    return nil, reason, number
end

--- A real file that holds this text, so that all of C Lua's ways of reading work on it.
local function readable(text)
    local file = assert(io.tmpfile())
    file:write(text)
    file:seek("set")
    return file
end

local input

local function standard_input()
    if not input then
        local text = python("stand_in_input")
        input = text and readable(text) or io.stdin
    end
    return input
end

function part.read(stream, ...)
    if names[stream] ~= "stdin" then
        return unsupported("Bad file descriptor", 9)
    end
    return standard_input():read(...)
end

function part.lines(stream)
    return function()
        return (part.read(stream, "*l"))
    end
end

function part.write(stream, ...)
    local pieces = { ... }
    for i = 1, select("#", ...) do
        local kind = type(pieces[i])
        if kind ~= "string" and kind ~= "number" then
            rt.fail("bad argument #" .. i .. " to 'write' (string expected, got " .. kind .. ")")
        end
    end
    if names[stream] == "stdin" then
        return unsupported("Bad file descriptor", 9)
    elseif names[stream] == "pipe" then
        table.insert((pipes[stream] or rt.fail("attempt to use a closed file")).input, table.concat(pieces))
    else
        python("write", table.concat(pieces))
    end
    return true
end

function part.close(stream)
    if names[stream] ~= "pipe" then
        return nil, "cannot close standard file"
    end
    local pipe = pipes[stream] or rt.fail("attempt to use a closed file")
    pipes[stream] = nil
    python("write", commands.popen(pipe.line, table.concat(pipe.input)))
    return true
end

function part.is_closed(stream)
    return names[stream] == "pipe" and not pipes[stream]
end

function part.flush()
    return true
end
part.setvbuf = part.flush

function part.seek()
    return unsupported("Illegal seek", 29)
end

function part.__tostring(stream)
    return part.is_closed(stream) and "file (closed)" or "file (" .. string.sub(rt.plain_text(stream), 11) .. ")"
end

--- The command runs to its end before Lua reads from it. One that Lua writes to runs when its pipe is closed.
function part.popen(line, mode)
    if type(line) ~= "string" and type(line) ~= "number" then
        rt.fail("bad argument #1 to 'popen' (string expected, got " .. type(line) .. ")")
    end
    if mode == nil or mode == "r" then
        return readable(commands.popen(line .. "", ""))
    elseif mode ~= "w" then
        return unsupported(line .. ": Invalid argument", 22)
    end
    local stream = streams.new("pipe")
    pipes[stream] = { line = line .. "", input = {} }
    return stream
end

return part
