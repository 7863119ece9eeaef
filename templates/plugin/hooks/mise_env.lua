local dotenv = require("dotenv")
local file = require("file")
local paths = require("paths")

--- Sets the variables of the file that the option `file` names. Without that option it is .env, which may be missing.
function PLUGIN:MiseEnv(ctx)
    local path = paths.in_project(ctx, ctx.options.file or ".env")
    local variables = {}
    if file.exists(path) then
        variables = dotenv.parse(file.read(path), path)
    elseif ctx.options.file then
        error(path .. " does not exist", 0)
    end
    return { env = variables, watch_files = { path }, cacheable = true }
end
