-- The same made-up machine on every system: its commands, variables, clock and terminal.
local import = ...
local streams, world = import("streams"), import("world")
local real_date = os.date

local machine = {}

-- 2026-01-01, 00:00 UTC.
local START_TIME = 1767225600

--- Notes a command in place of running it, and gives the reply that the test has for it.
local function run(line, options)
    local reply = world.replies[#world.commands + 1]
    reply = type(reply) == "table" and reply or {}
    local command = { tostring(line), prints = reply.prints, status = reply.status }
    if type(options) == "table" then
        command.cwd, command.env = options.cwd, {}
        -- The plugin may change its table for the next command.
        for name, value in pairs(type(options.env) == "table" and options.env or {}) do
            command.env[name] = value
        end
    end
    table.insert(world.commands, command)
    return reply.status or 0, world.expand_folders(reply.prints or "")
end

local function replace_commands()
    function os.execute(line)
        return line == nil and 1 or (run(line))
    end
    function io.popen(line)
        local status, output = run(line)
        local pipe = streams.open(output)
        pipe.close_result = world.host == "mise" or status
        return pipe
    end
    if world.host ~= "mise" then
        return
    end
    local cmd = require("cmd")
    function cmd.exec(line, options)
        local status, output = run(line, options)
        return status == 0 and output or world.raise("Command failed with status exit status: " .. status)
    end
    function cmd.stream(line, options)
        cmd.exec(line, options)
        return 0
    end
end

local function replace_variables()
    function os.getenv(name)
        return world.env[name]
    end
    local function set(name, value)
        world.note_effect("set", name, "to", value)
        if world.host ~= "mise" then
            world.env[name] = value
        end
        return true
    end
    rawset(world.host == "mise" and require("env") or os, "setenv", set)
end

--- Seconds since 1970 of a date in UTC.
local function seconds_of(date)
    -- Years are counted from March here, so that a leap day ends one.
    local months = date.year * 12 + date.month - 3
    local year, month = math.floor(months / 12), months % 12
    local leap_days = math.floor(year / 4) - math.floor(year / 100) + math.floor(year / 400)
    local days = year * 365 + leap_days + math.floor((153 * month + 2) / 5) + date.day - 719469
    return days * 86400 + (date.hour or 12) * 3600 + (date.min or 0) * 60 + (date.sec or 0)
end

local function random(...)
    local low, high = ...
    world.random_state = world.random_state * 48271 % 2147483647
    local fraction = world.random_state / 2147483647
    if not low then
        return fraction
    elseif not high then
        low, high = 1, low
    end
    return low + math.floor(fraction * (high - low + 1))
end

local function replace_clock_and_chance()
    -- Time passes with each look at the clock, so that a loop that waits comes to an end.
    function os.clock()
        world.seconds_passed = world.seconds_passed + 1
        return world.seconds_passed
    end
    function os.time(date)
        return date and seconds_of(date) or START_TIME + os.clock() - 1
    end
    function os.date(format, time)
        return real_date("!" .. (format or "%c"):gsub("^!", ""), time or START_TIME)
    end

    function math.randomseed() end
    math.random = random
end

local function silence()
    local function discard() end
    _G.print = discard
    if world.host ~= "mise" then
        rawset(_G, "printTable", discard)
        return
    end
    for _, level in ipairs({ "trace", "debug", "info", "warn", "error" }) do
        require("log")[level] = discard
    end
end

function machine.install()
    replace_commands()
    replace_variables()
    replace_clock_and_chance()
    silence()
end

--- Makes it a machine of the current call's platform, with these variables and those of the call.
function machine.start(variables)
    local home, temp = world.SANDBOX .. "/home", world.SANDBOX .. "/tmp"
    world.env = { HOME = home, USERPROFILE = home, TMPDIR = temp, TMP = temp, TEMP = temp }
    if world.os == "windows" then
        world.env.OS, world.env.APPDATA, world.env.LOCALAPPDATA = "Windows_NT", home, home
    end
    for key, value in pairs(world.host == "mise" and world.given.version and world.options or {}) do
        world.env["MISE_TOOL_OPTS__" .. key:upper()] = type(value) ~= "table" and tostring(value) or nil
    end
    for _, added in ipairs({ variables, world.given.env or {} }) do
        for name, value in pairs(added) do
            world.env[name] = value
        end
    end
    if package.config then
        package.config = (world.os == "windows" and "\\" or "/") .. package.config:sub(2)
    end
    io.stdin, io.stdout, io.stderr = streams.open(""), streams.open(""), streams.open("")
end

return machine
