-- What the call in progress is given, and what it has done so far.
--
-- State is kept in this table and not in locals: once `pcall` has caught an error, vfox's Lua stops sharing locals
-- between closures.
local import = ...
local text = import("text")

local world = { host = require("vfox.test").host or "vfox" }

--- No such folder exists. Every path that a hook is given lies in it.
world.SANDBOX = "/sandbox"
world.PLUGIN_FOLDER = world.SANDBOX .. "/plugin"

local function folder_name(version)
    return (version:gsub("[:/\\]", "-"))
end

--- The folder that PostInstall gets as `rootPath`, and the SDK's own.
function world.install_folders(version)
    local parent = world.SANDBOX .. "/sdks/" .. world.plugin_name
    if world.host == "mise" then
        return parent .. "/" .. folder_name(version), parent .. "/" .. folder_name(version)
    end
    local root = parent .. "/v-" .. folder_name(version)
    return root, root .. "/" .. world.plugin_name .. "-" .. folder_name(version)
end

--- Forgets the last call. `replies` are what the commands of the next one print and how they end, in order.
function world.begin(given, platform, replies)
    world.given, world.replies = given, replies or {}
    world.os, world.arch = platform:match("^(.*)/(.*)$")
    world.commands, world.effects, world.causes, world.contents = {}, {}, {}, {}
    world.temp_names, world.seconds_passed, world.random_state = 0, 0, 1
    world.unanswered, world.is_downloading = nil, false

    -- A folder comes before the folders that hold it.
    local root, install = world.install_folders(given.version or "1.0.0")
    world.folders = { { name = "install", path = install }, { name = "root", path = root } }
    for _, name in ipairs({ "downloads", "project", "home", "tmp", "plugin" }) do
        table.insert(world.folders, { name = name, path = world.SANDBOX .. "/" .. name })
    end
    table.insert(world.folders, { name = "sandbox", path = world.SANDBOX })
end

--- Notes where the plugin really is, which it can still learn from `package.path`.
function world.set_real_folder(path)
    world.real_folder = path
    world.real_spellings = { text.replace(path, "\\", "/"), text.replace(path, "/", "\\"), path }
end

--- Puts a name such as `<install>` in the place of each folder.
function world.name_folders(subject)
    if not subject:find("[/\\]") then
        return subject
    end
    for _, spelling in ipairs(world.real_spellings) do
        subject = text.replace(subject, spelling, world.PLUGIN_FOLDER)
    end
    if not subject:find("sandbox", 1, true) then
        return subject
    end
    for _, folder in ipairs(world.folders) do
        subject = text.replace(subject, folder.path, "<" .. folder.name .. ">")
        subject = text.replace(subject, text.replace(folder.path, "/", "\\"), "<" .. folder.name .. ":windows>")
    end
    return subject
end

--- The reverse of `name_folders`.
function world.expand_folders(subject)
    for _, folder in ipairs(world.folders) do
        subject = text.replace(subject, "<" .. folder.name .. ">", folder.path)
    end
    return subject
end

--- Notes a change that the plugin asked for, such as ("move", source, "to", target).
function world.note_effect(...)
    local words = { ... }
    for index = 1, select("#", ...) do
        words[index] = tostring(words[index])
    end
    table.insert(world.effects, table.concat(words, " "))
end

--- Notes a host's words about a failure, which the plugin may quote in its own error, and gives them.
function world.note_cause(message)
    table.insert(world.causes, message)
    return message
end

--- Raises as the host's modules do. On mise the error is userdata, on which `tostring` works and `..` does not.
function world.raise(message)
    world.note_cause(message)
    if world.host ~= "mise" then
        error(message, 0)
    end
    local problem = newproxy(true)
    getmetatable(problem).__tostring = function()
        return message
    end
    error(problem)
end

return world
