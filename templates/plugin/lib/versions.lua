local config = require("config")
local patterns = require("patterns")

local versions = {}

-- Any other word in a version, such as "rc" or "nightly", makes it a prerelease.
local STABLE_WORDS = " stable final release ga lts post patch p r sp u "

--- The version in a name such as "v1.2", "r27", "tool-1.2", "tool@1.2" or "go1.2". "nightly" has none.
function versions.find_in(name)
    return name:match("^[vV]?(%d[%w.+_%-]*)$")
        or name:match("^[%a@].-[_/@%-][vV]?(%d+%.[%w.+_%-]*)$")
        or name:match("^%a+(%d+%.[%w.+_%-]*)$")
        or name:match("^%a(%d+%l?)$")
end

local function match_any(tag, tags)
    for _, pattern in ipairs(tags) do
        if pattern == "*" then
            return versions.find_in(tag)
        end
        local version = tag:match(patterns.compile(pattern))
        if version then
            return version
        end
    end
end

--- The version of a tag, or nil if the tag is not this tool's. The second result says if it is a prerelease's tag.
function versions.of_tag(tag)
    local version = match_any(tag, config.prerelease_tags or {})
    return version or match_any(tag, config.tags or { "*" }), version ~= nil
end

function versions.is_prerelease(version)
    local stable_words = STABLE_WORDS .. table.concat(config.stable_words or {}, " ") .. " "
    -- Neither the text after a + nor a last letter, as in 1.1.1w and 1.0.2zb, says anything about it.
    for word in version:lower():gsub("%+.*", ""):gsub("%dz?%a$", ""):gmatch("%a+") do
        if not stable_words:find(" " .. word .. " ") then
            return true
        end
    end
    return false
end

--- Pads each number, so that text order is number order.
function versions.sort_key(version)
    return (version:gsub("%d+", function(digits)
        return ("0"):rep(20 - #digits) .. digits
    end))
end

--- Sorts releases: the stable ones, newest first, and then the prereleases.
function versions.sort(releases)
    local keys = {}
    for _, release in ipairs(releases) do
        keys[release] = versions.sort_key(release.version)
    end
    table.sort(releases, function(a, b)
        if a.prerelease ~= b.prerelease then
            return b.prerelease
        end
        return keys[a] > keys[b]
    end)
end

--- Whether a version continues a prefix of whole components: "1.2.3" continues "1.2", and "1.20" does not.
function versions.continues(version, prefix)
    return version:sub(1, #prefix) == prefix and version:find("^[.+%-]", #prefix + 1) ~= nil
end

return versions
