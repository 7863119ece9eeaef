-- The `archiver` module.
local rt, python = ...
local values = rt.use("hosts/mise/values")

--- Whether the options ask to strip the top folders.
local function strips(options)
    if options == nil then
        return false
    end
    local given = values.table(options, "argument #3 to decompress").strip_components
    if given == nil then
        return false
    end
    -- mise takes a number's text too, and drops a fraction.
    local count = tonumber(given)
    if not (count and count > -1 and count < 2) then
        values.fail("archiver.decompress only supports strip_components values of 0 or 1", "crash")
    end
    return count >= 1
end

local function decompress(...)
    if select("#", ...) < 2 then
        values.fail("archiver.decompress requires an archive and destination", "crash")
    end
    local archive, folder, options = ...
    python(
        "decompress",
        values.any_text(archive, "argument #1 to decompress"),
        values.any_text(folder, "argument #2 to decompress"),
        strips(options)
    )
end

return {
    open = function()
        return { decompress = decompress }
    end,
}
