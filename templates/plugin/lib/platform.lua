local config = require("config")

local platform = {}

function platform.name()
    return RUNTIME.osType .. "/" .. RUNTIME.archType
end

--- The name of the download of a version for this platform.
function platform.asset(version)
    local words = config.platforms[platform.name()]
    if not words then
        error(PLUGIN.name .. " is not available for " .. platform.name(), 0)
    end
    return (
        config.asset_pattern:gsub("{(%a+)}", function(placeholder)
            return words[placeholder] or version
        end)
    )
end

function platform.is_windows()
    return RUNTIME.osType == "windows"
end

function platform.executable()
    return platform.is_windows() and config.executable .. ".exe" or config.executable
end

return platform
