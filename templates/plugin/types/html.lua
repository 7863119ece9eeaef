---@meta html
-- Written by vfox-sdk, whose `update` keeps it current.

---@class vfox.Selection
---@field find fun(self: vfox.Selection, selector: string): vfox.Selection # On vfox: Searches every match. On mise: Searches the first match. Raises on none.
---@field first fun(self: vfox.Selection): vfox.Selection
---@field last fun(self: vfox.Selection): vfox.Selection # Only on vfox.
---@field eq fun(self: vfox.Selection, index: integer): vfox.Selection # Counts from 0.
---@field each fun(self: vfox.Selection, visit: fun(index: integer, selection: vfox.Selection)) # On vfox: Counts from 1. On mise: Counts from 0.
---@field text fun(self: vfox.Selection): string # On vfox: The text of every match. On mise: The first match's inner markup.
---@field html fun(self: vfox.Selection): string # Only on vfox. The first match's inner markup.
---@field attr fun(self: vfox.Selection, name: string): string?

---@class vfox.module.html
---@field parse fun(text: string): vfox.Selection # On vfox: Parses as a browser does. Call `find` on it. On mise: Finds only elements that are closed.
local module = {}

return module
