-- `vfox-sdk update` maintains this file, and keeps your edits.
local dotenv = {}

local function unquote(value)
    local _, quoted = value:match("^([\"'])(.-)%1")
    return quoted or value:gsub("%s+#.*", "")
end

--- The { key, value } of each KEY=VALUE line. An error names the line's number and not its text, which may be secret.
function dotenv.parse(text, path)
    if text:find("%z") then
        error(path .. " is not UTF-8 text", 0)
    end
    local variables, number = {}, 0
    for raw_line in (text:gsub("^\239\187\191", "") .. "\n"):gmatch("(.-)\n") do
        number = number + 1
        local line = raw_line:match("^%s*(.-)%s*$"):gsub("^export%s+", "")
        local key, value = line:match("^([%a_][%w_]*)%s*=%s*(.*)")
        if key then
            table.insert(variables, { key = key, value = (unquote(value)) })
        elseif line:find("^[^#]") then
            error(path .. ":" .. number .. ": expected KEY=VALUE", 0)
        end
    end
    return variables
end

return dotenv
