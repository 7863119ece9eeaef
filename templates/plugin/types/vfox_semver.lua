---@meta vfox.semver
-- Written by vfox-sdk, whose `update` keeps it current.

--- Only on mise.
---@type vfox.module.semver
local module = ...

return module
