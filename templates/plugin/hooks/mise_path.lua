local paths = require("paths")

--- Puts the folders of the option `path`, which is one or a list, before the PATH.
function PLUGIN:MisePath(ctx)
    local given, folders = ctx.options.path or {}, {}
    for _, folder in ipairs(type(given) == "table" and given or { given }) do
        table.insert(folders, paths.in_project(ctx, folder))
    end
    return folders
end
