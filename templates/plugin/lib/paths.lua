-- `vfox-sdk update` maintains this file, and keeps your edits.
local paths = {}

--- A path from the user's options, which is relative to the project unless it is absolute.
function paths.in_project(ctx, path)
    if type(path) ~= "string" then
        error(PLUGIN.name .. " wants a path as text, and got " .. tostring(path), 0)
    end
    local is_absolute = path:find("^[/\\]") or path:find("^%a:")
    return is_absolute and path or ctx.config_root .. "/" .. path
end

return paths
