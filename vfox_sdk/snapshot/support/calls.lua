-- Makes one call, and gives its outcome in a form that is the same on every machine.
local import = ...
local contexts, loading, streams = import("contexts"), import("loading"), import("streams")
local releases, text, world = import("releases"), import("text"), import("world")

local calls = {}

-- How either host's Lua words a crash.
local CRASH_PATTERNS = {
    "attempt to %a+ an? %S+ value",
    "attempt to %a+ a non%-%a+ object",
    "attempt to [%a ]+ '.*' %(a %a+ value%)",
    "attempt to compare ",
    "attempt to yield ",
    "bad argument #%d",
    "cannot perform %a+ operation",
    "function not found",
}
-- Of a longer file that the plugin writes, only the size is expected.
local LONGEST_CONTENT = 2000

local function is_blank(key, value)
    local is_default = value == false and key ~= "satisfied"
    return value == "" or is_default or (type(value) == "table" and next(value) == nil)
end

--- Puts names in the place of folders, and removes the fields that hold nothing, since each host fills in other ones.
local function plain(value)
    if type(value) == "string" then
        return world.name_folders(value)
    elseif type(value) ~= "table" then
        return value
    end
    for key, item in pairs(value) do
        if type(key) ~= "number" and is_blank(key, item) then
            value[key] = nil
        else
            value[key] = plain(item)
        end
    end
    return value
end

--- An error in the plugin's own words: without the hook's name, places, a traceback, or what the host said.
local function own_words(message, hook)
    table.sort(world.causes, function(a, b)
        return #a > #b
    end)
    for _, cause in ipairs(world.causes) do
        message = text.replace(message, cause, text.CAUSE)
    end
    message = text.split(message, "\nstack traceback:")[1]
    local _, last = message:find(hook .. ": ", 1, true)
    message = message:sub((last or 0) + 1):gsub("^.*%.lua:%d+: ", "")
    return (world.name_folders(message):gsub("table: 0?x?%x+", "table"):gsub("%s+$", ""))
end

local function is_crash(message)
    for _, pattern in ipairs(CRASH_PATTERNS) do
        if message:find(pattern) then
            return true
        end
    end
    return false
end

--- Each command as its line, or as a table if there is more to say. Nil if there was none.
local function commands()
    local found = plain(world.commands)
    for index, command in ipairs(found) do
        found[index] = #text.sorted_keys(command) == 1 and command[1] or command
    end
    return #found > 0 and found or nil
end

local function effects()
    local found = {}
    for index, effect in ipairs(world.effects) do
        if type(effect) == "table" then
            local content = world.name_folders(streams.content(effect.stream))
            effect = { write = effect.write }
            if #content > LONGEST_CONTENT then
                effect.size = #content
            else
                effect.content = content
            end
        end
        found[index] = plain(effect)
    end
    return #found > 0 and found or nil
end

--- Calls `hook` of a fresh plugin. The outcome has a `result`, an `error` or a `crash`, and `commands` and `effects`.
function calls.make(plugin, hook, given, platform, replies)
    world.begin(given, platform, replies)
    local outcome = {}
    local ok, message = xpcall(function()
        loading.reload()
        if given.after_pre_install then
            plugin:PreInstall(contexts.make("PreInstall"))
        end
        outcome.result = plugin[hook](plugin, contexts.make(hook))
    end, tostring)

    if world.unanswered then
        return { unanswered = world.unanswered }
    elseif not ok then
        local words = own_words(tostring(message), hook)
        outcome[is_crash(words) and "crash" or "error"] = words
    end
    if hook == "Available" and outcome.result then
        outcome.result = releases.plain(outcome.result, plain)
    else
        outcome.result = plain(outcome.result)
    end
    outcome.commands, outcome.effects = commands(), effects()
    return outcome
end

return calls
