---@meta vfox.cmd
-- Written by vfox-sdk, whose `update` keeps it current.

--- Only on mise.
---@type vfox.module.cmd
local module = ...

return module
