-- The `math` library: C Lua's functions, but a string among their arguments is read as gopher-lua reads it.
local rt = ...
local type, select = type, select
local library = { pi = math.pi, huge = 1.7976931348623157e308 }
rt.lazily(library, "hosts/vfox/dialect/system", "random", "randomseed")

-- The C function behind each of ours. Translated code calls that directly when no argument can be a string.
local native = setmetatable({}, {
    __index = function(_, other_function)
        return other_function
    end,
})

local function number(value, position, name)
    if type(value) == "number" then
        return value
    end
    return rt.use("hosts/vfox/dialect/arithmetic").number_argument(value, position, name)
end

local function add_unary(name, compute)
    library[name] = function(x)
        return compute(type(x) == "number" and x or number(x, 1, name))
    end
end

local function add_binary(name, compute)
    library[name] = function(x, y)
        return compute(number(x, 1, name), number(y, 2, name))
    end
end

local function add_variadic(name)
    local compute = math[name]
    library[name] = function(first, ...)
        if select("#", ...) == 1 and type(first) == "number" and type((...)) == "number" then
            return compute(first, ...)
        end
        local result, others = number(first, 1, name), { ... }
        for i = 1, select("#", ...) do
            result = compute(result, number(others[i], i + 1, name))
        end
        return result
    end
    native[library[name]] = compute
end

local UNARY = "abs ceil floor frexp modf sqrt exp deg rad cos sin tan acos asin atan cosh sinh tanh"
for name in string.gmatch(UNARY, "%a+") do
    add_unary(name, math[name])
    native[library[name]] = math[name]
end
add_unary("log", math.log)
add_unary("log10", function(x)
    return math.log(x, 10)
end)
add_binary("atan2", math.atan2)
add_binary("fmod", math.fmod)
add_binary("ldexp", math.ldexp)
add_binary("pow", math.pow)
add_binary("mod", function(x, y)
    return x % y
end)
add_variadic("max")
add_variadic("min")

rt.globals.math = library
return { native = native }
