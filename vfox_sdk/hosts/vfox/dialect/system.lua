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

--- Raises, since ending the process would end the caller's program too.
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

-- The keys of `os.date("*t")`, in the order in which `pairs` gives them on vfox.
local DATE_KEYS = table.concat({ "year", "month", "day", "hour", "min", "sec", "wday", "yday", "isdst" }, "\0")

--- gopher-lua counts the arguments, so a nil is a wrong type and not a missing one.
function part.date(...)
    local count, format, seconds = select("#", ...), ...
    format = count >= 1 and text(format, 1, "date") or "%c"
    seconds = count >= 2 and integer(seconds, 2, "date") or os.time()
    local date = python("date", format, seconds)
    if type(date) == "table" then
        return rt.tables.with_keys(date, DATE_KEYS)
    end
    return date
end

function part.time(date)
    if date == nil then
        return os.time()
    end
    rt.tables.check(date, "time")
    local function field(name, default)
        return (math.modf(tonumber(rawget(date, name)) or default))
    end
    -- Unlike C Lua, gopher-lua lets the day be missing too.
    local year, month, day = field("year", -1), field("month", -1), field("day", -1)
    return python("time", year, month, day, field("hour", 12), field("min", 0), field("sec", 0))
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
