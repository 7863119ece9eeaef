---@meta http

---@class vfox.HttpRequest
---@field url string
---@field headers? table<string, string>

---@class vfox.HttpResponse
---@field status_code integer
---@field headers table<string, string> Names are like Content-Type on vfox, and in lower case on mise.
---@field content_length integer -1 when unknown.
---@field body string Not there for head.

---@class vfox.http
---@field get fun(request: vfox.HttpRequest): vfox.HttpResponse?, string?
---@field head fun(request: vfox.HttpRequest): vfox.HttpResponse?, string?
---@field download_file fun(request: vfox.HttpRequest, path: string): string? Returns the error. Only status 404 is one.
---@field try_get? fun(request: vfox.HttpRequest): vfox.HttpResponse?, string? Only on mise.
---@field try_head? fun(request: vfox.HttpRequest): vfox.HttpResponse?, string? Only on mise.
---@field try_download_file? fun(request: vfox.HttpRequest, path: string): boolean?, string? Only on mise.
local http = {}

return http
