-- The slow side of `tables.lua`: key order, nils in the array, metatables, and the rest of the table library.
local rt = ...
local type, next, rawget, rawset, rawlen, select = type, next, rawget, rawset, rawlen, select
local tables, integer, fail, opaque = rt.tables, rt.integer, rt.fail, rt.opaque
local sparse_tables, order, unreported, guarded = tables.sparse_tables, tables.order, tables.unreported, tables.guarded
local is_index, last_index, check = tables.is_index, tables.last_index, tables.check
local part = {}

-- gopher-lua passes these values on a stack of 5,120 slots, some of which its callers hold.
local STACK_ROOM = 5110
-- How many tables an assignment may be passed on to by `__newindex`.
local MOST_REDIRECTIONS = 100

local function sorts_before(a, b)
    local kind, other = type(a), type(b)
    if kind ~= other then
        return kind < other
    elseif kind == "string" or kind == "number" then
        return a < b
    end
    return tostring(a) < tostring(b)
end

--- The keys of `t` that are neither indexes nor in `known`, sorted.
local function sorted_other_keys(t, known)
    local found, count, next_index, is_all_text = {}, 0, 1, true
    for key in next, t do
        if key == next_index then
            next_index = next_index + 1
        elseif not known[key] then
            local is_text = type(key) == "string"
            if is_text or not is_index(key) then
                count = count + 1
                found[count], is_all_text = key, is_all_text and is_text
            end
        end
    end
    if count > 1 then
        table.sort(found, not is_all_text and sorts_before or nil)
    end
    return found
end

--- The record of a table's keys, made now if it has none.
function part.keys_of(t)
    local given = order[t]
    if type(given) == "table" and not unreported[t] then
        return given
    end
    local keys = type(given) == "table" and given or {}
    local count = #keys
    if type(given) == "string" then
        for key in string.gmatch(given, "[^\0]+") do
            if not keys[key] and rawget(t, key) ~= nil then
                count = count + 1
                keys[count], keys[key] = key, count
            end
        end
    end
    local others = sorted_other_keys(t, keys)
    if not given then
        keys = others
    end
    for i = 1, #others do
        keys[count + i], keys[others[i]] = others[i], count + i
    end
    order[t] = keys
    return keys
end

--- The length of gopher-lua's array, with any nils at its end.
local function array_size(t)
    local size = sparse_tables[t]
    return size ~= true and size or rawlen(t)
end
part.array_size = array_size

-- gopher-lua has no weak tables. Whatever was put in a table that asks to be one is held here.
local held_strongly = {}

local function hold(key, value)
    held_strongly[#held_strongly + 1] = key
    held_strongly[#held_strongly + 1] = value
end

--- Keeps all that a table holds, or will hold, from being collected.
function part.hold_contents(t)
    for key, value in next, tables.guard(t) do
        hold(key, value)
    end
end

local function hold_if_weak(t, key, value)
    if guarded[t] then
        hold(key, value)
    end
end

--- `rawset`, with the records kept up to date.
local function store(t, key, value)
    if key == nil or key ~= key then
        fail(key == nil and "table index is nil" or "table index is NaN")
    elseif is_index(key) then
        local size = array_size(t)
        if value == nil or key > size + 1 or type(sparse_tables[t]) == "number" then
            sparse_tables[t] = key > size and key or size
        end
    elseif value == nil then
        -- A key that comes back returns to its old place, so that place has to be on record.
        if rawget(t, key) ~= nil and type(order[t]) ~= "table" then
            part.keys_of(t)
        end
    elseif rawget(t, key) == nil then
        tables.note_key(t, key)
    end
    hold_if_weak(t, key, value)
    rawset(t, key, value)
end

--- An assignment that may meet a nil, a metatable or no table at all.
function part.assign(t, key, value)
    if sparse_tables[t] and not guarded[t] and value ~= nil and key ~= nil and rawget(t, key) ~= nil then
        t[key] = value
        return
    end
    for _ = 1, MOST_REDIRECTIONS do
        local meta = debug.getmetatable(t)
        local is_table = type(t) == "table" and not opaque[meta]
        local handler = meta and rawget(meta, "__newindex")
        if is_table and (handler == nil or (key ~= nil and rawget(t, key) ~= nil)) then
            return store(t, key, value)
        elseif handler == nil then
            fail("attempt to index a non-table object(" .. rt.type_of(t) .. ")")
        elseif type(handler) == "function" then
            handler(t, key, value)
            return
        end
        t = handler
    end
    fail("too many recursions in settable")
end

function part.rawset(t, ...)
    check(t, "rawset")
    rt.check_count(3, "rawset", t, ...)
    store(t, ...)
end

--- Builds a constructor with computed keys from its keys and values in turn. `marker` keys the positional items.
function part.build(marker, count, flat, ...)
    local t, positional, size = {}, {}, 0
    for i = 1, 2 * count, 2 do
        if rawequal(flat[i], marker) then
            size = size + 1
            positional[size] = flat[i + 1]
        else
            store(t, flat[i], flat[i + 1])
        end
    end
    tables.list(size, positional, ...)
    for i = 1, size + select("#", ...) do
        store(t, i, positional[i])
    end
    return t
end

function part.insert(t, ...)
    check(t, "insert")
    local count, position, value = select("#", ...), ...
    if count == 0 then
        fail("wrong number of arguments to insert")
    elseif count == 1 then
        if position ~= nil then
            store(t, last_index(t) + 1, position)
        end
        return
    end
    position = integer(position, 2, "insert")
    local size = array_size(t)
    if position < 1 or position > size then
        store(t, position, value)
    elseif value ~= nil and not sparse_tables[t] then
        table.insert(t, position, value)
    else
        sparse_tables[t] = size + 1
        for i = size, position, -1 do
            rawset(t, i + 1, rawget(t, i))
        end
        hold_if_weak(t, position, value)
        rawset(t, position, value)
    end
end

function part.remove(t, ...)
    check(t, "remove")
    local size = array_size(t)
    local position = select("#", ...) > 0 and integer((...), 2, "remove") or size
    if size == 0 or position > size then
        return nil
    elseif position < 1 then
        position = size
    end
    if not sparse_tables[t] then
        return table.remove(t, position)
    end
    local removed = rawget(t, position)
    for i = position, size do
        rawset(t, i, rawget(t, i + 1))
    end
    sparse_tables[t] = size - 1
    return removed
end

function part.getn(t)
    check(t, "getn")
    return last_index(t)
end
part.maxn = part.getn

--- Whether the first `size` items all have this type.
local function is_all(t, size, kind)
    for i = 1, size do
        if type(rawget(t, i)) ~= kind then
            return false
        end
    end
    return true
end
part.is_all = is_all

local function check_room(count)
    if count > STACK_ROOM then
        fail("registry overflow: gopher-lua's stack holds about 5,100 values")
    end
end

function part.concat(t, ...)
    check(t, "concat")
    local size, separator, first, last = last_index(t), ...
    local is_whole_list = first == nil and last == nil and (separator == nil or type(separator) == "string")
    if is_whole_list and 2 * size <= STACK_ROOM and is_all(t, size, "string") then
        return table.concat(t, separator, 1, size)
    end
    separator = rt.optional_text(separator, 2, "concat", "")
    first, last = integer(first, 3, "concat", 1), math.min(integer(last, 4, "concat", size), size)
    if select("#", ...) == 2 and (first > size or first < 1) then
        return ""
    end
    first = math.max(math.min(first, size), 1)
    -- Each item takes a slot, and so does each separator.
    check_room(2 * (last - first + 1))
    if first == last and type(rawget(t, first)) == "number" then
        -- gopher-lua has nothing to join it to, and returns the number itself.
        return rawget(t, first)
    end
    local texts = {}
    for i = first, last do
        local value = rawget(t, i)
        if type(value) == "number" then
            value = rt.number_text(value)
        elseif type(value) ~= "string" then
            fail("invalid value (" .. type(value) .. ") at index " .. i .. " in table for concat")
        end
        texts[i - first + 1] = value
    end
    return table.concat(texts, separator)
end

function part.unpack(t, first, last)
    check(t, "unpack")
    first, last = integer(first, 2, "unpack", 1), integer(last, 3, "unpack", last_index(t))
    check_room(last - first + 1)
    return table.unpack(t, first, last)
end

return part
