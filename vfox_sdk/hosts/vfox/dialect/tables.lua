-- Tables as gopher-lua keeps them: an array that may hold nils, then the other keys in the order they came.
--
-- Translated code reports its constructors and assignments here. A plain list needs no record, and neither does a
-- table whose keys came in sorted order: keys without a record are walked sorted. For the rest:
--   sparse_tables[t]  the length of gopher-lua's array, once that has held a nil; else true if t has a metatable
--   order[t]      its keys joined by "\0" as a constructor gave them, or a table of places and keys, both ways
local rt = ...
local type, next, rawget, rawlen, select = type, next, rawget, rawlen, select
local WEAK = { __mode = "k" }
local sparse_tables, order = setmetatable({}, WEAK), setmetatable({}, WEAK)
local LAST_INDEX = 67108863

local slow_part
local function slow()
    slow_part = slow_part or rt.use("hosts/vfox/dialect/sparse_tables")
    return slow_part
end

local function is_index(key)
    return type(key) == "number" and key >= 1 and key <= LAST_INDEX and key % 1 == 0
end

--- Records a new key that is no index, before it is stored.
local function note(t, key)
    local keys = order[t]
    if not keys then
        local first = next(t)
        if first == nil then
            return
        elseif type(first) == "string" and next(t, first) == nil then
            order[t] = { first, key, nil, nil, [first] = 1, [key] = 2 }
            return
        end
    end
    if type(keys) ~= "table" then
        keys = slow().keys_of(t)
    end
    if not keys[key] then
        local place = #keys + 1
        keys[place], keys[key] = key, place
    end
end

local function assign(t, key, value)
    if value == nil or sparse_tables[t] or key == nil or key ~= key then
        return slow().assign(t, key, value)
    elseif t[key] == nil then
        if type(key) == "string" or not is_index(key) then
            if type(t) == "table" then
                note(t, key)
            end
        elseif key > 1 and t[key - 1] == nil then
            return slow().assign(t, key, value)
        end
    end
    t[key] = value
end

local function with_keys(t, keys)
    order[t] = keys
    return t
end

--- Finishes a constructor with `count` positional items, any of which may be nil, and more to follow.
local function list(count, t, ...)
    local more = select("#", ...)
    if more > 0 then
        local values = { ... }
        for i = 1, more do
            t[count + i] = values[i]
        end
    end
    for i = count + more, 1, -1 do
        if t[i] == nil then
            sparse_tables[t] = count + more
            break
        end
    end
    return t
end

--- The index of the last item that is not nil.
local function last_index(t)
    local size = sparse_tables[t]
    if not size or size == true then
        return rawlen(t)
    end
    while size > 0 and rawget(t, size) == nil do
        size = size - 1
    end
    return size
end

local function length(value)
    if sparse_tables[value] and not rawget(debug.getmetatable(value) or WEAK, "__len") then
        return last_index(value)
    end
    return #value
end

local function check_table(value, name, position)
    if type(value) ~= "table" or rt.opaque[getmetatable(value)] then
        rt.bad_type(position or 1, name, "table", value)
    end
end

local function insert(t, ...)
    local value = ...
    if value ~= nil and select("#", ...) == 1 and not sparse_tables[t] and type(t) == "table" then
        t[#t + 1] = value
    else
        slow().insert(t, ...)
    end
end

local function step(t, key)
    local keys, place
    if key == nil or is_index(key) then
        local size = sparse_tables[t]
        for index = (key or 0) + 1, size ~= true and size or (key or 0) + 1 do
            local value = rawget(t, index)
            if value ~= nil then
                return index, value
            end
        end
        keys, place = slow().keys_of(t), 0
    else
        keys = order[t]
        if type(keys) ~= "table" then
            keys = slow().keys_of(t)
        end
        place = keys[key] or 1
    end
    for i = place + 1, #keys do
        local value = rawget(t, keys[i])
        if value ~= nil then
            return keys[i], value
        end
    end
end

local globals, list_step = rt.globals, ipairs({})

function globals.next(t, key)
    check_table(t, "next")
    local found, value = step(t, key)
    if found == nil then
        return nil
    end
    return found, value
end

--- Its iterator keeps its place, and leaves to `step` only the start of each run of keys.
function globals.pairs(t)
    check_table(t, "pairs")
    local is_plain, last, keys, place = not sparse_tables[t], nil, nil, 0
    return function(state, key)
        if state ~= t then
            return step(state, key)
        elseif is_plain and key == last then
            place = place + 1
            last = keys and keys[place] or not keys and place
            local value = t[last]
            if value ~= nil and last then
                return last, value
            end
        end
        local found, value = step(t, key)
        if found ~= nil then
            keys = not is_index(found) and order[t]
            last, place = found, keys and keys[found] or found
        end
        return found, value
    end,
        t,
        nil
end

function globals.ipairs(t)
    check_table(t, "ipairs")
    return list_step, t, 0
end

rt.lazily(globals, "hosts/vfox/dialect/sparse_tables", "rawset", "unpack")
globals.table = rt.lazily({ insert = insert }, "hosts/vfox/dialect/sparse_tables", "concat", "getn", "maxn", "remove")
rt.lazily(globals.table, "hosts/vfox/dialect/sort", "sort")

rt.tables = {
    sparse_tables = sparse_tables,
    order = order,
    -- Tables that serve as globals get keys that no assignment reports.
    unreported = setmetatable({ [globals] = true }, WEAK),
    is_index = is_index,
    note = note,
    assign = assign,
    with_keys = with_keys,
    list = list,
    last_index = last_index,
    length = length,
    check = check_table,
    insert = insert,
    step = step,
}
