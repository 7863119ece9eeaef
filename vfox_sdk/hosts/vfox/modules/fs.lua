-- The `fs` module. Each function gives true, or raises.
local rt, python = ...

local function with_two_paths(name)
    return function(source, target)
        return python(name, rt.text(source, 1, name), rt.text(target, 2, name))
    end
end

local function remove(path)
    return python("remove", rt.text(path, 1, "remove"))
end

return {
    open = function()
        return {
            copy = with_two_paths("copy"),
            move = with_two_paths("move"),
            remove = remove,
            symlink = with_two_paths("symlink"),
        }
    end,
}
