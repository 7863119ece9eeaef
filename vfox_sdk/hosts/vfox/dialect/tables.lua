-- Tables as gopher-lua keeps them: an array that may hold nils, then the other keys in the order they came.
--
-- Translated code reports its constructors and assignments here. A plain list needs no record, and neither does a
-- table whose keys came in sorted order: keys without a record are walked sorted.
-- `sparse_tables.lua` has the slow paths.
--
-- `rt.tables` holds these records:
--   sparse_tables[t]       the size of gopher-lua's array, once that has held a nil. A table that only has a metatable
--                          has `true` here, which sends it down the slow paths too
--   order[t]               its keys joined by "\0", as a constructor gave them; or a list of them that also maps each
--                          key to its place
--   unreported[t]          true for a table that serves as globals, and so gets keys that no assignment reports
--   guarded[t]             true for a table in which even replacing a value needs a look: one that is weak, or userdata
-- and these functions:
--   guard(t)               makes `t` guarded, and gives it
--   assign(t, key, value)  `t[key] = value`
--   with_keys(t, keys)     records the order of a new table's keys, joined by "\0", and gives the table
--   list(count, t, ...)    finishes a constructor whose items may be nil
--   length(value)          `#value`
--   last_index(t)          the index of the last item that is not nil
--   step(t, key)           `next`, with no checks
--   is_index(key)          whether a key belongs to the array
--   note_key(t, key)       records a new key that is no index, before it is stored
--   check(value, name, position)    fails unless an argument, by default the first, is a table
local rt = ...
local type, next, rawget, rawlen, select, raw_metatable = type, next, rawget, rawlen, select, debug.getmetatable
local globals, opaque = rt.globals, rt.opaque
local WEAK_KEYS = { __mode = "k" }
local sparse_tables, order = setmetatable({}, WEAK_KEYS), setmetatable({}, WEAK_KEYS)
local guarded = setmetatable({}, WEAK_KEYS)
local LAST_INDEX = 67108863

local slow_part
local function slow()
    slow_part = slow_part or rt.use("hosts/vfox/dialect/sparse_tables")
    return slow_part
end

local function is_index(key)
    return type(key) == "number" and key >= 1 and key <= LAST_INDEX and key % 1 == 0
end

local function note_key(t, key)
    local keys = order[t]
    if not keys then
        local first = next(t)
        if first == nil then
            return
        elseif type(first) == "string" and next(t, first) == nil then
            -- The nils make room for two more keys.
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
                note_key(t, key)
            end
        elseif key > 1 and t[key - 1] == nil then
            return slow().assign(t, key, value)
        end
    end
    t[key] = value
end

local function guard(t)
    guarded[t], sparse_tables[t] = true, sparse_tables[t] or true
    return t
end

local function with_keys(t, keys)
    order[t] = keys
    return t
end

--- The constructor has `count` positional items, and the values that its last item spread follow it.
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
    if sparse_tables[value] then
        local meta = raw_metatable(value)
        if not (meta and rawget(meta, "__len")) then
            return last_index(value)
        end
    end
    return #value
end

local function check_table(value, name, position)
    if type(value) ~= "table" or opaque[raw_metatable(value)] then
        rt.bad_type(position or 1, name, "table", value)
    end
end

local function insert(t, ...)
    if select("#", ...) == 1 and not sparse_tables[t] and type(t) == "table" then
        -- gopher-lua does not append a nil, and here that changes nothing either.
        t[#t + 1] = ...
    else
        slow().insert(t, ...)
    end
end

local function step(t, key)
    local keys, place
    if key == nil or is_index(key) then
        local first, last = (key or 0) + 1, sparse_tables[t]
        if not last or last == true then
            -- With no nils in it, the array ends at the first.
            last = first
        end
        for index = first, last do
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

function globals.next(t, key)
    check_table(t, "next")
    local found, value = step(t, key)
    if found == nil then
        return nil
    end
    return found, value
end

--- Its iterator keeps its place, and leaves to `step` only the start of the array and of the other keys.
function globals.pairs(t)
    check_table(t, "pairs")
    local is_plain = not sparse_tables[t]
    -- The key that was given last, and its place in `keys`, or in the array while that is nil.
    local last_key, place, keys = nil, 0, nil

    local function iterator(walked, key)
        if walked ~= t then
            return step(walked, key)
        elseif is_plain and key == last_key then
            place = place + 1
            local following = place
            if keys then
                following = keys[place]
                if following == nil then
                    return nil
                end
            end
            local value = t[following]
            if value ~= nil then
                last_key = following
                return following, value
            end
        end
        local found, value = step(t, key)
        if found == nil then
            -- No key equals this one, so a further call starts from `step` again.
            last_key = iterator
        elseif is_index(found) then
            last_key, place, keys = found, found, nil
        else
            keys = order[t]
            last_key, place = found, keys[found]
        end
        return found, value
    end
    return iterator, t, nil
end

local next_item = ipairs({})

function globals.ipairs(t)
    check_table(t, "ipairs")
    return next_item, t, 0
end

rt.lazily(globals, "hosts/vfox/dialect/sparse_tables", "rawset", "unpack")
globals.table = { insert = insert }
rt.lazily(globals.table, "hosts/vfox/dialect/sparse_tables", "concat", "getn", "maxn", "remove")
rt.lazily(globals.table, "hosts/vfox/dialect/sort", "sort")

rt.tables = {
    sparse_tables = sparse_tables,
    order = order,
    unreported = setmetatable({ [globals] = true }, WEAK_KEYS),
    guarded = guarded,
    guard = guard,
    assign = assign,
    with_keys = with_keys,
    list = list,
    length = length,
    last_index = last_index,
    step = step,
    is_index = is_index,
    note_key = note_key,
    check = check_table,
}
