-- Loads a plugin and calls its hooks, as vfox does. Each function returns its result, or nil and a failure.
--
-- `hosts/description.py` lists the functions. `inspection.lua` may add `reorder(files)`.
local rt, python = ...
local globals, codec = rt.globals, rt.use("hosts/vfox/codec")
local host = codec.constant("host")
local part = { hooks = host.hooks }

local plugin

local function refusal(message)
    return nil, { kind = "plugin", message = message }
end

local function run_file(path)
    local chunk, problem = rt.load_file(path)
    return (chunk or error(problem, 0))()
end

--- Why vfox would refuse a plugin whose metadata has the right shape, if it would.
local function find_problem(metadata)
    if metadata.name == "" then
        return "no plugin name provided"
    elseif not string.find(metadata.name, "^[a-zA-Z][a-zA-Z0-9_%-]*$") then
        return "invalid plugin name [" .. metadata.name .. "]"
    end
    for _, name in ipairs(host.hooks) do
        local hook = rawget(plugin, name)
        if hook == nil and host.required[name] then
            return "[" .. name .. "] function not found"
        elseif hook ~= nil and type(hook) ~= "function" then
            return "[" .. name .. "] must be a function"
        end
    end
    if metadata.minRuntimeVersion ~= "" and python("is_newer_than_ours", metadata.minRuntimeVersion) then
        return "plugin requires vfox >= " .. metadata.minRuntimeVersion .. ", and this is " .. host.version
    end
end

local function user_agent(metadata)
    local product = string.find(metadata.name, "^vfox%-") and metadata.name or "vfox-" .. metadata.name
    local release = metadata.version ~= "" and "/" .. metadata.version or ""
    return "vfox/" .. host.version .. " " .. product .. release
end

function part.load(directory, os_type, arch_type)
    local files, search_path, layout_problem = python("layout", directory)
    if layout_problem then
        return refusal(layout_problem)
    elseif part.reorder then
        part.reorder(files)
    end
    rawset(globals.package, "path", search_path)
    for _, path in ipairs(files) do
        local ok, failure = rt.try(run_file, path)
        if not ok then
            return nil, failure
        end
    end

    -- vfox sets these only now, so a file can't use them while it loads.
    globals.OS_TYPE, globals.ARCH_TYPE = os_type, arch_type
    local runtime = { osType = os_type, archType = arch_type, version = host.version, pluginDirPath = directory }
    globals.RUNTIME = rt.tables.with_keys(runtime, "osType\0archType\0version\0pluginDirPath")

    plugin = globals.PLUGIN
    if plugin == nil then
        return refusal("plugin object not found")
    elseif rt.type_of(plugin) ~= "table" then
        return refusal("PLUGIN must be a table, not a " .. rt.type_of(plugin))
    end
    local metadata, failure = codec.convert(plugin, codec.constant("metadata"), nil, "PLUGIN")
    if not metadata then
        return nil, failure
    end
    local problem = find_problem(metadata)
    if problem then
        return refusal(problem)
    end
    globals.VFOX_NAVIGATOR = { userAgent = user_agent(metadata) }
    return metadata
end

function part.definition(name)
    local hook = rawget(plugin, name)
    if type(hook) == "function" then
        local info = debug.getinfo(hook, "S")
        return string.sub(info.source, 2), info.linedefined
    end
end

function part.prepare_test(environment)
    function globals.os.getenv(name)
        return environment[rt.text(name, 1, "getenv")]
    end
end

--- Replaces a list in the context with a function that gives a copy of it.
local function offer_getter(context, getter)
    local values = context[getter.key]
    context[getter.key] = nil
    context[getter.name] = function(...)
        if select("#", ...) > 0 then
            rt.fail(getter.name .. " takes no argument: call it as ctx." .. getter.name .. "(), with a dot")
        end
        return { table.unpack(values) }
    end
end

--- Whether a result has no entry, or its first one is an empty table.
local function is_empty(result)
    local _, first = next(result)
    return first == nil or (type(first) == "table" and next(first) == nil)
end

function part.call(name, given, for_lua)
    local hook, shapes = rawget(plugin, name), codec.constant("hook", name)
    if type(hook) ~= "function" then
        return refusal("[" .. name .. "] function not found")
    end
    local context, failure = codec.convert(given, shapes.context, true, "hook input")
    if not context then
        return nil, failure
    elseif shapes.context.getter then
        offer_getter(context, shapes.context.getter)
    end
    local ok, result = rt.try(hook, plugin, context)
    if not ok then
        return nil, result
    elseif rt.on_result then
        rt.on_result(result)
    end
    if result == nil or not shapes.result then
        return nil
    end
    result, failure = codec.convert(result, shapes.result, for_lua or nil, "result")
    if result and shapes.empty_is_none and is_empty(result) then
        return nil
    end
    return result, failure
end

return part
