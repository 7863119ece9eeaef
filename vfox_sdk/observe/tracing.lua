-- What a trial needs from inside the VM, on any host: the raw keys of a result, the missing options, and the globals.
local rt = ...
local part = {}

local DEEPEST, MOST_ITEMS = 4, 20

--- Notes each key under `value` by its path, such as "addition[].url". A list is judged by its first items.
local function note_keys(value, path, depth, keys)
    if type(value) ~= "table" or depth > DEEPEST then
        return keys
    end
    if rawget(value, 1) ~= nil then
        for i = 1, MOST_ITEMS do
            note_keys(rawget(value, i), path .. "[]", depth + 1, keys)
        end
        return keys
    end
    for key, item in next, value do
        if type(key) == "string" then
            local key_path = path == "" and key or path .. "." .. key
            local is_blank = item == "" or (type(item) == "table" and next(item) == nil)
            keys[key_path] = is_blank and "blank" or type(item) == "function" and "function" or "value"
            if key == "addition" or key == "env_vars" or key == "env" then
                note_keys(item, key_path, depth + 1, keys)
            end
        end
    end
    return keys
end

local result_keys = {}

function rt.on_result(result)
    result_keys = note_keys(result, "", 1, {})
end

function part.result_keys()
    return result_keys
end

local missing_options = {}
local NOTES_MISSING = {
    __index = function(_, key)
        missing_options[#missing_options + 1] = type(key) == "string" and key or nil
    end,
}

function rt.on_options(options)
    setmetatable(options, NOTES_MISSING)
end

--- The options that were read and not set, since this was last asked.
function part.missing_options()
    local keys = missing_options
    missing_options = {}
    return keys
end

function part.metadata_keys()
    return note_keys(rawget(rt.globals, "PLUGIN"), "", 1, {})
end

--- Each global, and as in "http.get", each member of the standard library's tables and of the host's `modules`.
function part.global_names(modules)
    local globals, names = rt.globals, {}
    local function add(prefix, members)
        for name in next, type(members) == "table" and members or {} do
            names[#names + 1] = type(name) == "string" and prefix .. name or nil
        end
    end
    add("", globals)
    for _, name in ipairs({ "io", "math", "os", "string", "table" }) do
        add(name .. ".", rawget(globals, name))
    end
    for _, name in ipairs(modules) do
        local _, module = pcall(globals.require, name)
        local meta = type(module) == "table" and getmetatable(module)
        add(name .. ".", module)
        -- What a later release of the host has added is inherited.
        add(name .. ".", type(meta) == "table" and meta.__index)
    end
    return names
end

--- mise's requests give their failure as vfox's do.
function part.return_errors()
    local http = rt.globals.require("http")
    local download = http.try_download_file
    http.get, http.head = http.try_get, http.try_head
    function http.download_file(...)
        return (select(2, download(...)))
    end
end

--- Each command's output, and all that its methods give, becomes a value that nothing can be made of.
function part.spoil_outputs(has_cmd)
    local globals, spoilt = rt.globals, {}
    local function give_spoilt()
        return spoilt
    end
    setmetatable(spoilt, {
        __index = function()
            return give_spoilt
        end,
    })
    globals.io.popen = give_spoilt
    if has_cmd then
        globals.require("cmd").exec = give_spoilt
    end
    local to_number = globals.tonumber
    function globals.tonumber(value, ...)
        return value == spoilt and spoilt or to_number(value, ...)
    end
end

--- The clock starts at `start` in UTC, and gains a second each time that it is read, so that a wait still ends.
--- Random numbers, which plugins put into the names of files, are the same in each VM and on each system too.
function part.set_clock(start)
    -- So are files, into which C on Windows would write other line ends.
    rt.opens_binary = true
    local os, now = rt.globals.os, start - 1
    local time, date = os.time, os.date
    function os.time(given)
        if given ~= nil then
            return time(given)
        end
        now = now + 1
        return now
    end
    function os.date(form, moment)
        return date((string.gsub(form or "%c", "^!?", "!", 1)), moment or now + 1)
    end
    local numbers, state = rt.globals.math, start % 2147483647
    local random, floor = numbers.random, math.floor
    function numbers.random(...)
        -- The host's own function judges the arguments.
        random(...)
        state = state * 16807 % 2147483647
        local share, low, high = state / 2147483647, ...
        if low == nil then
            return share
        end
        low, high = floor(high and low or 1), floor(high or low)
        return low + floor(share * (high - low + 1))
    end
    -- So is the address of a table, which serves as a random number too.
    local to_text, addresses, count = rt.globals.tostring, {}, 0
    function rt.globals.tostring(...)
        local value, text = ..., to_text(...)
        if type(value) ~= "table" or type(text) ~= "string" or not string.find(text, "^table: [%xx]+$") then
            return text
        end
        if not addresses[value] then
            count = count + 1
            addresses[value] = string.format("table: 0x%012x", start + count)
        end
        return addresses[value]
    end
end

--- Plugins also tell the system by the separator at the start of `package.config`.
function part.pose_as(system)
    local package = rt.globals.package
    local config = rawget(package, "config")
    if config then
        -- Paths are still this machine's.
        rt.machine_config = rt.machine_config or config
        rawset(package, "config", (system == "windows" and "\\" or "/") .. string.sub(config, 2))
    end
end

return part
