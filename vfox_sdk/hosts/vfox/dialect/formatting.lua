-- The string functions that take no pattern.
local rt, python = ...
local type, select, text, integer, find = type, select, rt.text, rt.integer, string.find
local part = {}

function part.byte(subject, ...)
    subject = text(subject, 1, "byte")
    local first, last = ...
    -- Given no position, gopher-lua returns every byte. It reads position 0 as one past the end.
    first, last = integer(first, 2, "byte", 1), integer(last, 3, "byte", -1)
    if first == 0 or (select("#", ...) == 1 and first < -#subject) then
        return
    end
    return string.byte(subject, first, select("#", ...) == 1 and first or last)
end

function part.char(...)
    local bytes = { ... }
    for i = 1, select("#", ...) do
        bytes[i] = integer(bytes[i], i, "char") % 256
    end
    return string.char(table.unpack(bytes))
end

function part.dump()
    rt.fail("GopherLua does not support the string.dump")
end

function part.len(subject)
    return #text(subject, 1, "len")
end

function part.rep(subject, count)
    subject, count = text(subject, 1, "rep"), integer(count, 2, "rep")
    if #subject * count >= 2 ^ 31 then
        error("not enough memory", 0)
    end
    return subject == "" and "" or string.rep(subject, count)
end

function part.reverse(subject)
    return string.reverse(text(subject, 1, "reverse"))
end

for _, name in ipairs({ "lower", "upper" }) do
    part[name] = function(subject)
        subject = text(subject, 1, name)
        return find(subject, "[\128-\255]") and python("change_case", subject, name) or string[name](subject)
    end
end

--- Whether a value is a whole number that C writes in full, and is not -0.
local function is_whole(value)
    return type(value) == "number" and value % 1 == 0 and value > -1e14 and value < 1e14 and 1 / value ~= -1 / 0
end

-- For each verb, the values that C Lua formats as Go does.
local AGREES = {
    d = is_whole,
    s = function(value)
        return type(value) == "string" and not find(value, "\0", 1, true) or is_whole(value)
    end,
    padded = function(value)
        return type(value) == "string" and #value < 100 and find(value, "^[\1-\127]*$") or is_whole(value)
    end,
    x = function(value)
        return is_whole(value) and value >= 0
    end,
    f = function(value)
        return type(value) == "number" and value > -1e14 and value < 1e14
    end,
    q = function(value)
        return type(value) == "string" and find(value, "^[ !#-Z^-~]*$")
    end,
}
local function never() end

-- For each format, one of those tests for each of its verbs.
local tests_of = setmetatable({}, { __mode = "v" })

local function read_verbs(format)
    local tests = {}
    for flags, verb in string.gmatch(format, "%%([%-%d.]*)(.?)") do
        local is_plain = flags == ""
            or (verb == "d" or verb == "x") and find(flags, "^[0%-]?[1-9]%d?$")
            or verb == "f" and find(flags, "^%d?%d?%.%d$")
        local is_padded = verb == "s" and find(flags, "^%-?[1-9]%d?$")
        tests[#tests + 1] = is_plain and AGREES[verb] or is_padded and AGREES.padded or never
    end
    tests_of[format] = tests
    return tests
end

local function format_in_python(format, ...)
    local values, count = { ... }, select("#", ...)
    for i = 1, count do
        local kind = type(values[i])
        if kind == "table" or kind == "function" or kind == "thread" then
            values[i] = { rt.plain_text(values[i]) }
        end
    end
    return python("format", format, table.unpack(values, 1, count))
end

function part.format(format, ...)
    format = type(format) == "string" and format or text(format, 1, "format")
    local tests, values = tests_of[format] or read_verbs(format), { ... }
    for i = 1, #tests do
        if not tests[i](values[i]) then
            return format_in_python(format, ...)
        end
    end
    return string.format(format, ...)
end

return part
