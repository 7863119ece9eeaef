---@meta env
-- Written by vfox-sdk, whose `update` keeps it current.

--- Only on mise.
---@class vfox.module.env
---@field setenv fun(name: string, value: string) # Only `io.popen` sees it.
local module = {}

return module
