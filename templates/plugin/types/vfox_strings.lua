---@meta vfox.strings

---@class vfox.strings
---@field split fun(text: string, separator?: string): string[]
---@field fields fun(text: string): string[] Not on mise.
---@field join fun(values: any[], separator: string): string
---@field trim fun(text: string, cutset: string): string On mise it strips a suffix.
---@field trim_space fun(text: string): string
---@field trim_prefix fun(text: string, prefix: string): string Not on mise.
---@field trim_suffix fun(text: string, suffix: string): string Not on mise.
---@field has_prefix fun(text: string, prefix: string): boolean
---@field has_suffix fun(text: string, suffix: string): boolean
---@field contains fun(text: string, part: string): boolean
local strings = {}

return strings
