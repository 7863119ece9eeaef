---@meta archiver
-- Written by vfox-sdk, whose `update` keeps it current.

--- Only on mise.
---@class vfox.module.archiver
---@field decompress fun(archive: string, folder: string, options?: { strip_components: integer }) # `.zip`, `.tar.gz`, `.tar.xz` and `.tar.bz2` alone.
local module = {}

return module
