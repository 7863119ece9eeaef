-- A helper for plugin tests, in plain Lua that vfox's own `plugin test` runs too. Load it from a test beside it:
--
--     local h = dofile((debug.getinfo(1, "S").source:gsub("[^/\\]+$", "helper.lua")))
--
-- It catches errors with xpcall and keeps its state in tables: once pcall has caught an error, vfox's Lua stops
-- sharing locals between closures.
-- luacheck: read globals RUNTIME
local h = { folder = debug.getinfo(1, "S").source:gsub("[^/\\]+$", "") }
local open, tmpfile, run_file, undo = io.open, io.tmpfile, dofile, {}

--- "vfox" or "mise": the host that this run of the test stands for.
h.host = require("vfox.test").host or "vfox"

-- vfox-sdk offers this, to select cases and to explain failures. vfox's own runner does not.
local runner = package.loaded["vfox-sdk.runner"]

local function raise(message)
    -- The place of the caller's caller, which is in the test.
    local place = debug.getinfo(3, "Sl") or debug.getinfo(2, "Sl")
    error(place.source .. ":" .. place.currentline .. ": " .. message, 0)
end

local function sorted_keys(...)
    local keys, seen = {}, {}
    for _, each in ipairs({ ... }) do
        for key in pairs(each) do
            if not seen[key] then
                seen[key] = true
                table.insert(keys, key)
            end
        end
    end
    table.sort(keys, function(a, b)
        if type(a) == "number" and type(b) == "number" then
            return a < b
        end
        return tostring(a) < tostring(b)
    end)
    return keys
end

local function show(value, depth)
    if type(value) ~= "table" then
        return type(value) == "string" and string.format("%q", value) or tostring(value)
    elseif depth > 2 then
        return "{...}"
    end
    local items = {}
    for _, key in ipairs(sorted_keys(value)) do
        if #items == 12 then
            table.insert(items, "...")
            break
        end
        table.insert(items, (type(key) == "number" and "" or tostring(key) .. " = ") .. show(value[key], depth + 1))
    end
    return "{" .. table.concat(items, ", ") .. "}"
end

local function compare(actual, expected, path, state)
    if type(actual) ~= "table" or type(expected) ~= "table" then
        if actual ~= expected and #state.lines < 20 then
            table.insert(state.lines, path .. ": expected " .. show(expected, 1) .. ", got " .. show(actual, 1))
        end
    elseif state.seen[actual] ~= expected then
        state.seen[actual] = expected
        local is_list = #expected > 0 or next(expected) == nil
        for _, key in ipairs(sorted_keys(expected, (is_list or not state.is_partial) and actual or {})) do
            local step = type(key) == "string" and "." .. key or "[" .. tostring(key) .. "]"
            compare(actual[key], expected[key], path .. step, state)
        end
    end
end

--- Compares deeply, and fails with a line for each difference.
function h.equal(actual, expected)
    local state = { lines = {}, seen = {} }
    compare(actual, expected, "value", state)
    if #state.lines > 0 then
        raise(table.concat(state.lines, "\n"))
    end
end

--- Like h.equal, but skips the fields that `expected` does not name. A list must still have the same length.
function h.matches(actual, expected)
    local state = { lines = {}, seen = {}, is_partial = true }
    compare(actual, expected, "value", state)
    if #state.lines > 0 then
        raise(table.concat(state.lines, "\n"))
    end
end

--- Expects `f` to raise an error that holds `words`, and returns the message.
function h.fails(words, f)
    local ok, message = xpcall(f, tostring)
    if ok or not tostring(message):find(words, 1, true) then
        raise("expected an error with " .. show(words, 1) .. ", got " .. (ok and "none" or tostring(message)))
    end
    return message
end

--- Sets `owner[key]` until the end of the case.
function h.replace(owner, key, value)
    table.insert(undo, { owner = owner, key = key, value = owner[key] })
    owner[key] = value
end

--- Replaces the function `owner[key]` until the end of the case by one that only returns `result`.
--- Returns the list of its calls, each as a list of arguments.
function h.stub(owner, key, result)
    local calls = {}
    h.replace(owner, key, function(...)
        table.insert(calls, { ... })
        return result
    end)
    return calls
end

--- Calls `define(case)`. Each `case(name, body)` runs at once, and the file fails after the last if any failed.
--- A runner that wants to hear of each case puts a function (name, failure) in package.loaded["vfox-sdk.reporter"].
function h.cases(define)
    local failures, report = {}, package.loaded["vfox-sdk.reporter"]
    define(function(name, body)
        if runner and not runner.start_case(name) then
            return
        end
        local kept = #undo
        local ok, message = xpcall(body, tostring)
        while #undo > kept do
            local change = table.remove(undo)
            change.owner[change.key] = change.value
        end
        if not ok then
            table.insert(failures, name .. ": " .. message)
        end
        if report then
            report(name, not ok and message or nil)
        end
    end)
    if #failures > 0 then
        error(table.concat(failures, "\n"), 0)
    end
end

local function exists(path)
    local file = open(path, "rb")
    if file then
        file:close()
    end
    return file ~= nil
end

local function forget_modules()
    for _, name in ipairs(sorted_keys(package.loaded)) do
        for pattern in package.path:gmatch("[^;]+") do
            local before, after = pattern:match("^(.*)%?(.*)$")
            if before and exists(before .. tostring(name):gsub("%.", "/") .. after) then
                package.loaded[name] = nil
            end
        end
    end
end

--- Runs the plugin's files again, so that its modules forget what earlier cases left in them.
--- A module that the test holds is the old one: require it again.
function h.fresh()
    local plugin, folder = PLUGIN, RUNTIME.pluginDirPath .. "/"
    forget_modules()
    if h.host == "vfox" and exists(folder .. "main.lua") then
        run_file(folder .. "main.lua")
    else
        run_file(folder .. "metadata.lua")
        for _, name in ipairs(sorted_keys(plugin)) do
            local file = folder .. "hooks/" .. name:gsub("(%l)(%u)", "%1_%2"):lower() .. ".lua"
            if type(plugin[name]) == "function" and exists(file) then
                run_file(file)
            end
        end
    end
    -- The host keeps calling the first table.
    for _, key in ipairs(sorted_keys(plugin, PLUGIN)) do
        plugin[key] = PLUGIN[key]
    end
    PLUGIN = plugin
end

--- The content of a file in tests/fixtures.
function h.fixture(name)
    local file = assert(open(h.folder .. "fixtures/" .. name, "rb"))
    local content = file:read("*a")
    file:close()
    return content
end

--- Poses as another platform until the end of the case.
function h.platform(os_type, arch_type)
    h.replace(RUNTIME, "osType", os_type)
    h.replace(RUNTIME, "archType", arch_type)
    if h.host == "mise" then
        h.replace(RUNTIME, "envType", os_type == "linux" and (RUNTIME.envType or "gnu") or nil)
    end
    h.replace(_G, "OS_TYPE", os_type)
    h.replace(_G, "ARCH_TYPE", arch_type)
end

--- Makes these the only environment variables until the end of the case.
function h.env(variables)
    if runner then
        runner.note_environment(variables)
    end
    h.replace(os, "getenv", function(name)
        return variables[name]
    end)
end

--- The route for a URL: its own, or else the longest one that matches, with `*` for any text.
local function find_route(routes, url)
    if routes[url] ~= nil then
        return routes[url]
    end
    local best = nil
    for _, route in ipairs(sorted_keys(routes)) do
        local pattern = "^" .. route:gsub("[%^$()%%.[%]+%-?]", "%%%0"):gsub("%*+", ".*") .. "$"
        if (not best or #route > #best) and (url:find(pattern) or url:gsub("#.*", ""):find(pattern)) then
            best = route
        end
    end
    return best and routes[best]
end

--- Pass `router.http` to test.load. `router.serve(routes)` maps each URL, in which `*` matches anything, to a body,
--- a response, { error = "..." } or a function until the end of the case, and starts a new log in `router.requests`.
function h.router(routes)
    local router = { routes = routes or {}, requests = {} }

    function router.serve(new_routes)
        h.replace(router, "routes", new_routes)
        h.replace(router, "requests", {})
    end

    function router.http(request)
        table.insert(router.requests, request)
        local answer = find_route(router.routes, request.url)
        if type(answer) == "function" then
            answer = answer(request)
        end
        if answer == nil then
            error("no route for " .. request.url .. " among " .. show(sorted_keys(router.routes), 1), 0)
        elseif type(answer) == "string" then
            return { status_code = 200, body = answer }
        end
        return answer, answer.error
    end

    return router
end

local function readable(content)
    local file = assert(tmpfile())
    file:write(content)
    file:seek("set")
    return file
end

--- Stands in for some functions of one of mise's modules. Only vfox-sdk runs tests as mise, so it has the code.
local function replace_on_mise(module, source)
    for name, replacement in pairs(h.host == "mise" and runner.mise_stand_ins(module, source) or {}) do
        h.replace(require(module), name, replacement)
    end
end

--- Records commands in place of running them until the end of the case: those of os.execute and io.popen, and of
--- mise's cmd.exec and cmd.stream. Each ends with `status`, or 0, and prints `output`. In place of the two, a function
--- may give them for each command. Returns the list of commands, and the options of each.
function h.commands(status, output)
    local commands, all_options = {}, {}
    local function run(command, options)
        table.insert(commands, command)
        table.insert(all_options, options or {})
        local its_status, its_output = status, output
        if type(status) == "function" then
            its_status, its_output = status(command)
        end
        if runner then
            runner.note_command(command, its_status or 0)
        end
        return its_status or 0, its_output or ""
    end

    h.replace(os, "execute", function(command)
        return (run(command))
    end)
    h.replace(io, "popen", function(command)
        return readable(select(2, run(command)))
    end)
    replace_on_mise("cmd", run)
    return commands, all_options
end

--- Makes these, by path, the only files that io.open and the reading functions of mise's `file` find, until the end
--- of the case.
function h.files(contents)
    h.replace(io, "open", function(path)
        if contents[path] then
            return readable(contents[path])
        elseif h.host == "mise" then
            return nil, path .. ": No such file or directory", 2
        end
        return nil, "open " .. path .. ": no such file or directory"
    end)
    replace_on_mise("file", contents)
end

return h
