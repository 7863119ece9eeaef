-- `vfox-sdk update` maintains this file, and keeps your edits.
-- Requests that behave alike on vfox and mise, and whose failures name their cause.
local config = require("config")
local http = require("http")
local json = require("json")

local net = {}

function net.origin(url)
    return url:match("^https?://[^/]+")
end

--- The URL on the mirror, if one is set and the URL is one of the upstream's own.
function net.mirrored(url)
    local mirror, origin = os.getenv(config.mirror_variable) or "", net.origin(url)
    -- GitHub lists releases on api.github.com, and serves them from github.com.
    local is_upstream = origin == net.origin(config.url) or origin == net.origin(config.url):gsub("//api%.", "//")
    if mirror == "" or not is_upstream then
        return url
    end
    return mirror:gsub("/+$", "") .. url:sub(#origin + 1)
end

--- Resolves a link against the URL of its page.
function net.absolute(link, page_url)
    if net.origin(link) then
        return link
    elseif link:find("^//") then
        return page_url:match("^%a+:") .. link
    elseif link:find("^/") then
        return net.origin(page_url) .. link
    end
    local origin = net.origin(page_url)
    local folder = page_url:sub(#origin + 1):match("^[^?]*/") or "/"
    local rest = link:gsub("^%./", "")
    while rest:find("^%.%./") do
        folder, rest = folder:match("^(.*/).+") or "/", rest:sub(4)
    end
    return origin .. folder .. rest
end

--- The last part of a URL's path, decoded. An encoded slash stays so, since the name may become that of a file.
function net.file_name(url)
    local name = url:match("^[^?#]*"):match("[^/]*$"):gsub("%%(%x%x)", function(hex)
        return string.char(tonumber(hex, 16)):match("[^/\\]")
    end)
    return name
end

--- Text as a part of a URL's path.
function net.escape(text)
    return (text:gsub("[^%w._~/%-]", function(character)
        return ("%%%02X"):format(character:byte())
    end))
end

function net.fail(url, problem)
    -- A mirror's URL may hold a login.
    error(net.mirrored(url):gsub("//[^/]*@", "//") .. ": " .. problem, 0)
end

--- The response, whatever its status. Its header names are in lower case.
function net.request(url, headers)
    -- On mise, only try_get returns a failure instead of raising it.
    local response, err = (http.try_get or http.get)({ url = net.mirrored(url), headers = headers })
    if not response then
        net.fail(url, "the request failed: " .. tostring(err))
    end
    ---@cast response -nil
    local lowered = {}
    for name, value in pairs(response.headers) do
        lowered[name:lower()] = value
    end
    return { url = url, status = response.status_code, body = response.body, headers = lowered }
end

function net.text(response)
    if response.status ~= 200 then
        net.fail(response.url, "the server answered HTTP " .. response.status)
    end
    return response.body
end

--- The list or the object that a response holds.
function net.json(response)
    local body = net.text(response)
    -- vfox returns nil for invalid JSON, and mise raises.
    local _, value = xpcall(function()
        return json.decode(body)
    end, tostring)
    if type(value) ~= "table" then
        net.fail(response.url, "the answer is not JSON")
    end
    return value
end

function net.json_list(response)
    local list = net.json(response)
    if not response.body:find("^%s*%[") then
        net.fail(response.url, "the answer is not a JSON list")
    end
    return list
end

--- Checks that each named field of an entry in the upstream's list has the given type.
function net.expect(entry, fields)
    for name, kind in pairs(fields) do
        if type(entry) ~= "table" or type(entry[name]) ~= kind then
            net.fail(config.url, "an entry has no " .. name)
        end
    end
end

return net
