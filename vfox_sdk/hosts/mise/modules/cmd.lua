-- The `cmd` module.
local rt = ...
local commands = rt.use("hosts/mise/commands")

return {
    open = function()
        return {
            exec = function(...)
                return commands.run("exec", ...)
            end,
            stream = function(...)
                return commands.run("stream", ...)
            end,
        }
    end,
}
