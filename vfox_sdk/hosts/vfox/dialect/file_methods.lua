-- The methods of a file. `files.lua` says what a file is made of.
--
-- A call of Python costs as much as reading dozens of lines, so with each line that it reads, Python also hands over
-- the text that follows. Later lines are cut from that text, until any other use of the file gives the rest back.
local rt = ...
local files = rt.use("hosts/vfox/dialect/files")
local python, number_of, STATE = files.python, files.number_of, files.STATE
local file_meta, text = rt.file_meta, rt.text
local byte, find, sub, select, getmetatable = string.byte, string.find, string.sub, select, debug.getmetatable
local part = {}

local CR = byte("\r")
-- gopher-lua's `lines` cuts a longer line into pieces.
local LINES_BUFFER = 4096

--- The next line of what was read ahead, if all of it is there and it is no longer than `lines` allows.
local function take_line(state)
    local ahead, first = state.ahead, state.position
    local line_feed = find(ahead, "\n", first, true)
    if not line_feed or line_feed - first >= LINES_BUFFER then
        return nil
    end
    state.position = line_feed + 1
    if state.has_cr and line_feed > first and byte(ahead, line_feed - 1) == CR then
        return sub(ahead, first, line_feed - 2)
    end
    return sub(ahead, first, line_feed - 1)
end

--- Has Python read a line, of `longest` bytes at most if that is given.
local function fetch_line(file, longest)
    local state = file[STATE]
    local line, ahead = python("read_line", number_of(file, "read"), longest, state ~= nil)
    if ahead then
        state.ahead, state.has_cr = ahead, find(ahead, "\r", 1, true) ~= nil
    end
    return line
end

function part.__tostring(file)
    return python("describe", number_of(file, "tostring"))
end

function part.close(file)
    return python("close_file", number_of(file, "close"))
end

--- No write is ever buffered, so this only reports a file that can't be written.
function part.flush(file)
    return python("write", number_of(file, "flush"), "")
end
part.setvbuf = part.flush

--- A function that gives each line in turn. It calls `at_end(file)`, if given, when there is none left.
function part.line_iterator(file, at_end)
    local state = file[STATE]
    return function()
        local line = state and take_line(state) or fetch_line(file, LINES_BUFFER)
        if not line and at_end then
            at_end(file)
        end
        return line
    end
end

function part.lines(file)
    if python("is_readable", number_of(file, "lines")) then
        return part.line_iterator(file)
    end
end

--- Python gets false in the place of a format that gopher-lua would skip.
local function read_formats(file, ...)
    local formats = { ... }
    for i = 1, select("#", ...) do
        local kind = type(formats[i])
        if kind ~= "string" and kind ~= "number" then
            formats[i] = false
        end
    end
    return python("read", number_of(file, "read"), table.unpack(formats))
end

function part.read(file, ...)
    local count = select("#", ...)
    local wants_one_line = count == 0 or (count == 1 and ... == "*l")
    local state = wants_one_line and getmetatable(file) == file_meta and file[STATE]
    if state then
        local line = take_line(state)
        if line then
            return line
        elseif python("is_readable", state.number) then
            return fetch_line(file)
        end
    end
    return read_formats(file, ...)
end

function part.seek(file, whence, offset)
    local number = number_of(file, "seek")
    return python("seek", number, rt.optional_text(whence, 2, "seek", "cur"), rt.integer(offset, 3, "seek", 0))
end

function part.write(file, ...)
    local number, count = number_of(file, "write"), select("#", ...)
    if count == 1 then
        return python("write", number, text(..., 2, "write"))
    end
    local texts = { ... }
    for i = 1, count do
        texts[i] = text(texts[i], i + 1, "write")
    end
    return python("write", number, table.concat(texts))
end

return part
