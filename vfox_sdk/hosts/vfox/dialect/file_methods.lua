-- The methods of a file. `files.lua` says what a file is made of.
--
-- A call of Python costs as much as reading dozens of lines, so with each line that it reads, Python also hands over
-- some that follow. Any other use of the file first gives back those that were not taken.
local rt = ...
local files = rt.use("hosts/vfox/dialect/files")
local python, number_of, NUMBER, STATE = files.python, files.number_of, files.NUMBER, files.STATE
local file_meta, text = rt.file_meta, rt.text
local select, getmetatable = select, debug.getmetatable
local part = {}

--- The next line, once those that were read ahead have run out. With `in_pieces` a long one is cut up, as in `lines`.
local function fetch_line(file, in_pieces)
    local line, following = python("read_lines", file[NUMBER], in_pieces)
    local state = file[STATE]
    if state then
        state.lines, state.taken = following or files.NO_LINES, 0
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
        local line = state and state.lines[state.taken + 1]
        if line then
            state.taken = state.taken + 1
            return line
        end
        line = fetch_line(file, true)
        if not line and at_end then
            at_end(file)
        end
        return line
    end
end

function part.lines(file)
    number_of(file, "lines")
    if rawequal(file, rt.stdin) or (file[STATE] and file[STATE].is_readable) then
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
    local format, next_format = ...
    local wants_one_line = (format == "*l" and next_format == nil) or select("#", ...) == 0
    local state = wants_one_line and getmetatable(file) == file_meta and file[STATE]
    if not (state and state.is_readable) then
        return read_formats(file, ...)
    end
    local line = state.lines[state.taken + 1]
    if line then
        state.taken = state.taken + 1
        return line
    end
    return fetch_line(file, false)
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
