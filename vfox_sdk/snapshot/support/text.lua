-- Text with the parts that differ between machines and hosts taken out.
local text = {}

--- Stands for a host's own words about a failure.
text.CAUSE = "<cause>"
--- Stands for a credential.
text.MASK = "REDACTED"

--- The pieces of `subject` between the copies of `separator`, which is no pattern.
function text.split(subject, separator)
    local pieces, position = {}, 1
    while true do
        local first, last = subject:find(separator, position, true)
        if not first then
            table.insert(pieces, subject:sub(position))
            return pieces
        end
        table.insert(pieces, subject:sub(position, first - 1))
        position = last + 1
    end
end

--- Joins any number of strings. vfox's `table.concat` overflows its stack on a few thousand.
function text.join(pieces, separator)
    if #pieces <= 500 then
        return table.concat(pieces, separator or "")
    end
    local groups = {}
    for first = 1, #pieces, 500 do
        table.insert(groups, table.concat(pieces, separator or "", first, math.min(first + 499, #pieces)))
    end
    return text.join(groups, separator)
end

function text.replace(subject, old, new)
    if old == "" or not subject:find(old, 1, true) then
        return subject
    end
    return text.join(text.split(subject, old), new)
end

function text.starts_with(subject, prefix)
    return subject:sub(1, #prefix) == prefix
end

--- Whether `actual` is `expected`, in which a mask or a cause matches any text.
function text.fits(actual, expected)
    if actual == expected then
        return true
    end
    local plain = expected:gsub(text.MASK .. "%-%x%x%x%x%x%x%x%x", text.MASK)
    local pieces = text.split(text.replace(plain, text.CAUSE, text.MASK), text.MASK)
    if #pieces == 1 or not text.starts_with(actual, pieces[1]) then
        return false
    end
    local position = #pieces[1] + 1
    for index = 2, #pieces - 1 do
        local _, last = actual:find(pieces[index], position, true)
        if not last then
            return false
        end
        position = last + 1
    end
    local ending = pieces[#pieces]
    return #actual - #ending + 1 >= position and actual:sub(#actual - #ending + 1) == ending
end

function text.sorted_keys(map)
    local keys = {}
    for key in pairs(map) do
        table.insert(keys, key)
    end
    table.sort(keys, function(a, b)
        if type(a) == "number" and type(b) == "number" then
            return a < b
        end
        return tostring(a) < tostring(b)
    end)
    return keys
end

--- A value on one line, as Lua would spell it.
function text.show(value)
    if type(value) == "string" then
        return '"' .. text.replace(value, "\n", "\\n") .. '"'
    elseif type(value) ~= "table" then
        return tostring(value)
    end
    local items = {}
    for _, key in ipairs(text.sorted_keys(value)) do
        if #items == 20 then
            table.insert(items, "...")
            break
        end
        table.insert(items, (type(key) == "number" and "" or key .. " = ") .. text.show(value[key]))
    end
    return #items == 0 and "{}" or "{ " .. table.concat(items, ", ") .. " }"
end

return text
