-- The `env` module.
local rt = ...

return {
    open = function()
        return { setenv = rt.use("hosts/mise/commands").setenv }
    end,
}
