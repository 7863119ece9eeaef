-- vfox's rules for the shape of a context or a result: what is refused, dropped, turned into text or filled in.
local rt, python = ...
local type, next, rawget, plain_text, type_of = type, next, rawget, rt.plain_text, rt.type_of
local order, opaque, raw_metatable = rt.tables.order, rt.opaque, debug.getmetatable
local part = {}

local convert

local function convert_record(value, shape, for_lua)
    local copy, names, shapes, is_demanded = shape.blank(for_lua), shape.names, shape.shapes, false
    for key, item in next, value do
        local name = names[key]
        if not name then
            is_demanded = true
            if part.on_unknown_key then
                part.on_unknown_key(key, shape, value)
            end
        elseif key == name or rawget(value, name) == nil then
            if shapes[name] or type(item) ~= "string" then
                local problem, path
                item, problem, path = convert(item, shapes[name], for_lua)
                if problem then
                    return nil, problem, "." .. key .. path
                end
            end
            copy[name] = item
        end
    end
    if shape.on_demand then
        for _, name in ipairs(shape.on_demand) do
            is_demanded = is_demanded or copy[name]
        end
        for _, name in ipairs(is_demanded and shape.on_demand or {}) do
            copy[name] = copy[name] or ""
        end
    end
    order[copy] = for_lua and shape.keys
    return copy
end

--- A checked copy of `value`, or nil, what is wrong, and the path to it. No shape stands for text.
--- A copy `for_lua` has every list and map; Python can tell one that was left out from an empty one.
function convert(value, shape, for_lua)
    local kind = type(value)
    if not shape and (kind == "string" or kind == "number" or kind == "boolean") then
        return plain_text(value)
    elseif not shape or kind ~= "table" or opaque[raw_metatable(value)] then
        return nil, "cannot unmarshal " .. type_of(value) .. " into " .. (shape and shape.kind or "string"), ""
    elseif shape.names then
        return convert_record(value, shape, for_lua)
    end
    local copy, count, items, is_list = {}, 0, shape.items, shape.kind == "list"
    for key, item in next, value do
        count = count + 1
        if is_list and key ~= count and not rt.tables.is_index(key) then
            return nil, "expected array index, got " .. plain_text(key), ""
        end
        local converted, problem, path = convert(item, items, for_lua)
        if problem then
            return nil, problem, "[" .. plain_text(key) .. "]" .. path
        end
        copy[is_list and key or plain_text(key)] = converted
    end
    for i = 1, is_list and count or 0 do
        if not copy[i] then
            return nil, "missing array item", "[" .. i .. "]"
        end
    end
    return copy
end

--- Like `convert`, but with a failure that says what was being read.
function part.convert(value, shape, for_lua, subject)
    local copy, problem, path = convert(value, shape, for_lua)
    if problem then
        path = string.gsub(path, "^%.", "")
        return nil,
            {
                kind = "result",
                path = path,
                message = subject .. (path == "" and "" or " at " .. path) .. ": " .. problem,
            }
    end
    return copy
end

--- What the model defines: the shapes of each hook by its name, of the metadata as PLUGIN, and the hooks as HOST.
part.shapes = setmetatable({}, {
    __index = function(shapes, name)
        shapes[name] = load(python("shapes", name))()
        return shapes[name]
    end,
})

return part
