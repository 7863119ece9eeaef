-- Arithmetic on values that may be strings. gopher-lua reads those by Go's rules: "010" is 8, and "1\r" is no number.
local rt, python = ...
local type, find = type, string.find
local part = {}

--- The number that a value stands for, or nil.
local function to_number(value)
    if type(value) ~= "string" then
        return type(value) == "number" and value or nil
    elseif #value < 16 and (value == "0" or find(value, "^[1-9]%d*$")) then
        return tonumber(value)
    end
    return python("parse_number", value)
end

--- An argument of a `math` function.
function part.number_argument(value, position, name)
    return to_number(value) or rt.bad_type(position, name, "number", value)
end

local function metamethod(value, event)
    local meta = debug.getmetatable(value)
    local handler = meta and rawget(meta, event)
    return type(handler) == "function" and handler
end

local function refuse(value, description)
    local message = "cannot perform arithmetic operation on a " .. rt.type_of(value) .. " value"
    rt.fail(description and message .. " (" .. description .. ")" or message)
end

--- Finishes `operation` on operands that are not both numbers. A description is like "local 'x'", or nil.
local function coerce(operation, event, a, b, a_description, b_description)
    local handler = metamethod(a, event) or metamethod(b, event)
    if handler then
        return (handler(a, b))
    end
    return operation(to_number(a) or refuse(a, a_description), to_number(b) or refuse(b, b_description))
end

function part.add(a, b, a_description, b_description)
    if type(a) == "number" and type(b) == "number" then
        return a + b
    end
    return coerce(part.add, "__add", a, b, a_description, b_description)
end

function part.subtract(a, b, a_description, b_description)
    if type(a) == "number" and type(b) == "number" then
        return a - b
    end
    return coerce(part.subtract, "__sub", a, b, a_description, b_description)
end

function part.multiply(a, b, a_description, b_description)
    if type(a) == "number" and type(b) == "number" then
        return a * b
    end
    return coerce(part.multiply, "__mul", a, b, a_description, b_description)
end

function part.divide(a, b, a_description, b_description)
    if type(a) == "number" and type(b) == "number" then
        return a / b
    end
    return coerce(part.divide, "__div", a, b, a_description, b_description)
end

function part.modulo(a, b, a_description, b_description)
    if type(a) == "number" and type(b) == "number" then
        return a % b
    end
    return coerce(part.modulo, "__mod", a, b, a_description, b_description)
end

function part.power(a, b, a_description, b_description)
    if type(a) == "number" and type(b) == "number" then
        return a ^ b
    end
    return coerce(part.power, "__pow", a, b, a_description, b_description)
end

function part.negate(value, description)
    if type(value) == "number" then
        return -value
    end
    local handler = metamethod(value, "__unm")
    if handler then
        return (handler(value))
    end
    return -(to_number(value) or refuse(value, description))
end

return part
