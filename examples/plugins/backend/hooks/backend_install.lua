local archiver = require("archiver")
local file = require("file")
local http = require("http")
local registry = require("registry")

function PLUGIN:BackendInstall(ctx)
    local name = string.format("%s-%s-%s.tar.gz", ctx.version, RUNTIME.osType, RUNTIME.archType)
    local url, archive = registry.url(ctx, name), file.join_path(ctx.download_path, name)
    local saved, err = http.try_download_file({ url = url }, archive)
    if not saved then
        error("cannot download " .. ctx.tool .. " " .. ctx.version .. ": " .. err)
    end
    archiver.decompress(archive, ctx.install_path, { strip_components = 1 })
    return {}
end
