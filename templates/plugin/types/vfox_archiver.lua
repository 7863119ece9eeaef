---@meta vfox.archiver

--- Not on mise.
---@class vfox.archiver
---@field decompress fun(archive: string, folder: string): string? Returns the error.
local archiver = {}

return archiver
