-- The `vfox.strings` module: Go's `strings`. Python takes over where Unicode matters.
local rt, python = ...
local text, find, sub, unpack = rt.text, string.find, string.sub, table.unpack
local WIDE = "[\128-\255]"

local function has_prefix(subject, prefix)
    return sub(subject, 1, #prefix) == prefix
end

local function has_suffix(subject, suffix)
    return suffix == "" or sub(subject, -#suffix) == suffix
end

local function trim(subject, cutset)
    local first, last = 1, #subject
    while first <= last and find(cutset, sub(subject, first, first), 1, true) do
        first = first + 1
    end
    while last > first and find(cutset, sub(subject, last, last), 1, true) do
        last = last - 1
    end
    return sub(subject, first, last)
end

local function split(subject, separator)
    local pieces, count, start = { nil, nil, nil, nil }, 0, 1
    repeat
        local first, last = find(subject, separator, start, true)
        count = count + 1
        pieces[count], start = sub(subject, start, (first or 0) - 1), (last or 0) + 1
    until not first
    return pieces
end

local ON_TWO_STRINGS = {
    has_prefix = has_prefix,
    has_suffix = has_suffix,
    contains = function(subject, part)
        return find(subject, part, 1, true) ~= nil
    end,
    trim = function(subject, cutset)
        return find(cutset, WIDE) and python("trim", subject, cutset) or trim(subject, cutset)
    end,
    trim_prefix = function(subject, prefix)
        return has_prefix(subject, prefix) and sub(subject, #prefix + 1) or subject
    end,
    trim_suffix = function(subject, suffix)
        return has_suffix(subject, suffix) and sub(subject, 1, #subject - #suffix) or subject
    end,
}

local function open()
    local module = {}
    for name, operation in next, ON_TWO_STRINGS do
        module[name] = function(subject, other)
            return operation(text(subject, 1, name), text(other, 2, name))
        end
    end

    function module.trim_space(subject)
        subject = text(subject, 1, "trim_space")
        local first, last = string.byte(subject), string.byte(subject, -1)
        if not first or (first > 32 and first < 128 and last > 32 and last < 128) then
            return subject
        end
        subject = trim(subject, " \t\n\v\f\r")
        return find(sub(subject, 1, 1) .. sub(subject, -1), WIDE) and python("trim", subject) or subject
    end

    function module.fields(subject)
        subject = text(subject, 1, "fields")
        if not find(subject, "^[\0-\127]*$") then
            return python("fields", subject)
        end
        local fields = {}
        for field in string.gmatch(subject, "[^ \t-\r]+") do
            fields[#fields + 1] = field
        end
        return fields
    end

    -- A comparator splits each version many times, so the pieces of short strings are kept.
    local known, known_separator, known_count = {}, nil, 0

    function module.split(subject, ...)
        local pieces = ... == known_separator and known[subject]
        if not pieces then
            subject = text(subject, 1, "split")
            local separator = select("#", ...) > 0 and text((...), 2, "split") or ""
            pieces = separator == "" and python("characters", subject) or split(subject, separator)
            if #subject > 40 or separator == "" then
                return pieces
            elseif separator ~= known_separator or known_count > 50000 then
                known, known_separator, known_count = {}, separator, 0
            end
            known[subject], known_count = pieces, known_count + 1
        end
        return { unpack(pieces) }
    end

    function module.join(values, separator)
        rt.tables.check(values, "join")
        local texts = {}
        for _, value in rt.tables.step, values do
            texts[#texts + 1] = rt.plain_text(value)
        end
        return table.concat(texts, text(separator, 2, "join"))
    end

    return module
end

return { open = open }
