-- A helper for plugin tests, in plain Lua that vfox's own `plugin test` runs too. Load it from a test beside it:
--
--     local h = dofile((debug.getinfo(1, "S").source:gsub("[^/\\]+$", "helper.lua")))
--
-- It catches errors with xpcall and keeps its state in tables: once pcall has caught an error, vfox's Lua stops
-- sharing locals between closures.
local h = { folder = debug.getinfo(1, "S").source:gsub("[^/\\]+$", "") }
local open, undo = io.open, {}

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
        for _, key in ipairs(sorted_keys(actual, expected)) do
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

--- Calls `define(case)`. Each `case(name, body)` runs at once, and the file fails after the last if any failed.
--- A runner that wants to hear of each case puts a function (name, failure) in package.loaded["vfox-sdk.reporter"].
function h.cases(define)
    local failures, report = {}, package.loaded["vfox-sdk.reporter"]
    define(function(name, body)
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
    h.replace(_G, "OS_TYPE", os_type)
    h.replace(_G, "ARCH_TYPE", arch_type)
end

--- Makes these the only environment variables until the end of the case.
function h.env(variables)
    h.replace(os, "getenv", function(name)
        return variables[name]
    end)
end

--- Pass `router.http` to test.load. `router.serve(routes)` maps each URL to a body, a response,
--- { error = "..." } or a function until the end of the case, and starts a new log in `router.requests`.
function h.router(routes)
    local router = { routes = routes or {}, requests = {} }

    function router.serve(new_routes)
        h.replace(router, "routes", new_routes)
        h.replace(router, "requests", {})
    end

    function router.http(request)
        table.insert(router.requests, request)
        local answer = router.routes[request.url]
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
    local path = os.tmpname()
    local file = assert(open(path, "wb"))
    file:write(content)
    file:close()
    file = assert(open(path, "rb"))
    os.remove(path)
    return file
end

--- Records commands in place of running them until the end of the case, and returns their list.
--- os.execute gives `status`, or 0, and io.popen gives `output` to read.
function h.commands(status, output)
    local commands = {}
    h.replace(os, "execute", function(command)
        table.insert(commands, command)
        return status or 0
    end)
    h.replace(io, "popen", function(command)
        table.insert(commands, command)
        return readable(output or "")
    end)
    return commands
end

--- Makes these, by path, the only files that io.open finds until the end of the case.
function h.files(contents)
    h.replace(io, "open", function(path)
        if contents[path] then
            return readable(contents[path])
        end
        return nil, "open " .. path .. ": no such file or directory"
    end)
end

return h
