local platform = require("platform")

local function shell_quote(text)
    return "'" .. text:gsub("'", "'\\''") .. "'"
end

--- An archive is ready once it is unpacked. A bare program still needs its name, and leave to run.
---@param ctx vfox.PostInstallContext
function PLUGIN:PostInstall(ctx)
    -- The only entry. On mise, its key is whatever name the user gave the plugin.
    local sdk = ctx.sdkInfo[next(ctx.sdkInfo)]
    local download = sdk.path .. "/" .. platform.asset(sdk.version)
    local file = io.open(download)
    if not file then
        return
    end
    file:close()
    local program = sdk.path .. "/" .. platform.executable()
    assert(os.rename(download, program))
    if not platform.is_windows() and os.execute("chmod +x " .. shell_quote(program)) ~= 0 then
        error("cannot make " .. program .. " executable", 0)
    end
end
