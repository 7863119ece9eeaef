---@param ctx vfox.ParseLegacyFileContext
---@return vfox.VersionChoice
function PLUGIN:ParseLegacyFile(ctx)
    local file = assert(io.open(ctx.filepath, "rb"))
    -- Without its zero bytes and its byte-order mark, UTF-16 reads as ASCII.
    local content = file:read("*a"):gsub("%z", ""):gsub("^[\128-\255]+", ""):gsub("#[^\r\n]*", "")
    file:close()
    -- Text that is no version, such as >=1.2, stays whole, so that the host refuses it.
    local word = content:match("[^%s\"']+") or ""
    -- latest:^1.5 is the newest 1.5, which is what that prefix means.
    local version = word:gsub("\\%.", "."):match("^latest:%^?(%d[%d.]-)%.?$") or word
    return { version = version:match("^[vV](%d.*)") or version }
end
