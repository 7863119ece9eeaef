-- The tests beside this plugin hold on gopher-lua 1.1.1, and so must hold here.
PLUGIN = { name = "probe", version = "1.2.3" }
function PLUGIN:Available() return { { version = "1.0.0" } } end
function PLUGIN:PreInstall(ctx) return { version = ctx.version } end
function PLUGIN:EnvKeys() return { { key = "PATH", value = "/bin" } } end
