local download = require("download")

---@param ctx vfox.PreInstallContext
---@return vfox.Package
function PLUGIN:PreInstall(ctx)
    local chosen = download.choose(ctx.version)
    local package = { version = chosen.version, url = chosen.url }
    if chosen.algorithm then
        package[chosen.algorithm] = chosen.checksum
    end
    return package
end
