local download = require("download")
local program = require("program")

---@param ctx vfox.PostInstallContext
function PLUGIN:PostInstall(ctx)
    -- The only entry. On mise, its key is whatever name the user gave the plugin.
    local sdk = ctx.sdkInfo[next(ctx.sdkInfo)]
    -- Both hosts call this hook in the VM of PreInstall. sdk.version won't do: it may be a name that the user chose.
    if download.last then
        program.set_up(sdk.path, download.last)
    end
end
