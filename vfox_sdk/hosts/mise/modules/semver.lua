-- The `semver` module, for which a version is its runs of digits.
local rt, python = ...
local values, strings = rt.use("hosts/mise/values"), rt.use("hosts/strings")

-- The sort key of each version that was compared. A sort's comparator meets each many times.
local keys = {}

local function key_of(version, what)
    local key = python("sort_key", values.text(version, what))
    -- A number's text is cheap to make again, and NaN can't index a table.
    if type(version) == "string" then
        keys[version] = key
    end
    return key
end

local function compare(first, second)
    local first_key = keys[first] or key_of(first, "argument #1 to compare")
    local second_key = keys[second] or key_of(second, "argument #2 to compare")
    if first_key == second_key then
        return 0
    end
    return first_key < second_key and -1 or 1
end

local function parse(version)
    return python("parse", values.text(version, "argument #1 to parse"))
end

--- A new list of `items`, in the order of their `versions`.
local function sorted(items, versions)
    local result = {}
    for position, index in ipairs(python("ascending_indexes", versions)) do
        result[position] = items[index]
    end
    return result
end

local function sort(list)
    local versions = values.list(list, "argument #1 to sort", values.text)
    return sorted(versions, versions)
end

local function read_field(item, field)
    return item[field]
end

local function sort_by(list, field)
    local items = values.held_list(list, "argument #1 to sort_by", values.table)
    field = values.text(field, "argument #2 to sort_by")
    local versions = {}
    for index, item in ipairs(items) do
        -- A field that is no text, or whose `__index` fails, counts as empty.
        local ok, version = rt.settle(pcall(read_field, item, field))
        versions[index] = ok and values.to_text(version) or ""
    end
    return sorted(items, versions)
end

return {
    open = function()
        return { compare = compare, parse = strings.with_cache(parse), sort = sort, sort_by = sort_by }
    end,
}
