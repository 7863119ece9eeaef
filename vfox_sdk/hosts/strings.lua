-- What the `strings` modules of all hosts have in common. The arguments here are already known to be strings.
local _, python = ...
local find, sub, byte = string.find, string.sub, string.byte
local unpack = unpack or table.unpack
local part = {}

-- `with_cache` keeps the pieces of this many strings, each at most this long.
local MOST_CACHED, LONGEST_CACHED = 50000, 40

function part.has_prefix(subject, prefix)
    return sub(subject, 1, #prefix) == prefix
end

function part.has_suffix(subject, suffix)
    return suffix == "" or sub(subject, -#suffix) == suffix
end

function part.contains(subject, wanted)
    return find(subject, wanted, 1, true) ~= nil
end

local IS_ASCII_SPACE = { [9] = true, [10] = true, [11] = true, [12] = true, [13] = true, [32] = true }

--- The string without Unicode's white space at its ends.
function part.trim_space(subject)
    local first, last = 1, #subject
    while IS_ASCII_SPACE[byte(subject, first)] do
        first = first + 1
    end
    if first > last then
        return ""
    end
    while IS_ASCII_SPACE[byte(subject, last)] do
        last = last - 1
    end
    if byte(subject, first) > 127 or byte(subject, last) > 127 then
        return python("trim_space", subject)
    end
    return sub(subject, first, last)
end

--- The list of what stands between the separators, empty pieces too. An empty separator gives each character.
function part.split(subject, separator)
    if separator == "" then
        return python("characters", subject)
    end
    local pieces, count, start = {}, 1, 1
    local first, last = find(subject, separator, 1, true)
    while first do
        pieces[count] = sub(subject, start, first - 1)
        count, start = count + 1, last + 1
        first, last = find(subject, separator, start, true)
    end
    pieces[count] = sub(subject, start)
    return pieces
end

--- Wraps a function that checks its arguments and splits a string, so that it remembers the pieces of short ones.
--- A sort's comparator splits each version many times.
function part.with_cache(split)
    local cache, cached_separator, cached_count = {}, nil, 0
    return function(subject, separator)
        local pieces = separator == cached_separator and cache[subject]
        if not pieces then
            pieces = split(subject, separator)
            if type(subject) ~= "string" or #subject > LONGEST_CACHED then
                return pieces
            elseif separator ~= cached_separator or cached_count == MOST_CACHED then
                cache, cached_separator, cached_count = {}, separator, 0
            end
            cache[subject], cached_count = pieces, cached_count + 1
        end
        return { unpack(pieces) }
    end
end

return part
