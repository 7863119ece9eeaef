-- How gopher-lua names a value's type, and writes a value as text.
local rt, python = ...
local type, raw_metatable, format = type, debug.getmetatable, string.format
local opaque = rt.opaque

function rt.type_of(...)
    local kind = type(...)
    return kind == "table" and opaque[raw_metatable((...))] and "userdata" or kind
end

local function number_text(number)
    if number % 1 == 0 then
        -- `%d` is the quicker, but takes only 32 bits on Windows.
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
rt.number_text = number_text

function rt.plain_text(value)
    local kind = type(value)
    if kind == "string" then
        return value
    elseif kind == "number" then
        return number_text(value)
    elseif kind == "boolean" then
        return value and "true" or "false"
    elseif kind == "nil" then
        return "nil"
    end
    -- C writes an address as 0x1f2e on POSIX and as 00001F2E on Windows. Go has the first form everywhere.
    local digits = string.match(rt.raw_text(value), ": 0*[xX]?(%x+)$")
    return (opaque[raw_metatable(value)] and "userdata" or kind) .. ": 0x" .. string.lower(digits)
end
