-- gopher-lua's string library. C Lua does the matching, on patterns that Python has rewritten for it.
local rt, python = ...
local type, select, text, integer, fail = type, select, rt.text, rt.integer, rt.fail
local find, match, gmatch, gsub, sub = string.find, string.match, string.gmatch, string.gsub, string.sub
local library = rt.lazily({}, "hosts/vfox/dialect/formatting", "byte", "char", "dump", "format", "len")
rt.lazily(library, "hosts/vfox/dialect/formatting", "lower", "rep", "reverse", "upper")

local MOST_PATTERNS = 2000
-- Past this many, a plugin is probably building patterns around versions.
local MANY_PATTERNS = 50

-- By the author's pattern:
--   code          the pattern for C Lua
--   captures      how many it has
--   prefix        the literal text that any match starts with, or nil
--   is_anchored
--   found         what `gmatch` has found with it in short subjects, by subject
--   found_count   for how many subjects
local compiled, compiled_count = {}, 0

--- Whether a pattern has nothing that gopher-lua and C Lua could read differently.
local function is_plain(source)
    return not find(gsub(source, "%%[.%-+]", ""), "[%%%[()*+?%-]")
end

local function compile(pattern, name)
    local source = text(pattern, 2, name)
    if compiled[source] then
        return compiled[source]
    elseif compiled_count > MANY_PATTERNS and name ~= "gmatch" and is_plain(source) then
        return { code = source }
    elseif compiled_count > MOST_PATTERNS then
        compiled, compiled_count = {}, 0
    end
    local code, captures, prefix, is_anchored = python("compile_pattern", source, rt.where(1))
    compiled[source] =
        { code = code, captures = captures, prefix = prefix, is_anchored = is_anchored, found = {}, found_count = 0 }
    compiled_count = compiled_count + 1
    return compiled[source]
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
    -- gopher-lua heeds `plain` only if it is the last argument.
    local plain = ...
    if plain and select("#", ...) == 1 then
        if init > #subject + 1 then
            fail("runtime error: slice bounds out of range")
        end
        return find(subject, text(pattern, 2, "find"), init, true)
    end
    return find(subject, (compiled[pattern] or compile(pattern, "find")).code, init)
end

--- A `match` that fails gives no value at all.
local function matched(...)
    if ... then
        return ...
    end
end

function library.match(subject, pattern, init)
    subject = type(subject) == "string" and subject or text(subject, 1, "match")
    pattern = (compiled[pattern] or compile(pattern, "match")).code
    return matched(match(subject, pattern, init ~= nil and start_of(subject, init, "match") or 1))
end

--- What a function or a table gave for a match. Nil and false keep the match, and other types erase it.
local function as_replacement(value)
    local kind = type(value)
    if not value or kind == "string" then
        return value
    end
    return kind == "number" and rt.number_text(value) or ""
end

function library.gsub(subject, pattern, replacement, limit)
    local original, kind = subject, type(replacement)
    subject = type(subject) == "string" and subject or text(subject, 1, "gsub")
    pattern = (compiled[pattern] or compile(pattern, "gsub")).code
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
        -- A `%` before anything but a digit or another `%` stands for itself.
        replacement = gsub(given, "%%([%%%d]?)", { [""] = "%%" })
    end
    local result, count = gsub(subject, pattern, replacement, limit)
    return count == 0 and original or result, count
end

-- As in gopher-lua, `gmatch` finds everything at once, and its iterator needs the state that comes with it.

local SHORT_SUBJECT, MOST_SUBJECTS, LONG_SUBJECT = 40, 20000, 200

--- The values of all matches in one list, by searching from one position after another.
local function search_all(subject, pattern)
    local code, captures, prefix = pattern.code, pattern.captures, pattern.prefix
    local values, count = {}, 0

    --- Takes what `find` gave, and gives the position to go on from.
    local function keep(first, last, ...)
        if not first then
            return nil
        end
        values[count + 1] = captures == 0 and sub(subject, first, last) or ...
        for i = 2, captures do
            values[count + i] = select(i, ...)
        end
        count = count + (captures == 0 and 1 or captures)
        return last >= first and last + 1 or first + 1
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
    until not position or pattern.is_anchored or position > #subject + 1
    return values
end

--- The values of all matches in one list. A comparator splits each version many times, so short subjects are kept.
local function find_all(subject, pattern)
    subject = text(subject, 1, "gmatch")
    local values
    if pattern.captures > 1 or pattern.is_anchored or (pattern.prefix and #subject >= LONG_SUBJECT) then
        values = search_all(subject, pattern)
    else
        local count = 0
        values = { nil, nil, nil, nil }
        for value in gmatch(subject, pattern.code) do
            count = count + 1
            values[count] = value
        end
    end
    if #subject <= SHORT_SUBJECT then
        if pattern.found_count > MOST_SUBJECTS then
            pattern.found, pattern.found_count = {}, 0
        end
        pattern.found[subject], pattern.found_count = values, pattern.found_count + 1
    end
    return values
end

local function next_match(state)
    local taken = (state or rt.bad_type(1, "the iterator of gmatch", "userdata", state)).taken
    local values, captures = state.values, state.captures
    if captures <= 1 then
        state.taken = taken + 1
        return values[taken + 1]
    elseif values[taken + 1] then
        state.taken = taken + captures
        return table.unpack(values, taken + 1, taken + captures)
    end
end

local function our_gmatch(subject, pattern)
    pattern = compiled[pattern] or compile(pattern, "gmatch")
    local values = pattern.found[subject] or find_all(subject, pattern)
    return next_match, { values = values, captures = pattern.captures, taken = 0 }
end
library.gmatch = our_gmatch
library.gfind = library.gmatch

library.__index, rt.globals.string = library, library
debug.setmetatable("", library)

--- What `for value in iterate(subject, pattern)` would get, to be read by index from 1 until a value is nil.
local function matches(iterate, subject, pattern)
    if iterate == our_gmatch then
        local record = compiled[pattern] or compile(pattern, "gmatch")
        if record.captures <= 1 then
            return record.found[subject] or find_all(subject, record)
        end
    end
    local step, state, value = iterate(subject, pattern)
    return setmetatable({}, {
        __index = function()
            value = step(state, value)
            return value
        end,
    })
end

return { matches = matches }
