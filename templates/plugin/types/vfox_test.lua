---@meta vfox.test

---@class vfox.TestOptions
---@field os? string
---@field arch? string
---@field env? table<string, string|false> All that os.getenv sees.
---@field http? fun(request: { method: string, url: string, headers: table<string, string> }): table?, string?

---@class vfox.test
---@field load fun(options?: vfox.TestOptions): vfox.LoadedPlugin Once in each test file.
---@field host? "mise" Nil on vfox.
local test = {}

return test
