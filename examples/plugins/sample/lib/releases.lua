local http = require("http")
local json = require("json")

local releases = {}

function releases.base_url()
    local mirror = os.getenv("VFOX_SAMPLE_MIRROR") or ""
    return mirror ~= "" and (mirror:gsub("/+$", "")) or "https://example.com"
end

--- The published versions, newest first. Every failure raises an error that names its cause.
function releases.list()
    local url = releases.base_url() .. "/releases"
    -- On mise, only try_get returns a failed request's error.
    local response, err = (http.try_get or http.get)({ url = url })
    if not response then
        error("cannot fetch " .. url .. ": " .. tostring(err))
    end
    if response.status_code ~= 200 then
        error("cannot fetch " .. url .. ": HTTP " .. response.status_code)
    end
    -- vfox returns nil for invalid JSON, and mise raises.
    local ok, index = xpcall(function()
        return json.decode(response.body)
    end, tostring)
    if not ok or type(index) ~= "table" or type(index.versions) ~= "table" then
        error(url .. " is not a JSON list of versions")
    end
    return index.versions
end

return releases
