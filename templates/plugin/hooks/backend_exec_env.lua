local backend = require("backend")
local program = require("program")

function PLUGIN:BackendExecEnv(ctx)
    backend.select(ctx.tool)
    return { env_vars = { { key = "PATH", value = program.folder(ctx.install_path) } } }
end
