-- A release is { version, prerelease, files, asset }. `files` has each file by its name, and is nil while the upstream
-- has not been asked for them. `asset` is the name of this platform's download, if there is one.
local patterns = require("patterns")
local platform = require("platform")
local versions = require("versions")

local releases = {}

local function find_asset(version, files)
    for _, pattern in ipairs(platform.assets()) do
        local name = patterns.matches(files, patterns.fill(pattern, { version = version }, platform.entry()))[1]
        if name then
            return name
        end
    end
end

function releases.new(version, is_prerelease, files)
    return {
        version = version,
        prerelease = is_prerelease or versions.is_prerelease(version),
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
    local wanted = patterns.fill(platform.assets()[1], { version = release.version }, platform.entry())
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
        versions.sort(all)
        fail_without_asset("no release has a file named", all[1])
    end
    versions.sort(found)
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
        local has_prefix = not release.prerelease and versions.continues(release.version, wanted)
        if release.asset and (has_prefix or wanted == "latest") then
            return release
        end
    end
    error(PLUGIN.name .. " has no version " .. wanted .. " for " .. platform.name(), 0)
end

return releases
