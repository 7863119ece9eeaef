-- Prints a case's values as JSON, in Lua that vfox runs too. Each character of a string is one byte.
local print, type, next, format, gsub, byte, concat = print, type, next, string.format, string.gsub, string.byte, table.concat

local function json(value)
    local kind = type(value)
    if kind == "nil" or kind == "boolean" then
        return kind == "nil" and "null" or value and "true" or "false"
    elseif kind == "number" then
        return format("%.17g", value)
    elseif kind ~= "table" then
        local text = gsub(kind == "string" and value or "<" .. kind .. ">", "[^%w ]", function(char)
            return format("\\u%04x", byte(char))
        end)
        return '"' .. text .. '"'
    end
    local items, members, is_list = {}, {}, true
    for key, item in next, value do
        is_list = is_list and key == #items + 1
        items[#items + 1] = json(item)
        members[#items] = json(type(key) == "string" and key or "[" .. json(key) .. "]") .. ":" .. items[#items]
    end
    return is_list and "[" .. concat(items, ",") .. "]" or "{" .. concat(members, ",") .. "}"
end

return function(id, ...)
    local values = {}
    for i = 1, select("#", ...) do
        values[i] = json((select(i, ...)))
    end
    print("\nCASE " .. id .. " [" .. concat(values, ",") .. "]")
end
