local backend = require("backend")
local releases = require("releases")
local upstream = require("upstream")

function PLUGIN:BackendListVersions(ctx)
    backend.select(ctx.tool)
    local newest_first, versions = releases.installable(upstream.releases()), {}
    -- mise takes the last for the newest.
    for index = #newest_first, 1, -1 do
        table.insert(versions, newest_first[index].version)
    end
    return { versions = versions }
end
