-- vfox's rules for the shape of a context or a result: what is refused, dropped, turned into text or filled in.
--
-- `codec.py` writes the shapes. That of text is nil, and any other has a `kind`: "list", "map" or "table".
-- A list or a map has the shape of its `items`. A "table" is a record, with:
--   keys             its keys in order, joined by "\0"
--   names            the key for each name that vfox takes: the key itself, and Go's name for the field
--   shapes           the shape of each key's value
--   blank(for_lua)   a new record with the values that vfox fills in
--   on_demand        keys that are filled in only if one of them is given, or an unknown key is; or nil
--   getter           `{ key, name }` if the hook gets the value of `key` from a function of that name; or nil
local rt, python = ...
local type, next, rawget, plain_text, type_of = type, next, rawget, rt.plain_text, rt.type_of
local order, is_index, opaque, raw_metatable = rt.tables.order, rt.tables.is_index, rt.opaque, debug.getmetatable
local part = {}

-- Each `convert` function gives a checked copy of a value; or nil, what is wrong, and the path to it.
-- A copy `for_lua` has every list and map. Python can tell one that was left out from an empty one.
local convert

local function fill_on_demand(copy, keys, has_unknown_key)
    local is_demanded = has_unknown_key
    for i = 1, #keys do
        is_demanded = is_demanded or copy[keys[i]]
    end
    if is_demanded then
        for i = 1, #keys do
            copy[keys[i]] = copy[keys[i]] or ""
        end
    end
end

local function convert_record(record, shape, for_lua)
    local copy, names, shapes, has_unknown_key = shape.blank(for_lua), shape.names, shape.shapes, false
    for name, item in next, record do
        local key = names[name]
        if not key then
            has_unknown_key = true
        elseif name == key or rawget(record, key) == nil then
            if shapes[key] or type(item) ~= "string" then
                local problem, path
                item, problem, path = convert(item, shapes[key], for_lua)
                if problem then
                    return nil, problem, "." .. name .. path
                end
            end
            copy[key] = item
        end
    end
    if shape.on_demand then
        fill_on_demand(copy, shape.on_demand, has_unknown_key)
    end
    if for_lua then
        order[copy] = shape.keys
    end
    return copy
end

local function convert_list(list, item_shape, for_lua)
    local copy, count, is_in_order = {}, 0, true
    for index, item in next, list do
        count = count + 1
        if index ~= count then
            if not is_index(index) then
                return nil, "expected array index, got " .. plain_text(index), ""
            end
            is_in_order = false
        end
        local converted, problem, path = convert(item, item_shape, for_lua)
        if problem then
            return nil, problem, "[" .. index .. "]" .. path
        end
        copy[index] = converted
    end
    for index = 1, is_in_order and 0 or count do
        if not copy[index] then
            return nil, "missing array item", "[" .. index .. "]"
        end
    end
    return copy
end

local function convert_map(map, item_shape, for_lua)
    local copy = {}
    for key, item in next, map do
        local converted, problem, path = convert(item, item_shape, for_lua)
        if problem then
            return nil, problem, "[" .. plain_text(key) .. "]" .. path
        end
        copy[plain_text(key)] = converted
    end
    return copy
end

function convert(value, shape, for_lua)
    local kind = type(value)
    if not shape then
        if kind == "string" or kind == "number" or kind == "boolean" then
            return plain_text(value)
        end
    elseif kind == "table" and not opaque[raw_metatable(value)] then
        if shape.names then
            return convert_record(value, shape, for_lua)
        end
        return (shape.kind == "list" and convert_list or convert_map)(value, shape.items, for_lua)
    end
    return nil, "cannot unmarshal " .. type_of(value) .. " into " .. (shape and shape.kind or "string"), ""
end

--- A checked copy of `value`, or nil and a failure. `subject` says in its message what was being read.
function part.convert(value, shape, for_lua, subject)
    local copy, problem, path = convert(value, shape, for_lua)
    if not problem then
        return copy
    end
    path = string.gsub(path, "^%.", "")
    local place = path == "" and subject or subject .. " at " .. path
    return nil, { kind = "result", path = path, message = place .. ": " .. problem }
end

--- One of the constants that `codec.py` writes: "host", "metadata", or "hook" with the hook's name.
function part.constant(service, ...)
    local key = ... or service
    local constants = rt.lasting.vfox_constants or {}
    rt.lasting.vfox_constants = constants
    constants[key] = constants[key] or load("return " .. python(service, ...), rt.OURS)()
    return constants[key]
end

return part
