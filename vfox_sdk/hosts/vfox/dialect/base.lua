-- gopher-lua's basic functions. The rarer ones are in `reflection.lua`, and those that walk tables in `tables.lua`.
local rt, python = ...
local type, select, error, xpcall, rawget = type, select, error, xpcall, rawget
local raw_metatable, find = debug.getmetatable, string.find
local globals, fail, settle, locate = rt.globals, rt.fail, rt.settle, rt.locate
local check_count, integer, number_text, plain_text = rt.check_count, rt.integer, rt.number_text, rt.plain_text

globals._G, globals._VERSION, globals._GOPHER_LUA_VERSION = globals, "Lua 5.1", "GopherLua 0.1"
globals.type, globals.rawequal, globals.rawget, globals.select = rt.type_of, rawequal, rawget, select
globals.getmetatable = getmetatable

function globals.tostring(...)
    local value = ...
    local kind = type(value)
    if kind == "string" then
        return value
    elseif kind == "number" then
        return number_text(value)
    elseif value == nil then
        check_count(1, "tostring", ...)
    end
    local meta = raw_metatable(value)
    local describe = meta and rawget(meta, "__tostring")
    if type(describe) == "function" then
        return (describe(value))
    end
    return plain_text(value)
end

-- Comparators of versions convert the same few strings over and over, so the results are kept, with false for none.
-- Translated code reads this very table.
local MOST_KNOWN_NUMBERS, LONGEST_KNOWN_NUMBER = 4000, 40
local known_numbers, known_count = {}, 0

local function remember_number(text, number)
    if known_count == MOST_KNOWN_NUMBERS then
        for old_text in next, known_numbers do
            known_numbers[old_text] = nil
        end
        known_count = 0
    end
    known_numbers[text], known_count = number or false, known_count + 1
end

local function may_be_number(text)
    return find(text, "^[ \t\n]*[+-]?[%d_]*%.?[%d_]*[eE]?[+-]?[%d_]*[ \t\n]*$") or find(text, "0[xX]")
end

function globals.tonumber(...)
    local value, base = ...
    local number = known_numbers[value]
    if number ~= nil and base == nil then
        return number or nil
    end
    base = base ~= nil and integer(base, 2, "tonumber") or nil
    if type(value) ~= "string" then
        check_count(1, "tonumber", ...)
        return type(value) == "number" and value or nil
    elseif base then
        return python("to_number", value, base)
    elseif #value < 16 and find(value, "^%-?%d+%.?%d*$") then
        number = tonumber(value)
    elseif may_be_number(value) then
        number = python("to_number", value)
    end
    if #value <= LONGEST_KNOWN_NUMBER then
        remember_number(value, number)
    end
    return number
end

function globals.assert(...)
    local passed, message = ...
    if not passed then
        fail(rt.optional_text(message, 2, "assert", "assertion failed!"), "raised")
    end
    return ...
end

function globals.error(...)
    check_count(1, "error", ...)
    local problem, level = ...
    level = integer(level, 2, "error", 1)
    if type(problem) == "string" and level > 0 then
        -- gopher-lua counts `error` itself, so that levels 1 and 2 both name its caller.
        problem = rt.where(level - 1) .. problem
    end
    -- Users would see `nil` or a table's address in place of a message.
    local has_message = type(problem) == "string" or type(problem) == "number"
    error(rt.mark(problem, has_message and "raised" or "crash"), 0)
end

function globals.pcall(...)
    check_count(1, "pcall", ...)
    return settle(xpcall((...), locate, select(2, ...)))
end

function rt.print(text)
    python("print", text)
end

function globals.print(...)
    local texts = {}
    for i = 1, select("#", ...) do
        texts[i] = plain_text(globals.tostring((select(i, ...))))
    end
    rt.print(table.concat(texts, "\t") .. "\n")
end

function globals.collectgarbage() end

rt.lazily(globals, "hosts/vfox/dialect/reflection", "setmetatable", "xpcall", "getfenv", "setfenv")
rt.lazily(globals, "hosts/vfox/dialect/reflection", "module", "newproxy", "printTable")

return { known_numbers = known_numbers }
