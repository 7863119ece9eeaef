-- The checksum of a download: from the upstream's list of releases, or else from a checksum file of its release.
local config = require("config")
local net = require("net")
local patterns = require("patterns")
local platform = require("platform")
local releases = require("releases")

local checksums = {}

local ALGORITHMS = { [32] = "md5", [40] = "sha1", [64] = "sha256", [128] = "sha512" }
-- The words that mark a checksum file, with the best first.
local MARKS = { "sha[2_%-]*256", "checksum", "shasum", "sha[2_%-]*512", "sha1", "md5" }
-- stylua: ignore
local SYSTEMS = {
    linux = "linux", darwin = "darwin", macos = "darwin", mac = "darwin", osx = "darwin",
    windows = "windows", win = "windows", freebsd = "freebsd",
}

local function algorithm_of(text)
    return text:find("^%x+$") and ALGORITHMS[#text]
end

--- The checksum on a line, and the name beside it: in BSD's form, or with the name before or after it.
local function read_line(line)
    local label, name, digest = line:match("^([%w%-]+) ?%((.+)%) ?= ?(%x+)$")
    if label then
        -- Other algorithms have checksums of the same lengths.
        return label:lower():gsub("^sha2%-", "sha"):gsub("%-", "") == algorithm_of(digest) and digest, name
    end
    -- sha256sum starts a line with a backslash if the name has one.
    local first, rest = line:gsub("^[Ss][Hh][Aa]%d+[%s:]+", ""):match("^\\?([^%s:=]*)[%s*:=]*(.*)")
    if algorithm_of(first) then
        return first, rest
    end
    return algorithm_of(rest) and rest, first
end

--- The longest checksum that a text gives for `asset`. A lone one needs no name, and in its own file may have any.
local function read_file(text, asset, is_own)
    local found, count, lone = nil, 0, nil
    -- Without its zero bytes and its byte-order mark, UTF-16 reads as ASCII.
    for line in text:gsub("%z", ""):gsub("^[\128-\255]+", ""):gmatch("%S[^\r\n]*") do
        local digest, name = read_line(line:match("^.*%S"))
        if digest then
            count, lone = count + 1, (is_own or name == "" or name == "-") and digest
            if name:gsub(".*[/\\]", "") == asset and #digest > #(found or "") then
                found = digest
            end
        end
    end
    return found or (count == 1 and lone)
end

--- Whether a name has no word for another system, and no other version.
local function may_cover(name, version)
    for word in name:lower():gmatch("%a+") do
        if (SYSTEMS[word] or RUNTIME.osType) ~= RUNTIME.osType then
            return false
        end
    end
    return name:find(version, 1, true) or not name:find("%d%.%d")
end

--- The checksum files that go by a usual name: the download's own, and then the lists.
local function usual_files(release)
    local names, downloads, own, lists = patterns.matches(release.files, "*"), {}, {}, {}
    for _, name in ipairs(names) do
        downloads[name], downloads[patterns.stem(name)] = true, true
    end
    for _, mark in ipairs(MARKS) do
        for _, name in ipairs(names) do
            local before, ending = name:lower():match("^(.*)" .. mark), name:lower():match("%.(%a%w*)$") or "txt"
            -- Any other ending is that of a signature, or of a download.
            if before and (ending == "txt" or ending:find("sum") or ending:find(mark)) then
                local subject = name:sub(1, math.max(#before - 1, 0))
                if subject == release.asset or subject == patterns.stem(release.asset) then
                    table.insert(own, name)
                elseif not downloads[subject] and may_cover(name, release.version) then
                    table.insert(lists, name)
                end
            end
        end
    end
    return #own > 0 and own or lists
end

--- The files that may hold the checksum: those that the config names, or if the release has none, the usual ones.
local function checksum_files(release)
    local entry, names = platform.entry(), {}
    local values = { version = release.version, asset = release.asset, stem = patterns.stem(release.asset) }
    for _, pattern in ipairs(entry.checksums or config.checksums or {}) do
        for _, name in ipairs(patterns.matches(release.files, patterns.fill(pattern, values, entry))) do
            table.insert(names, name)
        end
    end
    return #names > 0 and names or usual_files(release)
end

local function fetch(release)
    local names, stem = checksum_files(release), patterns.stem(release.asset)
    for _, name in ipairs(names) do
        local is_own = name:sub(1, #stem + 1) == stem .. "."
        local digest = read_file(net.text(net.request(releases.file(release, name).url)), release.asset, is_own)
        if digest then
            return digest
        end
    end
    if #names > 0 and not platform.entry().allow_unlisted then
        net.fail(releases.file(release, names[1]).url, "it has no checksum for " .. release.asset)
    end
end

--- The algorithm and the checksum of a release's download, or nothing if none is published.
function checksums.find(release)
    local file = releases.file(release, release.asset)
    local digest = file.checksum or fetch(release)
    if digest then
        return algorithm_of(digest) or net.fail(file.url, "its checksum is malformed"), digest:lower()
    end
end

return checksums
