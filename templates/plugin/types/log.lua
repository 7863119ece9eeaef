---@meta log
-- Written by vfox-sdk, whose `update` keeps it current.

--- Only on mise.
---@class vfox.module.log
---@field trace fun(...)
---@field debug fun(...)
---@field info fun(...) # The least level that is shown by default. `print` is the same.
---@field warn fun(...)
---@field error fun(...)
local module = {}

return module
