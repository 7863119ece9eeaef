-- `vfox-sdk update` maintains this file, and keeps your edits.
-- A release is { version, prerelease, files, asset }. `files` has each file by its name, and is nil while the upstream
-- has not been asked for them. `asset` is the name of this platform's download, if there is one.
local config = require("config")
local patterns = require("patterns")

local releases = {}

-- Any other word in a version, such as "rc" or "nightly", makes it a prerelease.
local STABLE_WORDS = " stable final release ga lts post patch p r sp u "

--- The version in a name such as "v1.2", "r27", "tool-1.2", "tool@1.2" or "go1.2". "nightly" has none.
local function version_in(name)
    return name:match("^[vV]?(%d[%w.+_%-]*)$")
        or name:match("^[%a@].-[_/@%-][vV]?(%d+%.[%w.+_%-]*)$")
        or name:match("^%a+(%d+%.[%w.+_%-]*)$")
        or name:match("^%a(%d+%l?)$")
end

local function match_any(tag, tags)
    for _, pattern in ipairs(tags) do
        if pattern == "*" then
            return version_in(tag)
        end
        local version = tag:match(patterns.compile(pattern))
        if version then
            return version
        end
    end
end

--- The version of a tag, or nil if the tag is not this tool's. The second result says if it is a prerelease's tag.
function releases.version_of(tag)
    local version = match_any(tag, config.prerelease_tags or {})
    return version or match_any(tag, config.tags or { "*" }), version ~= nil
end

function releases.is_prerelease(version)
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
function releases.sort_key(version)
    return (version:gsub("%d+", function(digits)
        return ("0"):rep(20 - #digits) .. digits
    end))
end

--- Sorts releases: the stable ones, newest first, and then the prereleases.
function releases.sort(list)
    local keys = {}
    for _, release in ipairs(list) do
        keys[release] = releases.sort_key(release.version)
    end
    table.sort(list, function(a, b)
        if a.prerelease ~= b.prerelease then
            return b.prerelease
        end
        return keys[a] > keys[b]
    end)
end

--- Whether a version continues a prefix of whole components: "1.2.3" continues "1.2", and "1.20" does not.
function releases.continues(version, prefix)
    return version:sub(1, #prefix) == prefix and version:find("^[.+%-]", #prefix + 1) ~= nil
end

local function find_asset(version, files)
    for _, pattern in ipairs(patterns.assets()) do
        local name = patterns.matches(files, patterns.fill(pattern, { version = version }, patterns.platform()))[1]
        if name then
            return name
        end
    end
end

function releases.new(version, is_prerelease, files)
    return {
        version = version,
        prerelease = is_prerelease or releases.is_prerelease(version),
        files = files,
        asset = files and find_asset(version, files),
    }
end

--- A file of a release, as { url, checksum }. A release whose `files` have another form has a `read_file` for them.
function releases.file(release, name)
    local file = release.files[name]
    return release.read_file and release.read_file(file) or file
end

--- Up to three of a release's files: those whose names share the most words with `wanted`.
local function nearest_names(release, wanted)
    local names, scores = {}, {}
    for name in pairs(release.files) do
        table.insert(names, name)
        scores[name] = 0
        for word in wanted:lower():gmatch("%w+") do
            if name:lower():find(word) then
                scores[name] = scores[name] + 1
            end
        end
    end
    table.sort(names, function(a, b)
        if scores[a] ~= scores[b] then
            return scores[a] > scores[b]
        end
        return a < b
    end)
    return table.concat(names, ", ", 1, math.min(3, #names))
end

local function fail_without_asset(problem, release)
    local wanted = patterns.fill(patterns.assets()[1], { version = release.version }, patterns.platform())
    local nearest = nearest_names(release, wanted)
    error(problem .. " " .. wanted .. (nearest == "" and "" or "; the nearest names are " .. nearest), 0)
end

--- Those that this platform can install, each version once, in order. It raises an error if there is none.
function releases.installable(all)
    local found, seen = {}, {}
    for _, release in ipairs(all) do
        if (release.asset or not release.files) and not seen[release.version] then
            seen[release.version] = true
            table.insert(found, release)
        end
    end
    if #all == 0 then
        error("the upstream lists no release of " .. PLUGIN.name, 0)
    elseif #found == 0 then
        releases.sort(all)
        fail_without_asset("no release has a file named", all[1])
    end
    releases.sort(found)
    return found
end

--- The release of exactly this version. Of several, one that this platform can install.
function releases.exact(all, version)
    local found
    for _, release in ipairs(all) do
        if release.version == version and not (found and found.asset) then
            found = release
        end
    end
    return found
end

--- The release that a user means: an exact version, "latest", or a prefix such as "1.2".
---@return table
function releases.resolve(all, wanted)
    local exact = releases.exact(all, wanted)
    if exact and not exact.asset then
        fail_without_asset(PLUGIN.name .. " " .. wanted .. " has no file named", exact)
    elseif exact then
        return exact
    end
    for _, release in ipairs(releases.installable(all)) do
        local has_prefix = not release.prerelease and releases.continues(release.version, wanted)
        if release.asset and (has_prefix or wanted == "latest") then
            return release
        end
    end
    error(PLUGIN.name .. " has no version " .. wanted .. " for " .. patterns.platform_name(), 0)
end

return releases
