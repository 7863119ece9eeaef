---@meta file
-- Written by vfox-sdk, whose `update` keeps it current.

--- Only on mise.
---@class vfox.FileStatus
---@field size integer
---@field is_file boolean
---@field is_dir boolean
---@field is_symlink boolean
---@field modified integer
---@field accessed integer
---@field created? integer
---@field mode? string # Such as `644`.

--- Only on mise.
---@class vfox.module.file
---@field read fun(path: string): string # The file must be UTF-8.
---@field exists fun(path: string): boolean
---@field stat fun(path: string): vfox.FileStatus? # Of a link itself.
---@field list fun(folder: string): string[] # Whole paths, sorted.
---@field glob fun(pattern: string): string[] # `*`, `?`, `[a-z]` and `**`.
---@field join_path fun(...: string): string
---@field move fun(source: string, target: string) # Renames, and makes the target's parents.
---@field symlink fun(target: string, link: string) # The target stays as given.
local module = {}

return module
