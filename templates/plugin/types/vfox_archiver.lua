---@meta vfox.archiver
-- Written by vfox-sdk, whose `update` keeps it current.

--- Only on vfox.
---@class vfox.module.vfox.archiver
---@field decompress fun(archive: string, folder: string): string? # Returns the error. Strips the first folder.
local module = {}

return module
