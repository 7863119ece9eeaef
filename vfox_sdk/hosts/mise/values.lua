-- How values cross between a plugin and mise, which is written in Rust: what is accepted, and how a failure looks.
local rt, python = ...
local type, find = type, string.find
local part = {}

--- Userdata with this metatable, which authors can't get at.
function part.userdata(metamethods)
    local value = newproxy(false)
    metamethods.__metatable = false
    debug.setmetatable(value, metamethods)
    return value
end

--- What JSON's null decodes to.
part.null = part.userdata({
    __tostring = function()
        return "userdata: (nil)"
    end,
})

-- The message of each error that `fail` has raised.
local messages = setmetatable({}, { __mode = "k" })

local function message_of(problem)
    return messages[problem]
end

--- Raises as mise's own functions do: userdata that `tostring` works on, and `..` does not.
function part.fail(message, kind)
    local problem = part.userdata({ __tostring = message_of })
    messages[problem] = "runtime error: " .. message
    error(rt.mark(problem, kind or "module"))
end

--- Ends the call where mise itself would crash. Lua can't catch it.
function part.abort(message)
    part.stop(message .. ": this crashes " .. rt.release() .. ", even under pcall", "abort")
end

--- Ends the call with an error of this kind, which Lua can't catch.
function part.stop(message, kind)
    python("stop", rt.use("lua/stack").describe(rt.where(1) .. message, kind))
end

function part.plain_text(value)
    local kind = type(value)
    if kind == "string" then
        return value
    elseif messages[value] then
        return (string.gsub(messages[value], "^runtime error: ", ""))
    elseif kind == "userdata" then
        -- A test's stand-in for a module raises userdata of its own.
        local ok, text = rt.settle(pcall(tostring, value))
        if ok and type(text) == "string" then
            return text
        end
    end
    return rt.raw_text(value)
end

--- A value's type, for a message.
function part.type_name(value)
    return rawequal(value, part.null) and "JSON null" or type(value)
end

--- The text of a UTF-8 string or a number. Of anything else: nil, and what it is.
function part.to_text(value)
    local kind = type(value)
    if kind == "string" then
        -- Python scans a long string far faster than a pattern does.
        if (#value < 500 and find(value, "^[\1-\127]*$")) or python("is_utf8", value) then
            return value
        end
        return nil, "a string that is not UTF-8"
    elseif kind == "number" then
        return value .. ""
    end
    return nil, part.type_name(value)
end

--- An argument that must be text. `what` names it in the error, as in "argument #1 to split".
function part.text(value, what)
    local text, found = part.to_text(value)
    return text or part.fail("bad " .. what .. ": expected text, got " .. found, "crash")
end

--- An argument that must be a table.
function part.table(value, what)
    if type(value) ~= "table" then
        part.fail("bad " .. what .. ": expected a table, got " .. part.type_name(value), "crash")
    end
    return value
end

--- A copy of an argument that must be a list, up to its first nil. `convert(item, what)` checks each item.
function part.list(value, what, convert)
    local items, item_name = {}, "item in " .. what
    for index, item in ipairs(part.table(value, what)) do
        items[index] = convert(item, item_name)
    end
    return items
end

-- mise can hold on to this many strings and tables at once.
local MOST_HELD = 7992

--- Like `list`, for a function that holds on to every item until it returns.
function part.held_list(value, what, convert)
    local held = 0
    return part.list(value, what, function(item, item_name)
        if type(item) ~= "number" and type(item) ~= "boolean" and item ~= part.null then
            held = held + 1
        end
        if held > MOST_HELD then
            part.abort(what .. " has more than " .. MOST_HELD .. " strings or tables")
        end
        return convert(item, item_name)
    end)
end

--- Whether mise takes a number for an integer, which has 64 bits there.
function part.is_integer(number)
    return number % 1 == 0 and number >= -2 ^ 63 and number < 2 ^ 63
end

--- An argument of any type, as Rust writes it: nil becomes "nil", and a number never has an exponent.
function part.any_text(value, what)
    if type(value) == "number" then
        return part.is_integer(value) and string.format("%.0f", value) or python("number_text", value)
    elseif rawequal(value, part.null) then
        return "null"
    end
    return part.text(type(value) == "string" and value or tostring(value), what)
end

-- What a function that waits yields. Only a plugin's own coroutine ever sees it.
local PENDING = part.userdata({})

--- Yields to mise, as its asynchronous functions do. That fails under `pcall`, and while a file loads.
--- A test may call a library of the plugin outside any hook, where there is nothing to yield to.
function part.wait()
    if rt.is_in_plugin then
        coroutine.yield(PENDING)
    end
end

return part
