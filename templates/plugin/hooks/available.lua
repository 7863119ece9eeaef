local releases = require("releases")
local upstream = require("upstream")

---@return vfox.Release[]
function PLUGIN:Available()
    local result = {}
    for _, release in ipairs(releases.installable(upstream.releases())) do
        table.insert(result, { version = release.version, note = release.prerelease and "prerelease" or "" })
    end
    return result
end
