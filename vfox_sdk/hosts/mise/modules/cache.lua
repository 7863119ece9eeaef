-- The `mise.cache` module. No result is cached here, so it only checks its arguments.
local rt = ...
local values = rt.use("hosts/mise/values")

local function watch_files(paths)
    values.list(paths, "argument #1 to watch_files", values.text)
end

return {
    open = function()
        return { watch_files = watch_files, disable = function() end }
    end,
}
