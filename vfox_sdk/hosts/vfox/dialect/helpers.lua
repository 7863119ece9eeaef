-- What translated code calls. `translate.py` shows where each call goes, and a chunk takes these by name.
local rt = ...
local type, getinfo, tables, number_text = type, debug.getinfo, rt.tables, rt.number_text

local helpers = {
    -- `tables.lua` describes these.
    assign = tables.assign,
    keys = tables.with_keys,
    list = tables.list,
    length = tables.length,
    sparse_tables = tables.sparse_tables,
    -- Shortcuts for what comparators of versions do most.
    matches = rt.use("hosts/vfox/dialect/strings").matches,
    tonumber = rt.globals.tonumber,
    known_numbers = rt.use("hosts/vfox/dialect/base").known_numbers,
    insert = rt.globals.table.insert,
    native_math = rt.use("hosts/vfox/dialect/math").native,
    -- The counts of coverage probes.
    counters = rt.counters,
}

--- A constructor with computed keys, from its keys and values in turn. This function is the key of a positional item.
function helpers.build(...)
    return rt.use("hosts/vfox/dialect/sparse_tables").build(helpers.build, ...)
end

--- The table `arg` of a function with `...`.
function helpers.varargs(...)
    local arg = tables.list(0, {}, ...)
    arg.n = select("#", ...)
    return arg
end

--- An operand of `..`. A number becomes text here if C Lua would write it in another way.
function helpers.text(value)
    if type(value) == "number" and (value % 1 ~= 0 or value >= 1e14 or value <= 0) then
        return number_text(value)
    end
    return value
end

--- The start, limit or step of a `for`.
function helpers.bound(value)
    return type(value) == "number" and value or rt.fail("for statement limit must be a number, not a " .. type(value))
end

--- Its arguments. A call that gives them is no tail call, so its caller stays on the stack.
function helpers.pass(...)
    return ...
end

local MOST_CALLS = 256
-- The depth of our stack at which its calls are next worth counting, or nil for never.
local next_count = MOST_CALLS

--- Fails where gopher-lua's stack of 256 calls would be full.
function helpers.depth()
    if not getinfo(MOST_CALLS, "") then
        next_count = MOST_CALLS
    elseif next_count and getinfo(next_count, "") then
        -- If this fails, the handler of the error may go deeper.
        next_count = nil
        next_count = rt.use("hosts/vfox/dialect/call_depth").check(MOST_CALLS, helpers.pass)
    end
end

-- The other helpers are the operators in `arithmetic.lua`, which many runs never need.
return setmetatable(helpers, {
    __index = function(_, name)
        return rt.use("hosts/vfox/dialect/arithmetic")[name]
    end,
})
