-- `vfox-sdk update` maintains this file, and keeps your edits.
local checksums = require("checksums")
local net = require("net")
local patterns = require("patterns")
local releases = require("releases")
local upstream = require("upstream")

local download = {}

--- This platform's file for what a user typed: { version, name, url }, with `algorithm` and `checksum` if published.
function download.choose(typed)
    -- An unsupported platform needs no request to be told so.
    patterns.platform()
    local wanted = releases.version_of(typed) or typed:gsub("^[vV]", "")
    local release = releases.resolve(upstream.releases(wanted), wanted)
    local algorithm, checksum = checksums.find(release)
    download.last = {
        version = release.version,
        name = release.asset,
        url = net.mirrored(releases.file(release, release.asset).url),
        algorithm = algorithm,
        checksum = checksum,
    }
    return download.last
end

return download
