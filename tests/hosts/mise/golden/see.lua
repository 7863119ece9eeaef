-- SEE(...) writes its values to a file, in the notation of the recorded cases.
local ESCAPES = { ["\n"] = "\\n", ["\t"] = "\\t", ['"'] = '\\"', ["\\"] = "\\\\" }

local function quoted(text)
    local escaped = string.gsub(text, '[%z\1-\31"\\\127-\255]', function(char)
        return ESCAPES[char] or string.format("\\%03d", string.byte(char))
    end)
    return '"' .. escaped .. '"'
end

local notation

local function table_notation(value)
    local listed, named = {}, {}
    while rawget(value, #listed + 1) ~= nil do
        listed[#listed + 1] = notation(value[#listed + 1])
    end
    for key, item in next, value do
        if not listed[key] then
            local is_name = type(key) == "string" and string.find(key, "^[%a_][%w_]*$")
            named[#named + 1] = (is_name and key or "[" .. notation(key) .. "]") .. " = " .. notation(item)
        end
    end
    table.sort(named)
    for _, entry in ipairs(named) do
        listed[#listed + 1] = entry
    end
    return "{" .. table.concat(listed, ", ") .. "}"
end

function notation(value)
    local kind = type(value)
    if kind == "table" then
        return table_notation(value)
    elseif kind == "string" then
        return quoted(value)
    elseif kind == "number" then
        return value == value and string.format("%.17g", value) or "nan"
    elseif kind == "nil" or kind == "boolean" then
        return tostring(value)
    end
    return "<" .. kind .. ">"
end

return function(path)
    return function(...)
        local texts = { ... }
        for i = 1, select("#", ...) do
            texts[i] = notation(texts[i])
        end
        local file = assert(io.open(path, "wb"))
        file:write(table.concat(texts, ", "))
        file:close()
    end
end
