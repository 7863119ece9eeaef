-- The `vfox.strings` module: Go's `strings`. Python takes over where Unicode matters.
local rt, python = ...
local text, find, sub = rt.text, string.find, string.sub
local shared = rt.use("hosts/strings")

local function is_ascii(subject)
    return not find(subject, "[\128-\255]")
end

--- The string without any of the characters of `cutset` at its ends.
local function trim(subject, cutset)
    if not is_ascii(cutset) then
        return python("trim", subject, cutset)
    end
    local first, last = 1, #subject
    while first <= last and find(cutset, sub(subject, first, first), 1, true) do
        first = first + 1
    end
    while last > first and find(cutset, sub(subject, last, last), 1, true) do
        last = last - 1
    end
    return sub(subject, first, last)
end

local ON_TWO_STRINGS = {
    has_prefix = shared.has_prefix,
    has_suffix = shared.has_suffix,
    contains = shared.contains,
    trim = trim,
    trim_prefix = function(subject, prefix)
        return shared.has_prefix(subject, prefix) and sub(subject, #prefix + 1) or subject
    end,
    trim_suffix = function(subject, suffix)
        return shared.has_suffix(subject, suffix) and sub(subject, 1, #subject - #suffix) or subject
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
        return shared.trim_space(text(subject, 1, "trim_space"))
    end

    function module.fields(subject)
        subject = text(subject, 1, "fields")
        if not is_ascii(subject) then
            return python("fields", subject)
        end
        local fields = {}
        for field in string.gmatch(subject, "[^ \t-\r]+") do
            fields[#fields + 1] = field
        end
        return fields
    end

    local split = shared.with_cache(function(subject, separator)
        return shared.split(text(subject, 1, "split"), text(separator, 2, "split"))
    end)

    function module.split(subject, ...)
        -- The separator may be left out, but may not be nil.
        if ... == nil and select("#", ...) == 0 then
            return split(subject, "")
        end
        return split(subject, ...)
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
