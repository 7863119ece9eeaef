---@meta vfox
-- Written by vfox-sdk, whose `update` keeps it current.

--- Only on mise.
---@class vfox.module.vfox
---@field log vfox.module.log
local module = {}

return module
