local versions = {}

--- The version in a tag or a folder's name, such as "v1.2.3" or "tool-1.2.3". Names like "nightly" have none.
function versions.parse(name)
    return name:match("^[vV]?(%d[%w.+%-]*)$") or name:match("^%a.-[_/%-][vV]?(%d+%.[%w.+%-]*)$")
end

function versions.is_prerelease(version)
    return version:find("^[^+]*%a") ~= nil
end

--- Pads each number, so that text order is number order.
local function sort_key(version)
    return (version:gsub("%d+", function(digits)
        return ("0"):rep(20 - #digits) .. digits
    end))
end

--- Sorts releases: the stable ones, newest first, and then the prereleases.
function versions.sort(releases)
    local keys = {}
    for _, release in ipairs(releases) do
        keys[release] = sort_key(release.version)
    end
    table.sort(releases, function(a, b)
        if a.prerelease ~= b.prerelease then
            return b.prerelease
        end
        return keys[a] > keys[b]
    end)
end

--- The release that a user means: an exact version, "latest", or a prefix of whole components such as "1.2".
function versions.resolve(releases, wanted)
    wanted = wanted:gsub("^[vV]", "")
    for _, release in ipairs(releases) do
        if release.version == wanted then
            return release
        end
    end
    for _, release in ipairs(releases) do
        local has_prefix = release.version:sub(1, #wanted + 1) == wanted .. "."
        if not release.prerelease and (wanted == "latest" or has_prefix) then
            return release
        end
    end
end

return versions
