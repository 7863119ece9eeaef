local releases = require("releases")

function PLUGIN:PreInstall(ctx)
    local version = ctx.version
    if version == "latest" then
        version = releases.list()[1] or error("no version has been published")
    end
    local file = string.format("sample-%s-%s-%s.zip", version, RUNTIME.osType, RUNTIME.archType)
    return { version = version, url = releases.base_url() .. "/" .. file }
end
