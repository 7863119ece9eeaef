local config = require("config")

local platform = {}

function platform.name()
    return RUNTIME.osType .. "/" .. RUNTIME.archType
end

function platform.is_windows()
    return RUNTIME.osType == "windows"
end

--- This platform's entry in the config. It raises an error if there is none.
function platform.entry()
    return config.platforms[platform.name()] or error(PLUGIN.name .. " is not available for " .. platform.name(), 0)
end

--- The patterns for the name of this platform's download. The first that a release has is used.
function platform.assets()
    local entry = platform.entry()
    return #entry > 0 and entry or { config.asset_pattern }
end

return platform
