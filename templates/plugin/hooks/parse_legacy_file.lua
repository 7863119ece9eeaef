---@param ctx vfox.ParseLegacyFileContext
---@return vfox.VersionChoice
function PLUGIN:ParseLegacyFile(ctx)
    local file = assert(io.open(ctx.filepath, "rb"))
    -- Without its zero bytes, UTF-16 reads as ASCII. The pattern below skips a byte-order mark.
    local content = file:read("*a"):gsub("%z", ""):gsub("#[^\r\n]*", "")
    file:close()
    local version = content:match("[0-9A-Za-z][0-9A-Za-z.+_%-]*") or ""
    return { version = version:match("^[vV](%d.*)") or version }
end
