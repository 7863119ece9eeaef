---@meta fs
-- Written by vfox-sdk, whose `update` keeps it current.

--- Only on vfox.
---@class vfox.module.fs
---@field copy fun(source: string, target: string): true # A file or a folder. Raises.
---@field move fun(source: string, target: string): true # Moves into a folder that exists. Raises.
---@field remove fun(path: string): true # With all that it holds. Raises.
---@field symlink fun(target: string, link: string): true # The target is made absolute. Raises.
local module = {}

return module
