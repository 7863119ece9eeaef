local program = require("program")

---@param ctx vfox.EnvKeysContext
---@return vfox.EnvVar[]
function PLUGIN:EnvKeys(ctx)
    return { { key = "PATH", value = program.folder(ctx.path) } }
end
