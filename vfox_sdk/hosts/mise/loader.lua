-- Loads a plugin and calls its hooks, as mise does. `Host` in hosts/description.py describes these functions.
local rt, python = ...
local globals, codec, values = rt.globals, rt.use("hosts/mise/codec"), rt.use("hosts/mise/values")
local part = { hooks = python("hook_names"), host_name_in_tests = "mise" }

local directory, platform, hook_files
-- Each hook as the plugin defined it, to tell it from one that a test has put in its place.
local defined = {}

local function refusal(message)
    return nil, { kind = "plugin", message = message }
end

--- Userdata with these fields, on which reading any other raises. `nil_fields` are known, and have no value.
local function watched(options)
    if rt.on_options then
        rt.on_options(options)
    end
    return options
end

local function strict_record(name, fields, nil_fields)
    return values.userdata({
        __index = function(_, key)
            if fields[key] == nil and not nil_fields[key] then
                local field = "an unknown field '" .. rt.plain_text(key) .. "' of " .. name
                rt.fail("attempt to get " .. field .. ", which " .. rt.release() .. " refuses")
            end
            -- Each read makes a new table.
            local value = type(fields[key]) == "table" and codec.convert(fields[key], codec.OPTIONS.items) or fields[key]
            return key == "options" and watched(value) or value
        end,
        __newindex = function(_, key, value)
            if not (rt.test_code and rt.test_code.is_running()) then
                rt.fail("attempt to set the field '" .. rt.plain_text(key) .. "' of " .. name .. ", which is read-only")
            end
            fields[key] = value
        end,
    })
end

local function as_plugin(f, ...)
    local was_in_plugin = rt.is_in_plugin
    rt.is_in_plugin = true
    local result, failure = f(...)
    rt.is_in_plugin = was_in_plugin
    return result, failure and rt.use("hosts/mise/advice").added_to(failure)
end

--- Makes the hook's environment, and gives its `ctx.options`, or nil and a failure.
local function begin_hook(name, given)
    local options, failure = codec.convert(given.options or {}, codec.OPTIONS, false, "hook input options")
    return options and python("begin_hook", name, options), failure
end

-- Loading

local function read_metadata(plugin)
    local shape = codec.shapes.PLUGIN
    local metadata, failure = codec.convert(plugin, shape, false, "PLUGIN")
    if failure and string.find(failure.path, "^systemDependencies") then
        -- mise only warns of these.
        local others = setmetatable({ systemDependencies = {} }, { __index = plugin })
        return codec.convert(others, shape, false, "PLUGIN")
    end
    return metadata, failure
end

local function run_files(files)
    require("metadata")
    local plugin = globals.PLUGIN
    if type(plugin) ~= "table" then
        return refusal(plugin == nil and "metadata.lua defines no PLUGIN" or "PLUGIN must be a table")
    end
    local runtime = python("runtime", directory, unpack(platform))
    globals.OS_TYPE, globals.ARCH_TYPE = runtime.osType, runtime.archType
    -- Most plugins never ask for the cache folder, which is made when one does.
    setmetatable(runtime, {
        __index = function(_, key)
            return key == "cacheDirPath" and python("cache_folder") or nil
        end,
    })
    globals.RUNTIME = strict_record("RUNTIME", runtime, { envType = true })
    local metadata, failure = read_metadata(plugin)
    for i = 2, metadata and #files or 0 do
        -- mise reads these itself, and does not skip a first line that starts with "#".
        local chunk, problem = rt.load_file(files[i], true)
        hook_files[string.match(files[i], "([%w_]+)%.lua$")] = files[i];
        (chunk or error(problem, 0))()
    end
    for _, name in ipairs(part.hooks) do
        defined[name] = rawget(plugin, name)
    end
    return metadata, failure
end

local function load_plugin(files)
    rt.hook_thread = coroutine.running()
    local ok, metadata, failure = rt.try(run_files, files)
    rt.hook_thread = nil
    if not ok then
        return nil, metadata
    end
    return metadata, failure
end

--- mise makes a hook's environment before it loads the plugin, so `hook` and its `context` are given if they are known.
function part.load(plugin_directory, os_type, arch_type, hook, context)
    local files, search_path = python("layout", plugin_directory)
    if not files then
        return refusal(search_path)
    end
    directory, platform, hook_files = plugin_directory, { os_type, arch_type }, {}
    rt.plugin_folder = string.match(directory, "[^/\\]*$")
    rawset(package, "path", search_path)
    if hook then
        begin_hook(hook, context)
    end
    return as_plugin(load_plugin, files)
end

function part.definition(name)
    local file, plugin = hook_files[codec.shapes[name].file], rawget(globals, "PLUGIN")
    local hook = type(plugin) == "table" and rawget(plugin, name)
    if file and type(hook) == "function" then
        local info = debug.getinfo(hook, "S")
        return string.sub(info.source, 2), info.linedefined
    elseif file then
        return file, 1
    end
end

function part.prepare_test(environment, plugin_directory)
    rt.test_code = rt.use("hosts/mise/test_code")
    rt.test_code.directory = plugin_directory
    local load = part.load
    -- The table is filled by the options of `test.load`, which comes later.
    function part.load(...)
        python("set_environment", environment)
        return load(...)
    end
end

-- Calling

--- The versions of Available. A test has one VM, so there it is not another's.
local function get_installed_versions()
    if not rt.test_code then
        local versions, has_waited = python("available_versions", directory, unpack(platform))
        if has_waited then
            values.wait()
        end
        return versions
    end
    local releases, failure = part.call("Available", {})
    local versions = {}
    for i, release in ipairs(releases or values.fail(failure.message, failure.kind)) do
        versions[i] = release.version
    end
    return versions
end

local function make_context(name, given)
    local context, failure = codec.convert(given, codec.shapes[name].context, true, "hook input")
    if not context then
        return nil, failure
    end
    local options, bad_options = begin_hook(name, given)
    if not options then
        return nil, bad_options
    end
    context.options = context.options and watched(options)
    if name == "Available" then
        return strict_record("the context", { args = {}, options = options }, { version = true })
    elseif name == "PreInstall" then
        return strict_record("the context", context, {})
    elseif name == "ParseLegacyFile" then
        context.getInstalledVersions = get_installed_versions
    end
    return context
end

--- mise requires a hook's file before the call, which runs it a second time. What a test has replaced stays.
local function require_again(file)
    local plugin, replaced = globals.PLUGIN, {}
    for name, hook in next, rt.test_code and defined or {} do
        replaced[name] = plugin[name] ~= hook and plugin[name] or nil
    end
    require("hooks/" .. file)
    for name in next, rt.test_code and defined or {} do
        defined[name] = replaced[name] and defined[name] or plugin[name]
        plugin[name] = replaced[name] or plugin[name]
    end
end

local function read_result(name, result, for_lua)
    if codec.shapes[name].result then
        return rt.use("hosts/mise/results").read(name, result, for_lua)
    end
end

--- After a tail call, a traceback does not name the function by a variable of ours.
local function call(f, ...)
    return f(...)
end

local function run_hook(name, context, for_lua)
    if name == "ParseLegacyFile" then
        require_again("available")
    end
    require_again(codec.shapes[name].file)
    local plugin = globals.PLUGIN
    local hook = type(plugin) == "table" and plugin[name]
    if type(hook) ~= "function" and type(hook) ~= "table" then
        return refusal("[" .. name .. "] function not found in hooks/" .. codec.shapes[name].file .. ".lua")
    end
    local result = call(hook, plugin, context)
    if rt.on_result then
        rt.on_result(result)
    end
    return read_result(name, result, for_lua)
end

--- mise shows an error that is a table by its `__tostring`.
local function with_own_words(problem)
    local meta = type(problem) == "table" and debug.getmetatable(problem)
    if not (meta and rawget(meta, "__tostring")) then
        return problem
    end
    local ok, words = rt.settle(pcall(tostring, problem))
    return ok and type(words) == "string" and rt.mark(words, "raised") or problem
end

--- Runs a hook in a coroutine, and resumes it each time that it waits.
local function drive(...)
    local thread, outer = coroutine.create(run_hook), rt.hook_thread
    rt.watch(thread)
    rt.hook_thread = thread
    local ok, result, failure = coroutine.resume(thread, ...)
    while ok and coroutine.status(thread) == "suspended" do
        ok, result, failure = coroutine.resume(thread)
    end
    rt.hook_thread = outer
    if rt.flush_files then
        rt.flush_files()
    end
    rt.settle(ok, result)
    if not ok then
        return nil, rt.describe(with_own_words(result), thread)
    end
    return result, failure
end

function part.call(name, given, for_lua)
    local file = codec.shapes[name].file
    if not hook_files[file] then
        -- A test that calls a hook means it to be there.
        if rt.test_code or not python("skip_if_optional", name) then
            return refusal(
                "[" .. name .. "] function not found: " .. rt.release() .. " needs it in hooks/" .. file .. ".lua"
            )
        end
        return read_result(name, name == "MisePath" and {} or nil, for_lua)
    end
    local context, failure = make_context(name, given)
    if not context then
        return nil, failure
    end
    return as_plugin(drive, name, context, for_lua)
end

return part
