---@meta cmd
-- Written by vfox-sdk, whose `update` keeps it current.

--- Only on mise.
---@class vfox.CommandOptions
---@field cwd? string
---@field env? table<string, string> # Adds to the hook's environment.
---@field timeout? number # In seconds.

--- Only on mise.
---@class vfox.module.cmd
---@field exec fun(line: string, options?: vfox.CommandOptions): string # Gives stdout, and raises unless the status is 0. Passing nil for the options crashes mise.
---@field stream fun(line: string, options?: vfox.CommandOptions): integer # Shows the output.
local module = {}

return module
