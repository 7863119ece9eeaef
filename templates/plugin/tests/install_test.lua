local h, plugin, setup = dofile((debug.getinfo(1, "S").source:gsub("[^/\\]+$", "setup.lua")))

h.cases(function(case)
    case("lists the newest stable version first, and prereleases last", function()
        h.equal(setup.listed(), { "1.10.0", "1.2.10", "1.2.3", "2.0.0-rc.1" })
        local releases = plugin:Available({})
        h.equal({ releases[1].note, releases[4].note }, { "", "prerelease" })
    end)

    for wanted, version in pairs({
        ["latest"] = "1.10.0",
        ["1"] = "1.10.0",
        ["1.2"] = "1.2.10",
        ["v1.2.3"] = "1.2.3",
        ["2.0.0-rc.1"] = "2.0.0-rc.1",
    }) do
        case(wanted .. " resolves to " .. version, function()
            h.equal(plugin:PreInstall({ version = wanted }).version, version)
        end)
    end

    for _, wanted in ipairs({ "1.1", "1.2.1", "2", "9.9.9", "" }) do
        case("'" .. wanted .. "' is no version", function()
            h.fails(setup.name .. " has no version " .. wanted .. " for linux/amd64", function()
                plugin:PreInstall({ version = wanted })
            end)
        end)
    end

    for _, download in ipairs(setup.downloads) do
        case("installs on " .. download.os .. "/" .. download.arch, function()
            h.platform(download.os, download.arch)
            local package = plugin:PreInstall({ version = "1.10.0" })
            h.equal(package.url, setup.folder .. "1.10.0/" .. download.file)
            h.equal(package.sha256, download.sha256)
        end)
    end

    case("names an unsupported platform", function()
        h.platform("plan9", "mips")
        h.fails(setup.name .. " is not available for plan9/mips", setup.listed)
    end)

    case("a mirror serves the list and the download", function()
        local function on_mirror(url)
            return (url:gsub("^https?://[^/]+", "https://mirror.test/tools"))
        end
        local routes = {}
        for url, answer in pairs(setup.routes()) do
            routes[on_mirror(url)] = answer
        end
        setup.router.serve(routes)
        h.env({ [setup.mirror_variable] = "https://mirror.test/tools/", GITHUB_TOKEN = "secret" })
        local package = plugin:PreInstall({ version = "1.10.0" })
        h.equal(package.url, on_mirror(setup.folder .. "1.10.0/" .. setup.downloads[1].file))
        h.equal(setup.router.requests[1].headers.Authorization, nil)
        h.equal(require("net").mirrored("https://cdn.test/file"), "https://cdn.test/file")
    end)

    case("reads versions from tags and folders", function()
        local versions = require("versions")
        h.equal({ versions.parse("tool-v1.2"), versions.parse("V3"), versions.parse("nightly") }, { "1.2", "3" })
        h.equal({ versions.is_prerelease("1.2rc1"), versions.is_prerelease("1.2+build") }, { true, false })
    end)

    case("resolves links", function()
        local net, page = require("net"), "https://a.test/dl/index.html?from=/"
        h.equal(net.absolute("http://b.test/x", page), "http://b.test/x")
        h.equal(net.absolute("//b.test/x", page), "https://b.test/x")
        h.equal(net.absolute("/x", page), "https://a.test/x")
        h.equal(net.absolute("./x", page), "https://a.test/dl/x")
        h.equal(net.file_name("https://a.test/dl/x%2B1.zip?from=/y"), "x+1.zip")
    end)
end)
