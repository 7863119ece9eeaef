local releases = require("releases")

---@return vfox.Release[]
function PLUGIN:Available()
    local result = {}
    for _, release in ipairs(releases.list()) do
        table.insert(result, { version = release.version, note = release.prerelease and "prerelease" or "" })
    end
    return result
end
