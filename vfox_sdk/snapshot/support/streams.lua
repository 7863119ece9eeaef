-- Open files and pipes that live in memory.
local import = ...
local text, world = import("text"), import("world")

local streams = {}
local Stream = {}
Stream.__index = Stream

-- vfox drops a carriage return from a line, and mise keeps it.
local LINE_ENDING = world.host == "mise" and "\n$" or "\r?\n$"

--- All that a stream holds. Writes are joined only now, so that many small ones stay cheap.
function streams.content(stream)
    if #stream.pending > 0 then
        local written, before = text.join(stream.pending), stream.content
        stream.content = before:sub(1, stream.position) .. written .. before:sub(stream.position + #written + 1)
        stream.position, stream.pending = stream.position + #written, {}
    end
    return stream.content
end

local function take(stream, count)
    local taken = stream.content:sub(stream.position + 1, stream.position + count)
    stream.position = stream.position + #taken
    return taken
end

local function read_one(stream, format)
    local left = #streams.content(stream) - stream.position
    local kind = type(format) == "string" and format:gsub("^%*", ""):sub(1, 1)
    if kind == "a" then
        return take(stream, left)
    elseif left <= 0 then
        return nil
    elseif kind == "n" then
        local digits = stream.content:match("^%s*[-+]?[%d.]+", stream.position + 1)
        return digits and tonumber(take(stream, #digits))
    elseif kind == "l" then
        local newline = stream.content:find("\n", stream.position + 1, true)
        local line = take(stream, newline and newline - stream.position or left)
        return (line:gsub(LINE_ENDING, ""))
    end
    return take(stream, format)
end

function Stream:read(format, ...)
    local value = read_one(self, format or "*l")
    if value and select("#", ...) > 0 then
        return value, self:read(...)
    end
    return value
end

function Stream:lines()
    return function()
        return read_one(self, "*l")
    end
end

function Stream:write(...)
    table.insert(self.pending, table.concat({ ... }))
    return true
end

function Stream:seek(origin, offset)
    local size = #streams.content(self)
    local origins = { set = 0, cur = self.position, ["end"] = size }
    self.position = origins[origin or "cur"] + (offset or 0)
    return self.position
end

function Stream:close()
    return self.close_result
end

function Stream.flush()
    return true
end

Stream.setvbuf = Stream.flush

function streams.open(content)
    return setmetatable({ content = content, position = 0, pending = {}, close_result = true }, Stream)
end

return streams
