-- A hook's context, from what a case gives. It has the fields of every hook, and the host takes those that it knows.
local import = ...
local files, world = import("files"), import("world")

local contexts = {}

local function additions(given, root, hook)
    local found = {}
    for _, addition in ipairs(world.host == "vfox" and given.additions or {}) do
        local name, version = addition.name, addition.version or ""
        local path = root .. "/add-" .. name .. (version ~= "" and "-" .. version or "")
        if hook == "PostInstall" then
            found[name] = { name = name, version = version, path = path, note = addition.note }
        elseif version == given.version then
            -- After the install, vfox knows only those with the main version, by their folders.
            found["add-" .. name] = { name = "add-" .. name, version = version, path = path }
        end
    end
    return found
end

function contexts.make(hook)
    local given, project = world.given, world.SANDBOX .. "/project"
    local context = { version = given.version, tool = given.tool, query = given.tool, options = world.options }
    if hook == "Available" or hook == "PreInstall" then
        return context
    end

    local root, path = world.install_folders(given.version or "1.0.0")
    context.main = { name = world.plugin_name, version = given.version, path = path, note = given.note }
    context.sdkInfo = additions(given, root, hook)
    context.sdkInfo[world.plugin_name] = context.main
    context.path, context.install_path, context.rootPath = path, path, root
    context.runtimeVersion, context.download_path = given.version, world.SANDBOX .. "/downloads"
    context.cwd, context.config_root, context.scope = project, project, "project"

    context.installedVersions, context.installedSdks = given.installed, {}
    for _, version in ipairs(given.installed or {}) do
        local its_root = world.install_folders(version)
        context.installedSdks[version] = { name = world.plugin_name, version = version, path = its_root }
    end
    if given.file then
        context.filename, context.filepath, context.strategy = given.file, project .. "/" .. given.file, "specified"
        files.put(context.filepath, given.content)
    end
    return context
end

return contexts
