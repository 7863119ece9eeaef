---@meta html

---@class vfox.Selection
---@field find fun(self: vfox.Selection, selector: string): vfox.Selection
---@field first fun(self: vfox.Selection): vfox.Selection
---@field last fun(self: vfox.Selection): vfox.Selection Not on mise.
---@field eq fun(self: vfox.Selection, index: integer): vfox.Selection Counts from 0.
---@field each fun(self: vfox.Selection, visit: fun(index: integer, selection: vfox.Selection))
---@field text fun(self: vfox.Selection): string
---@field html fun(self: vfox.Selection): string Not on mise.
---@field attr fun(self: vfox.Selection, name: string): string?

---@class vfox.Document
---@field find fun(self: vfox.Document, selector: string): vfox.Selection

---@class vfox.html
---@field parse fun(text: string): vfox.Document
local html = {}

return html
