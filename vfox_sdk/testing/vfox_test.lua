-- The `vfox.test` module, and the run of one test file.
local rt, python = ...
local globals, fail = rt.globals, rt.fail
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
        rt.use("testing/cases").note_environment(environment)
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
        if rt.type_of(options) ~= "table" then
            fail("bad argument #1 to load (table expected, got " .. rt.type_of(options) .. ")")
        end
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
    -- vfox's own runner has no `host`, so there it is nil here too.
    return { load = load_plugin, host = loader.host_name_in_tests }
end

local function is_text(value)
    local kind = type(value)
    return kind == "string" or kind == "number" or kind == "boolean"
end

--- Answers a request with the test's handler: a status, a body and headers, or "refused" or "broken" and why.
function part.handle(method, url, headers)
    local request = { method = method, url = url, headers = headers }
    if rt.tables then
        rt.tables.with_keys(request, "method\0url\0headers")
    end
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
    body, given = body == nil and "" or body, given == nil and {} or given
    if not is_text(body) then
        return "broken", "HTTP handler response: body: cannot unmarshal " .. rt.type_of(body) .. " into string"
    elseif rt.type_of(given) ~= "table" then
        return "broken", "HTTP handler response: headers: cannot unmarshal " .. rt.type_of(given) .. " into map"
    end
    local texts = {}
    for name, value in next, given do
        name = rt.plain_text(name)
        if not is_text(value) then
            return "broken", "HTTP handler response: headers at " .. name .. ": cannot unmarshal into string"
        end
        texts[name] = rt.plain_text(value)
    end
    return math.floor(status), rt.plain_text(body), texts
end

--- Runs a test file, and says whether it loaded the plugin.
function part.run(loader_part, plugin_directory, file, os_type, arch_type)
    loader, directory, platform = rt.use(loader_part), plugin_directory, { os = os_type, arch = arch_type }
    rt.provide("vfox.test", "testing/vfox_test")
    loader.prepare_test(environment, directory)
    local runner = rt.lazily({}, "testing/cases", "start_case", "report_case", "note_command", "note_environment")
    function runner.mise_stand_ins(module, source)
        return rt.use("testing/mise_stand_ins")[module](source)
    end
    rt.loaded["vfox-sdk.runner"], rt.loaded["vfox-sdk.reporter"] = runner, runner.report_case
    globals.dofile(file)
    return is_loaded or false
end

return part
