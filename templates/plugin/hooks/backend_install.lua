local backend = require("backend")
local download = require("download")
local file = require("file")
local http = require("http")
local program = require("program")

function PLUGIN:BackendInstall(ctx)
    backend.select(ctx.tool)
    local chosen = download.choose(ctx.version)
    local path = file.join_path(ctx.download_path, chosen.name)
    http.download_file({ url = chosen.url }, path)
    if chosen.algorithm then
        backend.verify(path, chosen.algorithm, chosen.checksum)
    end
    backend.unpack(path, chosen.name, ctx.install_path)
    program.set_up(ctx.install_path, chosen)
    return {}
end
