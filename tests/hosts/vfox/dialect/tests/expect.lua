-- The assertions of this suite, which runs on vfox too. Each test file starts by running this one.
require("vfox.test").load()

local function show(...)
    local texts = {}
    for i = 1, select("#", ...) do
        texts[i] = tostring((select(i, ...)))
    end
    return table.concat(texts, ",")
end

--- Asserts that the values, as text with commas between them, are `expected`. No value at all is "".
function same(expected, ...)
    assert(show(...) == expected, "expected " .. expected .. ", got " .. show(...))
end

--- Asserts that `f(...)` raises an error whose message has these words.
function fails(words, f, ...)
    local arguments, count = { ... }, select("#", ...)
    local ok, message = xpcall(function()
        f(unpack(arguments, 1, count))
    end, tostring)
    assert(not ok and message:find(words, 1, true), "expected an error with " .. words .. ", got " .. tostring(message))
end

--- A table's keys in the order of `pairs`, with spaces between them.
function keys(t)
    local found = {}
    for key in pairs(t) do
        found[#found + 1] = tostring(key)
    end
    return table.concat(found, " ")
end
