-- The `vfox` module, which holds `log` alone.
local rt = ...

return {
    open = function()
        return { log = rt.loaded.log }
    end,
}
