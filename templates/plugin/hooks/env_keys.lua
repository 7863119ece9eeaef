local platform = require("platform")

--- vfox opens a folder too, but can't read from it.
local function is_file(path)
    local file = io.open(path)
    if not file then
        return false
    end
    local ok, first_byte = xpcall(function()
        return file:read(1)
    end, tostring)
    file:close()
    return ok and first_byte ~= nil
end

---@param ctx vfox.EnvKeysContext
---@return vfox.EnvVar[]
function PLUGIN:EnvKeys(ctx)
    local is_at_top = is_file(ctx.path .. "/" .. platform.executable())
    return { { key = "PATH", value = is_at_top and ctx.path or ctx.path .. "/bin" } }
end
