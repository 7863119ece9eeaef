---@meta json

---@class vfox.json
---@field decode fun(text: string): any, string? Returns the error on vfox, and raises it on mise.
---@field encode fun(value: any): string, string?
local json = {}

return json
