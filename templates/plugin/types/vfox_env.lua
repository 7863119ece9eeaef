---@meta vfox.env
-- Written by vfox-sdk, whose `update` keeps it current.

--- Only on mise.
---@type vfox.module.env
local module = ...

return module
