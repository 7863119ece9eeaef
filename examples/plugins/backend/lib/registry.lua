-- The registry has TOOL/versions.json for each tool, and an archive for each version and platform beside it.
local http = require("http")
local json = require("json")

local registry = {}

--- The URL of a file of a tool. A user may name another registry: "toolbox:hello" = { registry = "..." }
function registry.url(ctx, file)
    local base = ctx.options.registry or "https://example.com/toolbox"
    return base:gsub("/+$", "") .. "/" .. ctx.tool .. "/" .. file
end

--- The tool's versions. Every failure raises an error that names its cause.
function registry.versions(ctx)
    local url = registry.url(ctx, "versions.json")
    -- A request can't be made under pcall, so try_get is how to see its failure.
    local response, err = http.try_get({ url = url })
    if not response then
        error("cannot fetch " .. url .. ": " .. err)
    elseif response.status_code == 404 then
        error("the registry has no tool named " .. ctx.tool)
    elseif response.status_code ~= 200 then
        error("cannot fetch " .. url .. ": HTTP " .. response.status_code)
    end
    local ok, versions = pcall(json.decode, response.body)
    if not ok or type(versions) ~= "table" or #versions == 0 then
        error(url .. " is not a JSON list of versions")
    end
    return versions
end

return registry
