-- `json.encode`, as Go's encoder writes it.
local rt, python = ...
local type, next, find, rawget, number_text = type, next, string.find, rawget, rt.number_text
local opaque, raw_metatable = rt.opaque, debug.getmetatable
local MOST_DEPTH = python("most_depth")

--- A number as JSON, or nil if it has no such form.
local function number_json(number)
    if number ~= number or number == 1 / 0 or number == -1 / 0 then
        return nil
    elseif number == 0 then
        -- C keeps the sign of a zero, as Go does.
        return tostring(number)
    end
    local is_written_as_by_tostring = (number > 1e-4 and number < 1e6) or (number % 1 == 0 and math.abs(number) < 1e15)
    return is_written_as_by_tostring and number_text(number) or python("number", number)
end

--- How many entries a table has, and its keys in order if it is an object. Nil if it is neither object nor list.
local function survey(t)
    local size, names, name_count = 0, nil, 0
    for key in next, t do
        size = size + 1
        local kind = type(key)
        if kind == "string" then
            names, name_count = names or {}, name_count + 1
            names[name_count] = key
        elseif kind ~= "number" then
            return nil
        end
    end
    if names and name_count < size then
        return nil
    elseif names then
        table.sort(names)
    end
    return size, names
end

local function encode(root)
    local pieces, count, seen = {}, 0, {}

    -- Keys, and many values, repeat.
    local quoted = setmetatable({}, {
        __index = function(known, text)
            local needs_no_escape = find(text, "^[a-z(-;?-Z_ ]*$")
            known[text] = needs_no_escape and '"' .. text .. '"' or python("quote", text)
            return known[text]
        end,
    })

    -- Each of these adds a value to `pieces`, or returns why it can't.
    local add

    local function add_table(t, depth)
        if seen[t] then
            -- vfox refuses any table that it meets twice, cyclic or not.
            return "cannot encode recursively nested tables to JSON"
        elseif depth > MOST_DEPTH then
            return "cannot encode tables nested deeper than the limit of " .. MOST_DEPTH .. " levels"
        end
        seen[t] = true
        local size, names = survey(t)
        if not size then
            return "cannot encode mixed or invalid key types"
        end
        local separator = names and "{" or "["
        for i = 1, size do
            local item = rawget(t, names and names[i] or i)
            if item == nil then
                return "cannot encode sparse array"
            end
            count = count + 1
            pieces[count] = names and separator .. quoted[names[i]] .. ":" or separator
            separator = ","
            local problem = add(item, depth + 1)
            if problem then
                return problem
            end
        end
        count = count + 1
        pieces[count] = size == 0 and "[]" or names and "}" or "]"
    end

    function add(value, depth)
        local kind, text = type(value), nil
        if kind == "string" then
            text = quoted[value]
        elseif kind == "table" and not opaque[raw_metatable(value)] then
            return add_table(value, depth)
        elseif kind == "number" then
            text = number_json(value)
            if not text then
                return "json: unsupported value: " .. number_text(value)
            end
        elseif kind == "boolean" then
            text = value and "true" or "false"
        elseif kind == "nil" then
            text = "null"
        else
            return "cannot encode " .. rt.type_of(value) .. " to JSON"
        end
        count = count + 1
        pieces[count] = text
    end

    local problem = add(root, 1)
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
