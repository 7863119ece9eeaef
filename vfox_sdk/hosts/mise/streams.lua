-- The `io` library's standard streams, which must not be this process's, and its other functions on first use.
local rt = ...
local authors_io = rt.globals.io
local part = {}

-- The name of each stream of ours: "stdin", "stdout", "stderr" or "pipe".
part.names = setmetatable({}, { __mode = "k" })

local methods = rt.lazily(
    {},
    "hosts/mise/stream_methods",
    "close",
    "flush",
    "lines",
    "read",
    "seek",
    "setvbuf",
    "write",
    "__tostring"
)
methods.__index = methods

--- Userdata that passes for a file.
function part.new(name)
    local stream = newproxy(false)
    debug.setmetatable(stream, methods)
    part.names[stream] = name
    return stream
end

for _, name in ipairs({ "stdin", "stdout", "stderr" }) do
    part[name] = part.new(name)
    authors_io[name] = part[name]
end

rt.lazily(authors_io, "hosts/mise/files", "close", "flush", "input", "lines", "open", "output", "read", "type", "write")
rt.lazily(authors_io, "hosts/mise/stream_methods", "popen")

return part
