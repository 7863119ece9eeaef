-- gopher-lua's basic functions and its math library, and the argument checks that all our libraries share.
local rt, python = ...
local type, select, error, xpcall, tostring = type, select, error, xpcall, tostring
local raw_metatable, find, format, modf = debug.getmetatable, string.find, string.format, math.modf
local globals, opaque, fail, settle, locate = rt.globals, rt.opaque, rt.fail, rt.settle, rt.locate

local function type_of(...)
    local kind = type(...)
    return kind == "table" and opaque[raw_metatable((...))] and "userdata" or kind
end

local function bad_type(position, name, wanted, value)
    fail(format("bad argument #%d to %s (%s expected, got %s)", position, name, wanted, type_of(value)))
end

local function check_count(count, name, ...)
    if select("#", ...) < count then
        fail(format("bad argument #%d to %s (value expected)", select("#", ...) + 1, name))
    end
end

local function number_text(number)
    if number % 1 == 0 then
        if number > -2 ^ 31 and number < 2 ^ 31 then
            return format("%d", number)
        elseif number >= -2 ^ 63 and number < 2 ^ 63 then
            return format("%.0f", number)
        end
    elseif number > 1e-4 and number < 1e6 then
        local short = format("%.15g", number)
        if short + 0 == number then
            return short
        end
    end
    return python("number_text", number)
end

--- A value as text, without its __tostring.
local function plain_text(value)
    local kind = type(value)
    if kind == "string" then
        return value
    elseif kind == "number" then
        return number_text(value)
    end
    local meta = raw_metatable(value)
    if not meta then
        return tostring(value)
    end
    debug.setmetatable(value, nil)
    local text = tostring(value)
    debug.setmetatable(value, meta)
    return opaque[meta] and "userdata" .. string.sub(text, 6) or text
end

function rt.text(value, position, name)
    local kind = type(value)
    return kind == "string" and value
        or kind == "number" and number_text(value)
        or bad_type(position, name, "string", value)
end

function rt.optional_text(value, position, name, default)
    return value == nil and default or type(value) == "string" and value or bad_type(position, name, "string", value)
end

--- Unlike C Lua, gopher-lua takes no string for an integer.
local function integer(value, position, name, default)
    if type(value) == "number" then
        return value % 1 == 0 and value or (modf(value))
    end
    return value == nil and default or bad_type(position, name, "number", value)
end

function rt.check_function(value, position, name)
    return type(value) == "function" and value or bad_type(position, name, "function", value)
end

rt.bad_type, rt.check_count, rt.integer = bad_type, check_count, integer
rt.number_text, rt.plain_text, rt.type_of = number_text, plain_text, type_of

globals._G, globals._VERSION, globals._GOPHER_LUA_VERSION = globals, "Lua 5.1", "GopherLua 0.1"
globals.type, globals.rawequal, globals.rawget, globals.select = type_of, rawequal, rawget, select
globals.getmetatable = getmetatable

function globals.tostring(...)
    local value = ...
    local kind = type(value)
    if kind == "string" then
        return value
    elseif kind == "number" then
        return number_text(value)
    elseif value == nil then
        check_count(1, "tostring", ...)
    end
    local meta = raw_metatable(value)
    local describe = meta and rawget(meta, "__tostring")
    if type(describe) == "function" then
        return (describe(value))
    end
    return plain_text(value)
end

-- Comparators of versions convert the same few strings over and over.
local numbers, remembered = {}, 0
function globals.tonumber(...)
    local value, base = ...
    local number = numbers[value]
    if number and base == nil then
        return number
    end
    base = base ~= nil and integer(base, 2, "tonumber") or nil
    if type(value) ~= "string" then
        check_count(1, "tonumber", ...)
        return type(value) == "number" and value or nil
    elseif base then
        return python("to_number", value, base)
    elseif #value < 16 and find(value, "^%-?%d+%.?%d*$") then
        number = tonumber(value)
    elseif find(value, "^[ \t\n]*[+-]?[%d_]*%.?[%d_]*[eE]?[+-]?[%d_]*[ \t\n]*$") or find(value, "0[xX]") then
        return python("to_number", value)
    else
        return nil
    end
    if remembered > 4000 then
        numbers, remembered = {}, 0
    end
    numbers[value], remembered = number, remembered + 1
    return number
end

function globals.assert(...)
    local passed, message = ...
    if not passed then
        fail(rt.optional_text(message, 2, "assert", "assertion failed!"), "raised")
    end
    return ...
end

function globals.error(...)
    check_count(1, "error", ...)
    local problem, level = ...
    level = integer(level, 2, "error", 1)
    -- gopher-lua counts `error` itself, so that levels 1 and 2 both name its caller.
    problem = type(problem) == "string" and level > 0 and rt.where(level - 1) .. problem or problem
    -- Users would see `nil` or a table's address in place of a message.
    local has_message = type(problem) == "string" or type(problem) == "number"
    error(rt.mark(problem, has_message and "raised" or "crash"), 0)
end

function globals.pcall(...)
    check_count(1, "pcall", ...)
    return settle(xpcall((...), locate, select(2, ...)))
end

function globals.print(...)
    local texts = {}
    for i = 1, select("#", ...) do
        texts[i] = plain_text(globals.tostring((select(i, ...))))
    end
    rt.print(table.concat(texts, "\t") .. "\n")
end

function rt.print(text)
    python("print", text)
end

function globals.collectgarbage() end

rt.lazily(
    globals,
    "hosts/vfox/dialect/reflection",
    "setmetatable",
    "xpcall",
    "getfenv",
    "setfenv",
    "module",
    "newproxy",
    "printTable"
)
globals.debug = rt.lazily(
    {},
    "hosts/vfox/dialect/debug",
    "getinfo",
    "traceback",
    "getlocal",
    "setlocal",
    "getupvalue",
    "setupvalue",
    "getmetatable",
    "setmetatable",
    "getfenv",
    "setfenv"
)
globals.coroutine = rt.lazily(
    { yield = coroutine.yield, status = coroutine.status },
    "hosts/vfox/dialect/coroutines",
    "create",
    "resume",
    "running",
    "wrap"
)
globals.os = rt.lazily(
    {},
    "hosts/vfox/dialect/system",
    "clock",
    "date",
    "difftime",
    "execute",
    "exit",
    "getenv",
    "remove",
    "rename",
    "setenv",
    "setlocale",
    "time",
    "tmpname"
)
globals.io = rt.lazily(
    {},
    "hosts/vfox/dialect/files",
    "close",
    "flush",
    "input",
    "lines",
    "open",
    "output",
    "popen",
    "read",
    "tmpfile",
    "type",
    "write"
)

-- A file is a table that passes for userdata, and holds the number of a Python file. These three never close.
local file_meta = rt.lazily(
    {},
    "hosts/vfox/dialect/file_methods",
    "__tostring",
    "close",
    "flush",
    "lines",
    "read",
    "seek",
    "setvbuf",
    "write"
)
rt.file_meta, file_meta.__index, opaque[file_meta] = file_meta, file_meta, true
for number, name in ipairs({ "stdin", "stdout", "stderr" }) do
    globals.io[name] = setmetatable({ number }, file_meta)
end
rt.stdin, rt.stdout = globals.io.stdin, globals.io.stdout

globals.math = rt.lazily({}, "hosts/vfox/dialect/system", "random", "randomseed")
for name, value in next, math do
    globals.math[name] = globals.math[name] or value
end
globals.math.huge = 1.7976931348623157e308
function globals.math.log(x)
    return math.log(x)
end
function globals.math.mod(a, b)
    return (a + 0) % (b + 0)
end
