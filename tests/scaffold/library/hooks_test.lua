local h, t = dofile((debug.getinfo(1, "S").source:gsub("[^/\\]+$", "made_up.lua")))
local plugin = t.plugin

h.cases(function(case)
    case("Available notes the prereleases", function()
        t.offer({ t.release("2.0-rc1"), t.release("1.0") })
        h.matches(
            plugin:Available({}),
            { { version = "1.0", note = "" }, { version = "2.0-rc1", note = "prerelease" } }
        )
    end)

    case("PreInstall gives the download and its checksum", function()
        local release = t.release("1.0")
        release.files[release.asset].checksum = t.sha256
        t.offer({ release })
        local expected = { version = "1.0", url = "https://a.test/tool-1.0-linux.zip", sha256 = t.sha256 }
        h.matches(plugin:PreInstall({ version = "latest" }), expected)
    end)

    case("PostInstall sets up what PreInstall chose, whatever the version is called", function()
        local calls = {}
        h.replace(require("program"), "set_up", function(root, download)
            table.insert(calls, { root, download.name })
        end)
        t.offer({ t.release("1.0") })
        plugin:PreInstall({ version = "1.0" })
        plugin:PostInstall({ sdkInfo = { alias = { path = "/sdk", version = "work" } } })
        h.equal(calls, { { "/sdk", "tool-1.0-linux.zip" } })
    end)

    case("EnvKeys puts the program's folder on the PATH", function()
        h.files({ ["/sdk/tool"] = "program" })
        h.equal(plugin:EnvKeys({ path = "/sdk" })[1], { key = "PATH", value = "/sdk" })
    end)

    for name, content in pairs({
        ["nothing else"] = "1.2.3",
        ["CRLF, blank lines, spaces and a v"] = "\r\n  v1.2.3 \r\n\r\n",
        ["a byte-order mark"] = "\239\187\1911.2.3\n",
        ["UTF-16"] = "\255\254" .. ("V1.2.3\r\n"):gsub(".", "%0\0"),
        ["a comment"] = "# pinned\n1.2.3\n",
    }) do
        case("ParseLegacyFile reads a file with " .. name, function()
            h.files({ ["/project/version"] = content })
            h.equal(plugin:ParseLegacyFile({ filepath = "/project/version" }).version, "1.2.3")
        end)
    end

    for content, version in pairs({
        ["latest:^1.5"] = "1.5",
        ["latest:^1\\.5\\."] = "1.5",
        ["latest:1.5"] = "1.5",
        ["latest"] = "latest",
        ['"1.5.0"'] = "1.5.0",
        ["latest:^1.[45]"] = "latest:^1.[45]",
        [">=1.5"] = ">=1.5",
        ["lts/iron"] = "lts/iron",
    }) do
        case("ParseLegacyFile reads " .. content .. " as " .. version, function()
            h.files({ ["/project/version"] = content .. "\n" })
            h.equal(plugin:ParseLegacyFile({ filepath = "/project/version" }).version, version)
        end)
    end

    case("an empty version file names no version", function()
        h.files({ ["/project/version"] = "\n" })
        h.equal(plugin:ParseLegacyFile({ filepath = "/project/version" }).version, "")
    end)
end)
