-- The `vfox.archiver` module.
local rt, python = ...

return {
    open = function()
        return {
            decompress = function(archive, folder)
                return python("decompress", rt.text(archive, 1, "decompress"), rt.text(folder, 2, "decompress"))
            end,
        }
    end,
}
