-- Hands a long list of flat records to Python as one string for each key. Reading a list of 10,000 versions table by
-- table takes three times as long, which is a sixth of the whole call.
local rt = ...
local type, next, find = type, next, string.find
local part = {}

local SHORTEST_LIST = 20
-- `columns.py` knows these two as well.
local SEPARATOR, ABSENT = "\0", "\1"

--- The values of each key, joined; or nil unless every item is a record of strings that hold neither mark.
local function to_columns(list)
    local columns = {}
    for index = 1, #list do
        local record = list[index]
        if type(record) ~= "table" then
            return nil
        end
        for key, value in next, record do
            if type(value) ~= "string" or value == ABSENT or find(value, SEPARATOR, 1, true) then
                return nil
            end
            columns[key] = columns[key] or {}
            columns[key][index] = value
        end
    end
    for key, values in next, columns do
        for index = 1, #list do
            values[index] = values[index] or ABSENT
        end
        columns[key] = table.concat(values, SEPARATOR)
    end
    return next(columns) and columns
end

--- Calls a function of a host's loader. Gives its result and failure, or nil, nil and the result as columns.
function part.call(loader, name, ...)
    local result, failure = rt.use(loader)[name](...)
    local columns = type(result) == "table" and #result >= SHORTEST_LIST and to_columns(result)
    if columns then
        return nil, nil, columns
    end
    return result, failure, nil
end

return part
