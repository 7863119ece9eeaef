-- mise's rules for the shape of a context or a result. `codec.py` describes each shape:
--   { kind = "text" | "flag" | "data" }
--   { kind = "list" | "map", items = shape }
--   { kind = "record", fields = { { key, shape, required }, ... }, blanks = { key = kind } }
local rt, python = ...
local values = rt.use("hosts/mise/values")
local type, rawget, to_text = type, rawget, values.to_text
local part = {}

local MOST_DATA_LEVELS = 32
local CHECKSUMS = { "sha256", "sha512", "sha1", "md5" }

-- Each reader gives a checked copy of a value, or nil, what is wrong, and the path to it.
local readers = {}

local function wrong(expected, found)
    return nil, "expected " .. expected .. ", got " .. found, ""
end

function readers.text(value)
    local text, found = to_text(value)
    if text then
        return text
    end
    return wrong("text", found)
end

function readers.flag(value)
    return value ~= false
end

--- Anything that TOML can hold.
function readers.data(value, _, _, depth)
    local kind = type(value)
    if kind == "string" or kind == "number" or kind == "boolean" then
        return value
    elseif kind ~= "table" then
        return wrong("text, a number, a boolean or a table", values.type_name(value))
    elseif (depth or 0) > MOST_DATA_LEVELS then
        return nil, "it is nested deeper than " .. MOST_DATA_LEVELS .. " levels", ""
    end
    local copy = {}
    for key, item in next, value do
        local data, problem, path = readers.data(item, nil, nil, (depth or 0) + 1)
        if problem then
            return nil, problem, "." .. rt.plain_text(key) .. path
        end
        copy[#value > 0 and type(key) == "number" and key or rt.plain_text(key)] = data
    end
    return copy
end

--- A list ends at its first nil.
function readers.list(value, shape, for_lua)
    if type(value) ~= "table" then
        return wrong("a list", values.type_name(value))
    end
    local copy, items = {}, shape.items
    local read = readers[items.kind]
    for i, item in ipairs(value) do
        local converted, problem, path = read(item, items, for_lua)
        if problem then
            return nil, problem, "[" .. i .. "]" .. path
        end
        copy[i] = converted
    end
    return copy
end

function readers.map(value, shape, for_lua)
    if type(value) ~= "table" then
        return wrong("a table", values.type_name(value))
    end
    local copy = {}
    for key, item in next, value do
        local converted, problem, path = readers[shape.items.kind](item, shape.items, for_lua)
        if problem then
            return nil, problem, "." .. rt.plain_text(key) .. path
        end
        copy[rt.plain_text(key)] = converted
    end
    return copy
end

--- A test gets "" and {} for what a hook left out, as on vfox, so that one assertion serves both hosts.
local function fill_blanks(copy, shape)
    for key, kind in next, shape.blanks do
        if copy[key] == nil then
            copy[key] = kind == "text" and "" or {}
        end
    end
    if copy.sha256 or copy.sha512 or copy.sha1 or copy.md5 then
        for _, key in ipairs(CHECKSUMS) do
            copy[key] = copy[key] or ""
        end
    end
end

function readers.record(value, shape, for_lua)
    if type(value) ~= "table" then
        return wrong("a table", values.type_name(value))
    end
    local copy, fields = {}, shape.fields
    for i = 1, #fields do
        local field = fields[i]
        local item = value[field.key]
        if item ~= nil then
            local converted, problem, path = readers[field.shape.kind](item, field.shape, for_lua)
            if problem then
                return nil, problem, "." .. field.key .. path
            end
            copy[field.key] = converted
        elseif field.required then
            return nil, "it is missing", "." .. field.key
        end
    end
    if for_lua then
        fill_blanks(copy, shape)
    end
    return copy
end

--- A checked copy of `value`, or nil and a failure that says what was being read.
function part.convert(value, shape, for_lua, subject)
    local copy, problem, path = readers[shape.kind](value, shape, for_lua)
    if problem then
        path = string.gsub(path, "^%.", "")
        local message = subject .. (path == "" and "" or " at " .. path) .. ": " .. problem
        return nil, { kind = "result", path = path, message = message }
    end
    return copy
end

part.OPTIONS = { kind = "map", items = { kind = "data" } }

--- The shapes of each hook by its name, and of the metadata as PLUGIN.
part.shapes = setmetatable({}, {
    __index = function(shapes, name)
        shapes[name] = python("shapes", name)
        return rawget(shapes, name)
    end,
})

return part
