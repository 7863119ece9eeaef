function PLUGIN:ParseLegacyFile(ctx)
    local file = assert(io.open(ctx.filepath, "rb"))
    local content = file:read("*a")
    file:close()
    -- Skips what editors add: a byte-order mark, the zero bytes of UTF-16, blank lines and a "v".
    local version = content:gsub("%z", ""):match("[%w][%w%.%-+]*")
    return { version = version and (version:gsub("^[vV](%d)", "%1")) }
end
