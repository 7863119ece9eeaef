-- The `fs` module.
local rt, python = ...

return {
    open = function()
        local module = {}
        for _, name in ipairs({ "copy", "move", "remove", "symlink" }) do
            module[name] = function(source, target)
                source = rt.text(source, 1, name)
                return python("perform", name, source, name ~= "remove" and rt.text(target, 2, name) or "")
            end
        end
        return module
    end,
}
