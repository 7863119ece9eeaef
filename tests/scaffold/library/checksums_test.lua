local h, t = dofile((debug.getinfo(1, "S").source:gsub("[^/\\]+$", "made_up.lua")))

local ASSET, OTHER = "tool-1.0-linux.zip", ("0"):rep(64)
local LIST = OTHER .. "  other.zip\n" .. t.sha256 .. "  " .. ASSET .. "\n"

--- Offers a release that has the download, and other files with these contents.
local function publish(contents)
    local names, routes = { ASSET }, {}
    for name, content in pairs(contents) do
        table.insert(names, name)
        routes["https://a.test/" .. name] = content
    end
    t.router.serve(routes)
    local release = t.release("1.0", names)
    t.offer({ release })
    return release
end

local function checksum_among(contents)
    publish(contents)
    return t.choose("1.0").checksum
end

h.cases(function(case)
    case("finds a file by any of the usual names", function()
        for name in
            ("SHASUMS256.txt sha256sum.txt sha256.sum SHA2-256SUMS tool_1.0_checksums.txt MD5SUMS"):gmatch("%S+")
        do
            h.equal(checksum_among({ [name] = LIST }), t.sha256)
        end
        for _, name in ipairs({ ASSET .. ".sha256sum", ASSET .. ".sha512", "tool-1.0-linux.sha1" }) do
            h.equal(checksum_among({ [name] = t.sha256 .. "  dist/renamed.zip", SHA256SUMS = "" }), t.sha256)
        end
    end)

    for form, text in pairs({
        ["BSD's form"] = "MD5 ({name}) = "
            .. ("0"):rep(32)
            .. "\nSHA3-256 ({name}) = "
            .. OTHER
            .. "\nSHA256 ({name}) = {sum}",
        ["OpenSSL's form"] = "SHA2-256(./{name})= {sum}",
        ["a hyphen in the algorithm"] = "SHA-256 ({name}) = {sum}",
        ["a tab and a trailing space"] = "{sum}\t{name} \r\n",
        ["a star and a folder"] = "\\{sum} *dist\\\\{name}",
        ["the algorithm first"] = "sha256:{sum} dist/{name}",
        ["the size before the name"] = "{sum} 1024 {name}\n" .. OTHER .. " 7 other.zip",
        ["a dash for the name"] = "{sum}  -\n",
        ["no name"] = "\239\187\191{sum}\n",
        ["the name first"] = "other.zip: " .. OTHER .. "\n{name}: {sum}",
        ["PowerShell's table"] = "Algorithm Digest Path\nSHA256    {sum}   C:\\dist\\{name}",
    }) do
        case("reads " .. form, function()
            local filled = text:gsub("{name}", ASSET):gsub("{sum}", t.sha256:upper())
            h.equal(checksum_among({ ["checksums.txt"] = filled }), t.sha256)
        end)
    end

    case("reads PowerShell's list", function()
        local text = "Algorithm : SHA256\nHash      : " .. t.sha256 .. "\nPath      : C:\\" .. ASSET
        h.equal(checksum_among({ [ASSET .. ".sha256sum"] = text }), t.sha256)
    end)

    case("reads UTF-16", function()
        h.equal(checksum_among({ ["checksums.txt"] = "\255\254" .. LIST:gsub(".", "%0\0") }), t.sha256)
    end)

    case("tells the algorithm by the length", function()
        for algorithm, length in pairs({ md5 = 32, sha1 = 40, sha256 = 64, sha512 = 128 }) do
            publish({}).files[ASSET].checksum = ("a"):rep(length)
            h.equal(t.choose("1.0").algorithm, algorithm)
        end
    end)

    case("looks through several lists", function()
        h.equal(checksum_among({ ["agent-checksums.txt"] = "", ["linux-checksums.txt"] = LIST }), t.sha256)
    end)

    for _, name in ipairs({ "checksums-macos.txt", "0.9-checksums.txt", "agent_1.0_SHA256SUMS" }) do
        case(name .. " may be another download's list, unless it is no list at all", function()
            h.equal(checksum_among({ [name] = OTHER .. "  other.zip" }), nil)
            publish({ [name] = "<html>Log in</html>" })
            t.refuses("1.0", "it has no checksum for " .. ASSET)
        end)
    end

    for _, name in ipairs({ "tool_v1.0_SHA256SUMS", "checksums-linux.txt", "SHA2-256SUMS" }) do
        case(name .. " must have the download", function()
            publish({ [name] = OTHER .. "  other.zip" })
            t.refuses("1.0", "it has no checksum for " .. ASSET)
        end)
    end

    case("leaves alone signatures, and the files of other downloads", function()
        t.offer({ t.release("1.0", { ASSET, "SHA256SUMS.sig", "b.zip", "b.zip.sha256", "b.md5" }) })
        h.equal(t.choose("1.0").checksum, nil)
    end)

    case("prefers the files that the config names", function()
        t.configure({ checksums = { "missing", "{os}-{version}-{stem}-{asset}" } })
        h.equal(checksum_among({ ["linux-1.0-tool-1.0-linux-" .. ASSET] = LIST, SHA256SUMS = "" }), t.sha256)
    end)

    case("refuses a download that its checksum file lacks", function()
        for _, text in ipairs({ "<!DOCTYPE html>\nabc  " .. ASSET, OTHER .. "  other.zip", OTHER .. "\n" .. t.sha256 }) do
            publish({ ["checksums.txt"] = text })
            t.refuses("1.0", "https://a.test/checksums.txt: it has no checksum for " .. ASSET)
        end
        h.replace(t.config.platforms["linux/amd64"], "allow_unlisted", true)
        h.equal(t.choose("1.0").checksum, nil)
    end)

    case("refuses a malformed checksum", function()
        for _, checksum in ipairs({ "abc", ("z"):rep(64) }) do
            publish({}).files[ASSET].checksum = checksum
            t.refuses("1.0", ASSET .. ": its checksum is malformed")
        end
    end)
end)
