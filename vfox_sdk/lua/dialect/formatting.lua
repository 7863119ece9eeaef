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

-- The verbs of each format that C Lua can serve: plain %s, %d with a width, and %f with a precision.
local simple_formats = setmetatable({}, { __mode = "v" })

local function read_verbs(format)
    local verbs = {}
    for flags, verb in string.gmatch(format, "%%([%d.]*)(.?)") do
        local is_simple = (verb == "s" and flags == "")
            or (verb == "d" and find(flags, "^0?[1-9]?$"))
            or (verb == "f" and find(flags, "^%.%d$"))
        verbs[#verbs + 1] = is_simple and verb or "?"
    end
    simple_formats[format] = verbs
    return verbs
end

function part.format(format, ...)
    format = type(format) == "string" and format or text(format, 1, "format")
    local verbs, values = simple_formats[format] or read_verbs(format), { ... }
    for i = 1, #verbs do
        local verb, value = verbs[i], values[i]
        local is_simple
        if type(value) == "number" then
            is_simple = verb ~= "?"
                and value > -1e14
                and value < 1e14
                and (verb == "f" or value % 1 == 0 and 1 / value ~= -1 / 0)
        else
            is_simple = verb == "s" and type(value) == "string" and not find(value, "\0", 1, true)
        end
        if not is_simple then
            local count = select("#", ...)
            for j = 1, count do
                local kind = type(values[j])
                if kind == "table" or kind == "function" or kind == "thread" then
                    values[j] = { rt.plain_text(values[j]) }
                end
            end
            return python("format", format, table.unpack(values, 1, count))
        end
    end
    return string.format(format, ...)
end

return part
