---@meta fs

--- Not on mise. Each function raises its error.
---@class vfox.fs
---@field copy fun(source: string, target: string): true
---@field move fun(source: string, target: string): true
---@field remove fun(path: string): true
---@field symlink fun(target: string, link: string): true
local fs = {}

return fs
