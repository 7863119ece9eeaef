-- Says how an outcome differs from the expected one.
local import = ...
local releases, text = import("releases"), import("text")

local differences = {}

local MOST_LINES = 10
local OUTCOME_FIELDS = { "crash", "error", "result", "commands", "effects" }

local function is_equal(actual, expected)
    if type(actual) ~= "table" or type(expected) ~= "table" then
        return actual == expected
    end
    for key, item in pairs(expected) do
        if not is_equal(actual[key], item) then
            return false
        end
    end
    for key in pairs(actual) do
        if expected[key] == nil then
            return false
        end
    end
    return true
end

--- Whether two outcomes of a hook are the very same. It is the quick way through a long list.
function differences.are_none(hook, actual, expected)
    for _, field in ipairs(OUTCOME_FIELDS) do
        local got, wanted = actual[field], expected[field]
        if hook == "Available" and field == "result" and got and wanted then
            if not releases.are_equal(got, wanted, is_equal) then
                return false
            end
        elseif not is_equal(got, wanted) then
            return false
        end
    end
    return actual.unanswered == expected.unanswered
end

--- An outcome leaves out an empty text or list, so nil may stand for either.
local function show(value)
    return value == nil and "nothing" or text.show(value)
end

local function compare(actual, expected, path, lines)
    if #lines >= MOST_LINES or is_equal(actual, expected) then
        return
    elseif type(actual) ~= "table" or type(expected) ~= "table" then
        local are_strings = type(actual) == "string" and type(expected) == "string"
        if actual ~= expected and not (are_strings and text.fits(actual, expected)) then
            table.insert(lines, path .. ": expected " .. show(expected) .. ", got " .. show(actual))
        end
        return
    end
    if #actual ~= #expected then
        table.insert(lines, path .. ": expected a list of " .. #expected .. ", got a list of " .. #actual)
    end
    for index = 1, math.max(#actual, #expected) do
        compare(actual[index], expected[index], path .. "[" .. index .. "]", lines)
    end
    local names = {}
    for _, each in ipairs({ actual, expected }) do
        for key in pairs(each) do
            names[key] = type(key) == "string" or nil
        end
    end
    for _, name in ipairs(text.sorted_keys(names)) do
        compare(actual[name], expected[name], path .. "." .. name, lines)
    end
end

--- A copy of a list, in an order that does not depend on the one that it had.
local function sorted(list)
    local keyed, items = {}, {}
    for index, item in ipairs(list) do
        keyed[index] = { key = text.show(item), item = item }
    end
    table.sort(keyed, function(a, b)
        return a.key < b.key
    end)
    for index, each in ipairs(keyed) do
        items[index] = each.item
    end
    return items
end

--- A line for each of the first differences.
function differences.between(hook, actual, expected)
    if differences.are_none(hook, actual, expected) then
        return {}
    elseif actual.unanswered then
        return { "the recording has no answer to " .. actual.unanswered }
    end
    local lines = {}
    for _, field in ipairs(OUTCOME_FIELDS) do
        local got, wanted = actual[field], expected[field]
        if expected.any_order == field and type(got) == "table" then
            got, wanted = sorted(got), sorted(wanted)
        end
        compare(got, wanted, field, lines)
    end
    return lines
end

return differences
