-- The tables `coroutine`, `debug`, `io` and `os`. Most runs use few of their functions, so the part that has a
-- function is loaded when it is first called.
local rt = ...
local globals, lazily = rt.globals, rt.lazily

globals.coroutine = { status = coroutine.status }
lazily(globals.coroutine, "hosts/vfox/dialect/coroutines", "create", "resume", "running", "wrap", "yield")

globals.debug = {}
lazily(globals.debug, "hosts/vfox/dialect/debug", "getinfo", "traceback", "getmetatable", "setmetatable")
lazily(globals.debug, "hosts/vfox/dialect/debug", "getlocal", "setlocal", "getupvalue", "setupvalue")
lazily(globals.debug, "hosts/vfox/dialect/debug", "getfenv", "setfenv")

globals.os = {}
lazily(globals.os, "hosts/vfox/dialect/system", "clock", "date", "difftime", "time", "setlocale")
lazily(globals.os, "hosts/vfox/dialect/system", "execute", "exit", "getenv", "setenv", "remove", "rename", "tmpname")

globals.io = {}
lazily(globals.io, "hosts/vfox/dialect/files", "open", "popen", "tmpfile", "lines", "type")
lazily(globals.io, "hosts/vfox/dialect/files", "input", "output", "read", "write", "flush", "close")

-- A file is a table that passes for userdata, and holds the number of a Python file. These three never close.
local file_meta = lazily({}, "hosts/vfox/dialect/file_methods", "__tostring", "close", "flush", "setvbuf")
lazily(file_meta, "hosts/vfox/dialect/file_methods", "lines", "read", "seek", "write")
rt.file_meta, file_meta.__index, rt.opaque[file_meta] = file_meta, file_meta, true
file_meta.__len = rt.refuse_length
for number, name in ipairs({ "stdin", "stdout", "stderr" }) do
    globals.io[name] = rt.tables.guard(setmetatable({ number }, file_meta))
end
rt.stdin, rt.stdout = globals.io.stdin, globals.io.stdout
