-- The `os` library, and random numbers, on an environment and a generator that belong to this VM.
local rt, python = ...
local text, integer = rt.text, rt.integer
local part = {}

function part.clock()
    return python("clock")
end

function part.difftime(later, earlier)
    return integer(later, 1, "difftime") - integer(earlier, 2, "difftime")
end

function part.execute(command)
    return python("execute", text(command, 1, "execute"))
end

function part.exit(status)
    rt.fail("os.exit(" .. integer(status, 1, "exit", 0) .. ") called", "exit")
end

function part.getenv(name)
    return python("getenv", text(name, 1, "getenv"))
end

function part.setenv(name, value)
    return python("setenv", text(name, 1, "setenv"), text(value, 2, "setenv"))
end

function part.remove(path)
    return python("remove", text(path, 1, "remove"))
end

function part.rename(source, target)
    return python("rename", text(source, 1, "rename"), text(target, 2, "rename"))
end

function part.setlocale()
    return false
end

function part.tmpname()
    return python("tmpname")
end

function part.date(...)
    local format, seconds = ...
    format = select("#", ...) > 0 and text(format, 1, "date") or "%c"
    local date = python("date", format, select("#", ...) > 1 and integer(seconds, 2, "date") or os.time())
    return type(date) == "table" and rt.tables.with_keys(date, "year\0month\0day\0hour\0min\0sec\0wday\0yday\0isdst")
        or date
end

function part.time(date)
    if date == nil then
        return os.time()
    end
    rt.tables.check(date, "time")
    local function field(name, default)
        return (math.modf(tonumber(rawget(date, name)) or default))
    end
    return python(
        "time",
        field("year", -1),
        field("month", -1),
        field("day", -1),
        field("hour", 12),
        field("min", 0),
        field("sec", 0)
    )
end

function part.random(...)
    local count, low, high = select("#", ...), ...
    if count == 0 then
        return python("random")
    elseif count == 1 then
        low, high = 1, low
    end
    low, high = integer(low, 1, "random"), integer(high, count, "random")
    if high < low then
        rt.fail("bad argument to random (interval is empty)")
    end
    return low + math.floor(python("random") * (high - low + 1))
end

function part.randomseed(seed)
    python("randomseed", integer(seed, 1, "randomseed"))
end

return part
