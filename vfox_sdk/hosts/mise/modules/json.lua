-- The `json` module, and its `decode`, which builds the tables from the flat lists that `json.py` describes.
local rt, python = ...
local values = rt.use("hosts/mise/values")
local setmetatable, unpack = setmetatable, unpack

-- Marks a decoded array, which `encode` keeps an array even when it is empty. Authors can't read or replace it.
local ARRAY = { __metatable = false }
-- `unpack` gives fewer than 8,000 values.
local MOST_UNPACKED = 4096

-- mise makes an object's table with room for all its keys, and that decides the order of `pairs`. In Lua only a
-- constructor reserves room, so for each size there is one that sets the first key to nil that many times.
local allocators = setmetatable({}, {
    __index = function(known, size)
        known[size] = loadstring("local key = ... return {" .. string.rep("[key] = nil, ", size) .. "}", rt.OURS)
        return known[size]
    end,
})

local function new_array(items, offset, length)
    if length <= MOST_UNPACKED then
        return setmetatable({ unpack(items, offset + 1, offset + length) }, ARRAY)
    end
    local array = {}
    for index = 1, length do
        array[index] = items[offset + index]
    end
    return setmetatable(array, ARRAY)
end

local function decode(source)
    local items, null_places, table_places, layouts, key_lists =
        python("decode", values.text(source, "argument #1 to decode"))
    for index = 1, #null_places do
        items[null_places[index]] = values.null
    end
    -- From the last table to the first, so that each finds its own items finished.
    local offset = #items
    for index = #layouts, 1, -1 do
        local layout = layouts[index]
        if layout > 0 then
            local keys = key_lists[layout]
            local size = #keys
            local object = allocators[size](keys[1])
            offset = offset - size
            for field = 1, size do
                object[keys[field]] = items[offset + field]
            end
            items[table_places[index]] = object
        else
            offset = offset + layout
            items[table_places[index]] = new_array(items, offset, -layout)
        end
    end
    return items[1]
end

return {
    ARRAY = ARRAY,
    open = function()
        local module = rt.lazily({}, "hosts/mise/modules/json_encoder", "encode")
        module.decode = decode
        return module
    end,
}
