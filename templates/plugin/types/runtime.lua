---@meta

--- Set only after the plugin has loaded, so read it inside a hook.
---@class vfox.Runtime
---@field osType string linux, darwin or windows.
---@field archType string amd64, arm64, 386 or arm.
---@field version string The host's version.
---@field pluginDirPath string
RUNTIME = {}

OS_TYPE = ""
ARCH_TYPE = ""

--- Not on mise.
---@type { userAgent: string }
VFOX_NAVIGATOR = { userAgent = "" }

--- Not on mise.
---@param value table
function printTable(value) end
