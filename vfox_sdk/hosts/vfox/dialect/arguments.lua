-- The checks of arguments that all our libraries share. `language.lua` lists them.
local rt = ...
local type, select, format, modf = type, select, string.format, math.modf
local fail, number_text = rt.fail, rt.number_text

local function bad_type(position, name, wanted, value)
    fail(format("bad argument #%d to %s (%s expected, got %s)", position, name, wanted, rt.type_of(value)))
end
rt.bad_type = bad_type

function rt.check_count(count, name, ...)
    if select("#", ...) < count then
        fail(format("bad argument #%d to %s (value expected)", select("#", ...) + 1, name))
    end
end

function rt.text(value, position, name)
    local kind = type(value)
    if kind == "string" then
        return value
    elseif kind == "number" then
        return number_text(value)
    end
    bad_type(position, name, "string", value)
end

function rt.optional_text(value, position, name, default)
    if value == nil and default then
        return default
    end
    return type(value) == "string" and value or bad_type(position, name, "string", value)
end

--- Unlike C Lua, gopher-lua takes no string for an integer.
function rt.integer(value, position, name, default)
    if type(value) == "number" then
        return value % 1 == 0 and value or (modf(value))
    end
    return value == nil and default or bad_type(position, name, "number", value)
end

function rt.refuse_length()
    fail("__len undefined for a userdata value")
end

function rt.check_function(value, position, name)
    return type(value) == "function" and value or bad_type(position, name, "function", value)
end
