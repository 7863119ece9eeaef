-- Loads a plugin and calls its hooks, as vfox does. Each function returns its result, or nil and a failure.
--
-- `hosts/description.py` lists the functions. `inspection.lua` may add `reorder(files)`.
local rt, python = ...
local globals, codec = rt.globals, rt.use("hosts/vfox/codec")
local host = codec.shapes.HOST
local part = { hooks = host.hooks }

local plugin

local function refusal(message)
    return nil, { kind = "plugin", message = message }
end

local function run_file(path)
    local chunk, problem = rt.load_file(path)
    return (chunk or error(problem, 0))()
end

function part.load(directory, os_type, arch_type)
    local files, search_path = python("layout", directory)
    if not files then
        return refusal(search_path)
    end
    if part.reorder then
        part.reorder(files)
    end
    rawset(globals.package, "path", search_path)
    for _, path in ipairs(files) do
        local ok, failure = rt.try(run_file, path)
        if not ok then
            return nil, failure
        end
    end

    globals.OS_TYPE, globals.ARCH_TYPE = os_type, arch_type
    local runtime = { osType = os_type, archType = arch_type, version = host.version, pluginDirPath = directory }
    globals.RUNTIME = rt.tables.with_keys(runtime, "osType\0archType\0version\0pluginDirPath")

    plugin = globals.PLUGIN
    if rt.type_of(plugin) ~= "table" then
        return refusal(
            plugin == nil and "plugin object not found" or "PLUGIN must be a table, not a " .. rt.type_of(plugin)
        )
    end
    local metadata, failure = codec.convert(plugin, codec.shapes.PLUGIN, nil, "PLUGIN")
    if not metadata then
        return nil, failure
    elseif not string.find(metadata.name, "^[a-zA-Z][a-zA-Z0-9_%-]*$") then
        return refusal(
            metadata.name == "" and "no plugin name provided" or "invalid plugin name [" .. metadata.name .. "]"
        )
    end
    for place, name in ipairs(host.hooks) do
        local hook = rawget(plugin, name)
        if hook == nil and place <= host.required then
            return refusal("[" .. name .. "] function not found")
        elseif hook ~= nil and type(hook) ~= "function" then
            return refusal("[" .. name .. "] must be a function")
        end
    end
    if metadata.minRuntimeVersion ~= "" and python("is_newer_than_ours", metadata.minRuntimeVersion) then
        return refusal("plugin requires vfox >= " .. metadata.minRuntimeVersion .. ", and this is " .. host.version)
    end

    local product = (string.find(metadata.name, "^vfox%-") and "" or "vfox-") .. metadata.name
    local release = metadata.version ~= "" and "/" .. metadata.version or ""
    globals.VFOX_NAVIGATOR = { userAgent = "vfox/" .. host.version .. " " .. product .. release }
    return metadata
end

--- The file and line where a hook is defined, or nothing if the plugin lacks it.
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

local function offer_getter(context, key, getter)
    local values = context[key]
    context[key] = nil
    context[getter] = function(...)
        if select("#", ...) > 0 then
            rt.fail(getter .. " takes no argument: call it as ctx." .. getter .. "(), with a dot")
        end
        return { table.unpack(values) }
    end
end

local function is_empty(result)
    local _, first = next(result)
    return first == nil or (type(first) == "table" and next(first) == nil)
end

function part.call(name, given, for_lua)
    local hook, shapes = rawget(plugin, name), codec.shapes[name]
    if type(hook) ~= "function" then
        return refusal("[" .. name .. "] function not found")
    end
    local context, failure = codec.convert(given, shapes.context, true, "hook input")
    if not context then
        return nil, failure
    elseif shapes.context.getter then
        offer_getter(context, table.unpack(shapes.context.getter))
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
    result, failure = codec.convert(result, shapes.result, for_lua, "result")
    if result and shapes.empty_is_none and is_empty(result) then
        return nil
    end
    return result, failure
end

return part
