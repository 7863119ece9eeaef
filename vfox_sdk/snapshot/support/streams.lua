-- Open files and pipes that live in memory.
local import = ...
local text = import("text")

local streams = {}
local Stream = {}
Stream.__index = Stream

local function take(stream, count)
    local taken = stream.content:sub(stream.position + 1, stream.position + count)
    stream.position = stream.position + #taken
    return taken
end

local function read_one(stream, format)
    local left = #stream.content - stream.position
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
        return (line:gsub(streams.line_ending, ""))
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
    local written = text.join({ ... })
    self.content = self.content:sub(1, self.position) .. written .. self.content:sub(self.position + #written + 1)
    self.position = self.position + #written
    if self.on_write then
        self.on_write(self.content)
    end
    return true
end

function Stream:seek(origin, offset)
    local origins = { set = 0, cur = self.position, ["end"] = #self.content }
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

--- vfox drops a carriage return from a line, and mise keeps it.
streams.line_ending = import("world").host == "mise" and "\n$" or "\r?\n$"

--- `on_write` gets the whole content after each write.
function streams.open(content, on_write)
    return setmetatable({ content = content, position = 0, on_write = on_write, close_result = true }, Stream)
end

return streams
