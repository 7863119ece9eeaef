-- gopher-lua's string library. C Lua does the matching, on patterns that Python has rewritten for it.
local rt, python = ...
local type, select, text, integer, fail = type, select, rt.text, rt.integer, rt.fail
local find, match, gmatch, gsub, sub = string.find, string.match, string.gmatch, string.gsub, string.sub
local library =
    rt.lazily({}, "hosts/vfox/dialect/formatting", "byte", "char", "dump", "format", "len", "lower", "rep", "reverse", "upper")

-- Each is a list: the C pattern, its number of captures, the literal text that any match starts with, whether it
-- is anchored, then what `gmatch` has found with it by subject, and for how many subjects.
local compiled, compiled_count = {}, 0

local function compile(pattern, name)
    local source = text(pattern, 2, name)
    local found = compiled[source]
    -- Patterns that are built around a version are many, and mean the same to C Lua.
    if
        not found
        and compiled_count > 50
        and name ~= "gmatch"
        and not find(gsub(source, "%%[.%-+]", ""), "[%%%[()*+?%-]")
    then
        return { source }
    elseif not found then
        if compiled_count > 2000 then
            compiled, compiled_count = {}, 0
        end
        found = { python("compile_pattern", source, rt.where(1)) }
        compiled[source], compiled_count = found, compiled_count + 1
    end
    return found
end

local function start_of(subject, init, name)
    init = integer(init, 3, name)
    return init >= 0 and init or math.max(#subject + init + 1, 1)
end

function library.sub(subject, first, last)
    if type(subject) ~= "string" or type(first) ~= "number" or (last ~= nil and type(last) ~= "number") then
        subject, first, last = text(subject, 1, "sub"), integer(first, 2, "sub"), integer(last, 3, "sub", -1)
    end
    return sub(subject, first, last)
end

function library.find(subject, pattern, init, ...)
    subject = type(subject) == "string" and subject or text(subject, 1, "find")
    if pattern == "" then
        return 1, 0
    end
    init = init ~= nil and start_of(subject, init, "find") or 1
    if ... and select("#", ...) == 1 then
        if init > #subject + 1 then
            fail("runtime error: slice bounds out of range")
        end
        return find(subject, text(pattern, 2, "find"), init, true)
    end
    return find(subject, (compiled[pattern] or compile(pattern, "find"))[1], init)
end

local function matched(...)
    if ... then
        return ...
    end
end

function library.match(subject, pattern, init)
    subject = type(subject) == "string" and subject or text(subject, 1, "match")
    pattern = (compiled[pattern] or compile(pattern, "match"))[1]
    return matched(match(subject, pattern, init ~= nil and start_of(subject, init, "match") or 1))
end

local function as_replacement(value)
    local kind = type(value)
    return value and (kind == "string" and value or kind == "number" and rt.number_text(value) or "")
end

function library.gsub(subject, pattern, replacement, limit)
    local original, kind = subject, type(replacement)
    subject = type(subject) == "string" and subject or text(subject, 1, "gsub")
    pattern = (compiled[pattern] or compile(pattern, "gsub"))[1]
    if limit ~= nil then
        limit = integer(limit, 4, "gsub")
        -- gopher-lua looks at its limit only after it has tried the first place.
        if limit < 0 or (limit == 0 and find(subject, pattern) == 1) then
            limit = nil
        end
    end
    local given = replacement
    if kind == "function" then
        replacement = function(...)
            return as_replacement((given(...)))
        end
    elseif kind == "table" then
        replacement = function(key)
            return as_replacement(given[key])
        end
    elseif kind ~= "string" then
        rt.bad_type(3, "gsub", "string or table or function", given)
    elseif find(given, "%", 1, true) and (find(given, "%%[^%d]") or sub(given, -1) == "%") then
        replacement = gsub(given, "%%([%%%d]?)", { [""] = "%%" })
    end
    local result, count = gsub(subject, pattern, replacement, limit)
    return count == 0 and original or result, count
end

-- As in gopher-lua, `gmatch` finds everything at once, and its iterator needs the state that comes with it.

local function collect(subject, pattern)
    local code, width, prefix = pattern[1], pattern[2], pattern[3]
    local found, count = { nil, nil, nil, nil }, 0
    if width <= 1 and not pattern[4] and (not prefix or #subject < 200) then
        for value in gmatch(subject, code) do
            count = count + 1
            found[count] = value
        end
        return found
    end
    local function keep(first, last, ...)
        if first then
            found[count + 1] = width == 0 and sub(subject, first, last) or ...
            for i = 2, width do
                found[count + i] = select(i, ...)
            end
            count = count + (width == 0 and 1 or width)
            return last >= first and last + 1 or first + 1
        end
    end
    local position, anchored = 1, "^" .. code
    repeat
        -- A plain search for the pattern's first letters skips far ahead of what the matcher can.
        if prefix then
            position = find(subject, prefix, position, true)
            position = position and (keep(find(subject, anchored, position)) or position + 1)
        else
            position = keep(find(subject, code, position))
        end
    until not position or pattern[4] or position > #subject + 1
    return found
end

-- A state is { position, matches, captures for each match }. Its position is nil once it has run out.

local function next_value(state)
    local position = (state or rt.bad_type(1, "the iterator of gmatch", "userdata", state))[1] + 1
    local value = state[2][position]
    state[1] = value and position
    return value
end

local function next_values(state)
    local last = (state or rt.bad_type(1, "the iterator of gmatch", "userdata", state))[1]
    state[1] = state[2][last + 1] and last + state[3]
    if state[1] then
        return table.unpack(state[2], last + 1, state[1])
    end
end

function library.gmatch(subject, pattern)
    pattern = compiled[pattern] or compile(pattern, "gmatch")
    -- A comparator splits each version many times, so the state for a short string is kept, and used again.
    local known = pattern[5]
    local state = known and known[subject]
    if state and not state[1] then
        state[1] = 0
    else
        subject = text(subject, 1, "gmatch")
        state = { 0, state and state[2] or collect(subject, pattern), pattern[2] }
        if #subject <= 40 then
            if not known or pattern[6] > 20000 then
                pattern[5], pattern[6] = {}, 0
            end
            pattern[5][subject], pattern[6] = state, pattern[6] + 1
        end
    end
    return pattern[2] > 1 and next_values or next_value, state
end
library.gfind = library.gmatch

library.__index, rt.globals.string = library, library
debug.setmetatable("", library)
