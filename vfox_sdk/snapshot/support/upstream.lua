-- Answers requests from recording.json, or fails them as the case says.
local import, folder = ...
local files, text, world = import("files"), import("text"), import("world")

local upstream = {}

local function read_recording()
    local content = assert(files.read_real(folder .. "recording.json"), "tests/snapshot/recording.json is missing")
    local recording, problem = require("json").decode((content:gsub("^\239\187\191", "")))
    return assert(recording, problem).exchanges
end

local exchanges, by_request = read_recording(), {}
for _, exchange in ipairs(exchanges) do
    by_request[exchange.method .. " " .. exchange.url] = exchange
end
-- The bodies that the recording keeps in side files, whose line endings a checkout may change.
local side_bodies = files.read_real(folder .. "bodies.lua") and dofile(folder .. "bodies.lua") or {}

local function find_exchange(method, url)
    local exact = by_request[method .. " " .. url]
    if exact then
        return exact
    end
    for _, exchange in ipairs(exchanges) do
        if exchange.method == method and text.fits(url, exchange.url) then
            return exchange
        end
    end
    return method == "HEAD" and find_exchange("GET", url) or nil
end

local function response_of(exchange)
    local headers = {}
    for name, value in pairs(exchange.headers or {}) do
        -- Of a repeated header, vfox shows the first value and mise the last.
        headers[name] = type(value) == "table" and value[world.host == "mise" and #value or 1] or value
    end
    exchange.text = exchange.text or side_bodies[exchange.body_file or ""] or text.join(exchange.body or {})
    return { status_code = exchange.status, headers = headers, body = exchange.text }
end

--- The handler for `test.load`.
function upstream.answer(request)
    local url, outage = request.url:gsub("#.*", ""), world.given.outage
    if outage and not world.is_loading and (not outage.url or text.fits(url, (outage.url:gsub("#.*", "")))) then
        return outage.status and { status_code = outage.status, body = outage.body }, outage.error
    end
    local exchange = find_exchange(request.method, (world.given.mirrored or {})[url] or url)
    if exchange and exchange.error then
        return nil, exchange.error
    elseif exchange then
        return response_of(exchange)
    elseif world.is_downloading then
        -- A package is not recorded. Its URL is among the effects.
        return { status_code = 200, body = "#!/bin/sh\n" }
    end
    world.unanswered = world.unanswered or request.method .. " " .. url
    error("the snapshot has no answer to " .. world.unanswered, 0)
end

--- Makes a function that returns nil and a message note that message.
local function note_returned_failures(module, name)
    local original = module[name]
    module[name] = original
        and function(...)
            local result, problem = original(...)
            if result == nil and type(problem) == "string" then
                world.note_cause(problem)
            end
            return result, problem
        end
end

--- mise's `json.decode` raises, and a plugin may catch that.
local function note_raised_failures(module, name)
    local original = module[name]
    module[name] = function(...)
        local ok, result = pcall(original, ...)
        if not ok then
            world.note_cause(tostring(result))
            error(result, 0)
        end
        return result
    end
end

--- Downloads into the disk in memory, and gives the failure if there is one.
local function download(get, request, path)
    world.note_effect("download", request.url, "to", path)
    world.is_downloading = true
    local response, problem = get(request)
    world.is_downloading = false
    if not response then
        return problem
    elseif response.status_code == 404 or (response.status_code >= 400 and world.host == "mise") then
        return world.note_cause(world.host == "mise" and "HTTP status " .. response.status_code or "file not found")
    end
    files.put(path, response.body)
end

function upstream.install()
    local http, json = require("http"), require("json")
    for _, name in ipairs({ "get", "head", "try_get", "try_head" }) do
        note_returned_failures(http, name)
    end
    local get = http.try_get or http.get
    if world.host ~= "mise" then
        note_returned_failures(json, "decode")
        function http.download_file(request, path)
            return download(get, request, path)
        end
        return
    end
    note_raised_failures(json, "decode")
    function http.download_file(request, path)
        local problem = download(get, request, path)
        if problem then
            world.raise(problem)
        end
    end
    function http.try_download_file(request, path)
        local problem = download(get, request, path)
        return not problem or nil, problem
    end
end

return upstream
