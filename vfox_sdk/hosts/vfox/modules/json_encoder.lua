-- `json.encode`, as Go's encoder writes it.
local rt, python = ...
local type, find, rawget = type, string.find, rawget
local opaque, raw_metatable = rt.opaque, debug.getmetatable
local MOST_DEPTH = python("most_depth")

local function encode(root)
    local pieces, count, seen, quoted = {}, 0, {}, {}

    -- Keys, and many values, repeat.
    local function quote(text)
        quoted[text] = find(text, "^[a-z(-;?-Z_ ]*$") and '"' .. text .. '"' or python("quote", text)
        return quoted[text]
    end

    --- Adds a value after `lead`, or returns why it can't.
    local function add(lead, value, depth)
        local kind, text = type(value), nil
        if kind == "string" then
            text = quoted[value] or quote(value)
        elseif kind == "number" then
            if value ~= value or value == 1 / 0 or value == -1 / 0 then
                return "json: unsupported value: " .. rt.number_text(value)
            end
            local is_plain = value > 1e-4 and value < 1e6 or value % 1 == 0 and value ~= 0 and math.abs(value) < 1e15
            text = is_plain and rt.number_text(value) or value == 0 and value or python("number", value)
        elseif kind == "boolean" or kind == "nil" then
            text = kind == "nil" and "null" or value and "true" or "false"
        elseif kind ~= "table" or opaque[raw_metatable(value)] then
            return "cannot encode " .. rt.type_of(value) .. " to JSON"
        elseif seen[value] then
            -- vfox refuses any table that it meets twice, cyclic or not.
            return "cannot encode recursively nested tables to JSON"
        elseif depth > MOST_DEPTH then
            return "cannot encode tables nested deeper than the limit of " .. MOST_DEPTH .. " levels"
        end
        if text then
            pieces[count + 1], pieces[count + 2], count = lead, text, count + 2
            return
        end

        seen[value] = true
        local names, size = {}, 0
        for key in next, value do
            size = size + 1
            if type(key) == "string" then
                names[#names + 1] = key
            elseif type(key) ~= "number" then
                return "cannot encode mixed or invalid key types"
            end
        end
        local is_object = #names > 0
        if is_object and #names < size then
            return "cannot encode mixed or invalid key types"
        end
        table.sort(names)
        pieces[count + 1], pieces[count + 2], count = lead, is_object and "{" or "[", count + 2
        for i = 1, size do
            local comma, item = i > 1 and "," or "", rawget(value, names[i] or i)
            local problem = item == nil and "cannot encode sparse array"
                or add(is_object and comma .. (quoted[names[i]] or quote(names[i])) .. ":" or comma, item, depth + 1)
            if problem then
                return problem
            end
        end
        pieces[count + 1], count = is_object and "}" or "]", count + 1
    end

    local problem = add("", root, 1)
    if problem then
        return nil, "json: error calling MarshalJSON for type json.jsonValue: " .. problem
    end
    return table.concat(pieces)
end

return {
    encode = function(...)
        rt.check_count(1, "encode", ...)
        return encode((...))
    end,
}
