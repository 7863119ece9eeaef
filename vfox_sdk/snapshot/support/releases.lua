-- The result of Available. It may have thousands of entries, and to name their fields costs far less than `pairs`.
local releases = {}

-- A host keeps no other field of a release.
local FIELDS = { "version", "note", "addition", "rolling", "checksum" }

--- A copy of the list without the fields that hold nothing, and with `convert` applied to the others.
function releases.plain(list, convert)
    local copies = {}
    for index, release in ipairs(list) do
        local copy = {}
        for place = 1, #FIELDS do
            local value = release[FIELDS[place]]
            local is_empty_list = type(value) == "table" and value[1] == nil
            if value and value ~= "" and not is_empty_list then
                copy[FIELDS[place]] = convert(value)
            end
        end
        copies[index] = copy
    end
    return copies
end

--- Whether two lists have the same releases in the same order. `is_equal` compares the values of a field.
function releases.are_equal(list, other_list, is_equal)
    if #list ~= #other_list then
        return false
    end
    for index, release in ipairs(list) do
        local other = other_list[index]
        for place = 1, #FIELDS do
            local value, other_value = release[FIELDS[place]], other[FIELDS[place]]
            if value ~= other_value and not is_equal(value, other_value) then
                return false
            end
        end
    end
    return true
end

return releases
