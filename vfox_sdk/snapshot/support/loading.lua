-- Gives each call a freshly loaded plugin, though a test file has one VM and may call `test.load` only once.
local import = ...
local files, machine, upstream, world = import("files"), import("machine"), import("upstream"), import("world")
local run_file = dofile

local loading = { saved = {} }

-- The files in hooks/ that each host runs, in order.
local HOOK_FILES = {
    vfox = "available pre_install env_keys post_install pre_use parse_legacy_file pre_uninstall detect fingerprint",
    mise = [[available pre_install env_keys post_install pre_use parse_legacy_file pre_uninstall backend_list_tools
        backend_search_tools backend_list_versions backend_install backend_exec_env backend_uninstall
        package_installed package_install package_upgrade package_uninstall mise_env mise_path mise_install_satisfied]],
}

local MISE_ARCHITECTURES = { ["386"] = "x86", ppc64le = "powerpc64", ppc64 = "powerpc64", loong64 = "loongarch64" }

local function copy(source)
    local copied = {}
    for key, value in pairs(source) do
        copied[key] = value
    end
    return copied
end

local function make_equal(target, source)
    for key in pairs(copy(target)) do
        rawset(target, key, source[key])
    end
    for key, value in pairs(source) do
        rawset(target, key, value)
    end
end

--- Notes what these tables hold before the plugin can change them.
local function save(...)
    for _, each in ipairs({ ... }) do
        loading.saved[each] = copy(each)
    end
end

local function entry_files()
    local folder = world.real_folder .. "/"
    if world.host == "vfox" and files.read_real(folder .. "main.lua") then
        return { folder .. "main.lua" }
    end
    local found = { folder .. "metadata.lua" }
    for name in HOOK_FILES[world.host]:gmatch("%S+") do
        local path = folder .. "hooks/" .. name .. ".lua"
        if files.read_real(path) then
            table.insert(found, path)
        end
    end
    return found
end

--- Replaces all that reaches outside the VM, and loads the plugin. Gives the object with its hooks.
function loading.load(settings)
    world.plugin_name, world.options, world.is_loading = settings.name, settings.options or {}, true
    world.begin({}, settings.platform)
    files.install()
    machine.install()
    upstream.install()
    loading.variables = settings.env or {}
    machine.start(loading.variables)
    save(_G, package.loaded, package.preload, io, os, string, table, math, require("http"), require("json"))

    local plugin = require("vfox.test").load({ os = world.os, arch = world.arch, http = upstream.answer })
    world.set_real_folder(RUNTIME.pluginDirPath)
    loading.plugin, loading.runtime, loading.navigator = PLUGIN, RUNTIME, rawget(_G, "VFOX_NAVIGATOR")
    loading.files, loading.search_path = entry_files(), package.path
    return plugin
end

local function set_platform()
    local runtime = loading.runtime
    runtime.osType, runtime.archType, runtime.pluginDirPath = world.os, world.arch, world.PLUGIN_FOLDER
    if world.host == "mise" then
        runtime.archType = MISE_ARCHITECTURES[world.arch] or world.arch
        runtime.envType = world.os == "linux" and "gnu" or nil
    end
    _G.RUNTIME, _G.OS_TYPE, _G.ARCH_TYPE = runtime, runtime.osType, runtime.archType
    rawset(_G, "VFOX_NAVIGATOR", loading.navigator)
end

--- Undoes what the plugin has done to the VM, and runs its files again on the current call's platform.
function loading.reload()
    for each, saved in pairs(loading.saved) do
        make_equal(each, saved)
    end
    package.path = loading.search_path
    machine.start(loading.variables)

    world.is_loading = true
    for index, path in ipairs(loading.files) do
        run_file(path)
        -- mise names the platform after metadata.lua, and vfox after the last file.
        if index == (world.host == "mise" and 1 or #loading.files) then
            set_platform()
        end
    end
    world.is_loading = false

    -- The host keeps calling the first table.
    make_equal(loading.plugin, PLUGIN)
    _G.PLUGIN = loading.plugin
end

return loading
