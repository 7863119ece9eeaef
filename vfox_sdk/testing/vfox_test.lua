-- The `vfox.test` module, and the run of one test file.
local rt, python = ...
local globals, fail = rt.globals, rt.fail
local codec = rt.use("hosts/vfox/codec")
local part = {}

local loader, directory, platform, handler, is_attempted, is_loaded
local environment = {}

local function explain(failure)
    return failure.message .. (failure.traceback and "\n" .. failure.traceback or "")
end

local function set_option(name, value)
    if name == "os" or name == "arch" then
        platform[name] = type(value) == "string" and value ~= "" and value
            or fail("test.load " .. name .. " must be a nonempty string")
    elseif name == "env" then
        for key, text in next, type(value) == "table" and value or fail("test.load env must be a table") do
            if type(key) ~= "string" or (text and type(text) ~= "string") then
                fail("test.load env requires string keys and string or false values")
            end
            environment[key] = text or nil
        end
    elseif name == "http" then
        handler = type(value) == "function" and value or fail("test.load http must be a function")
        python("use_handler")
    else
        fail("unknown test.load option " .. rt.plain_text(name))
    end
end

local function load_plugin(options)
    if is_attempted then
        fail("test.load may only be called once per test file")
    end
    is_attempted = true
    if options ~= nil then
        rt.tables.check(options, "load")
        for name, value in next, options do
            set_option(name, value)
        end
    end
    local _, problem = loader.load(directory, platform.os, platform.arch)
    is_loaded = not problem or fail("load plugin: " .. explain(problem))

    local proxy = {}
    for _, name in ipairs(loader.hooks) do
        proxy[name] = function(self, context)
            if not rawequal(self, proxy) then
                fail("use plugin:" .. name .. "(ctx) with a context table")
            elseif type(context) ~= "table" then
                fail(name .. " context must be a table")
            end
            local result, failure = loader.call(name, context, true)
            if failure then
                fail(name .. ": " .. explain(failure))
            end
            return result
        end
    end
    return proxy
end

function part.open()
    return { load = load_plugin }
end

--- Answers a request with the test's handler: a status, a body and headers, or "refused" or "broken" and why.
function part.handle(method, url, headers)
    local request = rt.tables.with_keys({ method = method, url = url, headers = headers }, "method\0url\0headers")
    local ok, response, refusal = rt.try(handler, request)
    if not ok then
        return "broken", "HTTP handler: " .. explain(response)
    elseif refusal ~= nil then
        return "refused", "HTTP handler: " .. rt.plain_text(refusal)
    elseif type(response) ~= "table" then
        return "broken", "HTTP handler must return a response table or nil, error"
    end
    local function field(key, go_name)
        local value = rawget(response, key)
        return value == nil and rawget(response, go_name) or value
    end
    local status, body, given = field("status_code", "StatusCode"), field("body", "Body"), field("headers", "Headers")
    if type(status) ~= "number" or not (status >= 100 and status < 600) then
        return "broken", "HTTP handler response requires a valid status_code"
    end
    local text, bad_body = codec.convert(body == nil and "" or body, nil, nil, "HTTP handler response: body")
    local map, bad_headers =
        codec.convert(given == nil and {} or given, { kind = "map" }, nil, "HTTP handler response: headers")
    if bad_body or bad_headers then
        return "broken", (bad_body or bad_headers).message
    end
    return math.floor(status), text, map
end

function part.run(loader_part, plugin_directory, file, os_type, arch_type)
    loader, directory, platform = rt.use(loader_part), plugin_directory, { os = os_type, arch = arch_type }
    rt.provide("vfox.test", "testing/vfox_test")
    loader.prepare_test(environment)
    rt.loaded["vfox-sdk.reporter"] = function(name, failure)
        python("report_case", rt.plain_text(name), failure ~= nil and rt.plain_text(failure))
    end
    globals.dofile(file)
    return is_loaded or false
end

function part.environment()
    return environment
end

return part
