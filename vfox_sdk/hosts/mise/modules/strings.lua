-- The `strings` module.
local rt = ...
local values, strings = rt.use("hosts/mise/values"), rt.use("hosts/strings")
local text = values.text

--- The module's function `name`, for an operation on two strings.
local function on_two_strings(name, operation)
    local first, second = "argument #1 to " .. name, "argument #2 to " .. name
    return function(subject, other)
        return operation(text(subject, first), text(other, second))
    end
end

local function split(subject, separator)
    local pieces = strings.split(subject, separator)
    if separator == "" then
        -- Rust finds an empty separator at both ends too.
        table.insert(pieces, 1, "")
        table.insert(pieces, "")
    end
    return pieces
end

local function trim(subject, suffix)
    local length = #subject
    while suffix ~= "" and length >= #suffix and string.sub(subject, length - #suffix + 1, length) == suffix do
        length = length - #suffix
    end
    return string.sub(subject, 1, length)
end

local function trim_space(subject)
    return strings.trim_space(text(subject, "argument #1 to trim_space"))
end

local function join(list, separator)
    local texts = values.held_list(list, "argument #1 to join", values.any_text)
    return table.concat(texts, text(separator, "argument #2 to join"))
end

return {
    open = function()
        return {
            split = strings.with_cache(on_two_strings("split", split)),
            has_prefix = on_two_strings("has_prefix", strings.has_prefix),
            has_suffix = on_two_strings("has_suffix", strings.has_suffix),
            trim = on_two_strings("trim", trim),
            trim_space = trim_space,
            contains = on_two_strings("contains", strings.contains),
            join = join,
        }
    end,
}
