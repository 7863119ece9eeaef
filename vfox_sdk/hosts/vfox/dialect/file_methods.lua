-- The methods of a file.
local rt = ...
local files = rt.use("hosts/vfox/dialect/files")
local python, number_of = files.python, files.number_of
local part = {}

function part.__tostring(file)
    return python("describe", number_of(file, "tostring"))
end

function part.close(file)
    return python("close_file", number_of(file, "close"))
end

function part.flush(file)
    return python("write", number_of(file, "flush"), "")
end
part.setvbuf = part.flush

-- Lines come from Python in batches. Any other use of the file first gives back those that were not taken.
function part.lines(file)
    if python("is_readable", number_of(file, "lines")) then
        return function()
            local lines, taken = file.lines_ahead, (file.lines_taken or 0) + 1
            if not (lines and lines[taken]) then
                lines, taken = python("next_lines", file[1]), 1
                file.lines_ahead = lines
            end
            file.lines_taken = taken
            return lines[taken]
        end
    end
end

function part.read(file, ...)
    local formats = {}
    for i = 1, select("#", ...) do
        local format = select(i, ...)
        formats[i] = (type(format) == "string" or type(format) == "number") and format
    end
    return python("read", number_of(file, "read"), table.unpack(formats))
end

function part.seek(file, whence, offset)
    return python(
        "seek",
        number_of(file, "seek"),
        rt.optional_text(whence, 2, "seek", "cur"),
        rt.integer(offset, 3, "seek", 0)
    )
end

function part.write(file, ...)
    local texts = { ... }
    for i = 1, select("#", ...) do
        texts[i] = rt.text(texts[i], i + 1, "write")
    end
    return python("write", number_of(file, "write"), table.concat(texts))
end

return part
