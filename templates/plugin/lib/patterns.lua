-- `vfox-sdk update` maintains this file, and keeps your edits.
-- The patterns of lib/config.lua. In them, {name} stands for a value and * for any text.
-- luacheck: read globals RUNTIME
local config = require("config")

local patterns = {}

--- Values that every pattern may use, such as a backend's {tool}.
patterns.values = {}

function patterns.platform_name()
    return RUNTIME.osType .. "/" .. RUNTIME.archType
end

--- This platform's entry in the config. It raises an error if there is none.
function patterns.platform()
    local name = patterns.platform_name()
    return config.platforms[name] or error(PLUGIN.name .. " is not available for " .. name, 0)
end

--- The patterns for the name of this platform's download. The first that a release has is used.
function patterns.assets()
    local entry = patterns.platform()
    return #entry > 0 and entry or { config.asset_pattern }
end

--- Puts in the value of each {name}: from `values`, or else from `more_values`.
function patterns.fill(pattern, values, more_values)
    local filled = pattern:gsub("{([%w_]+)}", function(name)
        return values[name] or (more_values and more_values[name]) or patterns.values[name]
    end)
    return filled
end

--- A Lua pattern for the whole of a name. A {version} that is left in it becomes a capture.
function patterns.compile(pattern)
    local escaped = pattern:gsub("[%^$()%%.%[%]+%-?]", "%%%0"):gsub("%*", ".*")
    return "^" .. escaped:gsub("{version}", "(%%d[%%w.+_%%-]*)") .. "$"
end

--- The names in `files` that match a pattern whose values are filled in, in alphabetical order.
function patterns.matches(files, pattern)
    if not pattern:find("%*") then
        return files[pattern] and { pattern } or {}
    end
    local names, compiled = {}, patterns.compile(pattern)
    for name in pairs(files) do
        if name:find(compiled) then
            table.insert(names, name)
        end
    end
    table.sort(names)
    return names
end

--- The value of {stem}: the name of a download without its ending.
function patterns.stem(name)
    local stem, ending = name:match("^(.+)%.(%w+)$")
    local is_known = ending and (" zip 7z tar tgz txz tbz tbz2 tzst gz xz bz2 zst exe "):find(" " .. ending .. " ")
    return is_known and patterns.stem(stem) or name
end

return patterns
