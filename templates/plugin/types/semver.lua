---@meta semver
-- Written by vfox-sdk, whose `update` keeps it current.

--- Only on mise.
---@class vfox.module.semver
---@field parse fun(version: string): integer[] # Each run of digits.
---@field compare fun(a: string, b: string): integer # -1, 0 or 1. `1.0.0-rc1` is above `1.0.0`.
---@field sort fun(versions: string[]): string[] # A new list, oldest first.
---@field sort_by fun(items: table[], field: string): table[]
local module = {}

return module
