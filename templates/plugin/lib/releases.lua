-- The releases that this platform can install. `upstream.lua` gives each as { version, prerelease, files },
-- where `files` maps a name to { url, sha256 }, or is a function that fetches that table.
local config = require("config")
local net = require("net")
local platform = require("platform")
local upstream = require("upstream")
local versions = require("versions")

local releases = {}

function releases.list()
    local wanted = platform.asset("VERSION")
    local found, seen = {}, {}
    for _, release in ipairs(upstream.releases()) do
        local has_download = type(release.files) == "function" or release.files[platform.asset(release.version)]
        if has_download and not seen[release.version] then
            seen[release.version] = true
            release.prerelease = release.prerelease == true or versions.is_prerelease(release.version)
            table.insert(found, release)
        end
    end
    if #found == 0 then
        net.fail(config.url, "no release has a file named " .. wanted)
    end
    versions.sort(found)
    return found
end

--- The download's own checksum file, or else one that lists all the files of its version.
local function checksum_file(files, asset, version)
    local names = {}
    for name in pairs(files) do
        local stem = name:lower():gsub("%.txt$", "")
        local is_list = stem:find("checksums$") or stem:find("sha256sums$")
        if is_list and (name:find(version, 1, true) or not name:find("%d%.%d")) then
            table.insert(names, name)
        end
    end
    table.sort(names)
    return files[asset .. ".sha256"] or files[names[1]]
end

local function checksum(files, asset, version)
    local file = checksum_file(files, asset, version)
    if not file then
        return nil
    end
    for digest, name in net.text(net.request(file.url)):gmatch("(%x+)[ *]*([^\r\n]*)") do
        if #digest == 64 and (name == "" or net.file_name(name) == asset) then
            return digest
        end
    end
    net.fail(file.url, "it has no SHA-256 for " .. asset)
end

--- What PreInstall returns for a release.
function releases.package(release)
    local files, asset = release.files, platform.asset(release.version)
    if type(files) == "function" then
        files = files()
    end
    if not files[asset] then
        error(PLUGIN.name .. " " .. release.version .. " has no file named " .. asset, 0)
    end
    local sha256 = files[asset].sha256 or checksum(files, asset, release.version)
    if sha256 and not (#sha256 == 64 and sha256:find("^%x+$")) then
        net.fail(config.url, "the SHA-256 of " .. asset .. " is malformed")
    end
    return { version = release.version, url = net.mirrored(files[asset].url), sha256 = sha256 and sha256:lower() }
end

return releases
