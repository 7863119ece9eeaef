---@meta strings
-- Written by vfox-sdk, whose `update` keeps it current.

--- Only on mise.
---@type vfox.module.vfox.strings
local module = ...

return module
