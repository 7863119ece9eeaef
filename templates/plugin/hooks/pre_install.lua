local platform = require("platform")
local releases = require("releases")
local versions = require("versions")

---@param ctx vfox.PreInstallContext
---@return vfox.Package
function PLUGIN:PreInstall(ctx)
    local release = versions.resolve(releases.list(), ctx.version)
    if not release then
        error(PLUGIN.name .. " has no version " .. ctx.version .. " for " .. platform.name(), 0)
    end
    return releases.package(release)
end
