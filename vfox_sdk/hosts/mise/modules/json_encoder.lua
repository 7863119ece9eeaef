-- `json.encode`, as mise writes it: compact, and with keys in the order of `pairs`.
local rt, python = ...
local values = rt.use("hosts/mise/values")
local ARRAY = rt.use("hosts/mise/modules/json").ARRAY
local type, next, rawget, raw_metatable = type, next, rawget, debug.getmetatable
local find, sub, format = string.find, string.sub, string.format
local null, fail = values.null, values.fail
local DEEPEST = python("deepest")
-- ASCII that needs no escape.
local PLAIN_STRING = "^[%]-~#-[ !]*$"

local function number_text(number)
    if number == 0 and 1 / number < 0 then
        return "-0.0"
    end
    return values.is_integer(number) and format("%.0f", number) or python("float_text", number)
end

--- The JSON of anything but a table.
local function scalar_text(value)
    local kind = type(value)
    if kind == "string" then
        return find(value, PLAIN_STRING) and '"' .. value .. '"' or python("string_text", value)
    elseif kind == "number" then
        return number_text(value)
    elseif kind == "boolean" then
        return value and "true" or "false"
    elseif value == nil or value == null then
        return "null"
    end
    fail("cannot serialize <" .. kind .. ">")
end

--- A key with its colon. Numbers and booleans are quoted.
local function key_text(key)
    local text = type(key) ~= "table" and scalar_text(key)
    if not text or text == "null" or sub(text, 1, 1) == "[" then
        fail("key must be a string")
    end
    return type(key) == "string" and text .. ":" or '"' .. text .. '":'
end

local function encode(root)
    local pieces, count = {}, 0
    local is_open, key_texts = {}, {}

    local function write(text)
        count = count + 1
        pieces[count] = text
    end

    local write_value

    local function write_array(array, depth)
        write("[")
        for index = 1, #array do
            if index > 1 then
                write(",")
            end
            write_value(rawget(array, index), depth)
        end
        write("]")
    end

    local function write_object(object, depth)
        write("{")
        local separator = ""
        for key, item in next, object do
            key_texts[key] = key_texts[key] or key_text(key)
            write(separator .. key_texts[key])
            write_value(item, depth)
            separator = ","
        end
        write("}")
    end

    function write_value(value, depth)
        if type(value) ~= "table" then
            write(scalar_text(value))
            return
        elseif is_open[value] then
            fail("recursive table detected")
        elseif depth == DEEPEST then
            fail("cannot encode tables nested deeper than the limit of " .. DEEPEST .. " levels")
        end
        is_open[value] = true
        if #value > 0 or raw_metatable(value) == ARRAY then
            write_array(value, depth + 1)
        else
            write_object(value, depth + 1)
        end
        is_open[value] = false
    end

    write_value(root, 0)
    return table.concat(pieces)
end

return { encode = encode }
