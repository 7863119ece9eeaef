local registry = require("registry")
local semver = require("semver")

function PLUGIN:BackendListVersions(ctx)
    -- mise never sorts: the last one is the newest.
    return { versions = semver.sort(registry.versions(ctx)) }
end
