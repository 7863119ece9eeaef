local h, t = dofile((debug.getinfo(1, "S").source:gsub("[^/\\]+$", "made_up.lua")))
local releases = require("releases")

local function offer_some()
    local all = { t.release("1.2.11", { "notes.txt" }) }
    for _, version in ipairs({ "1.2.10", "2.0.0-rc.1", "1.10.0", "1.2.3", "1.2.3", "0.9-stable" }) do
        table.insert(all, t.release(version))
    end
    t.offer(all)
end

h.cases(function(case)
    case("lists what can be installed once, with the newest stable version first", function()
        offer_some()
        h.equal(t.listed(), { "1.10.0", "1.2.10", "1.2.3", "0.9-stable", "2.0.0-rc.1" })
    end)

    for typed, version in pairs({
        ["latest"] = "1.10.0",
        ["1"] = "1.10.0",
        ["1.2"] = "1.2.10",
        ["0.9"] = "0.9-stable",
        ["v1.2.3"] = "1.2.3",
        ["2.0.0-rc.1"] = "2.0.0-rc.1",
    }) do
        case(typed .. " resolves to " .. version, function()
            offer_some()
            h.equal(t.choose(typed).version, version)
        end)
    end

    for _, typed in ipairs({ "1.1", "1.2.1", "2", "9.9.9", "" }) do
        case("'" .. typed .. "' is no version", function()
            offer_some()
            t.refuses(typed, PLUGIN.name .. " has no version " .. typed .. " for linux/amd64")
        end)
    end

    case("names an unsupported platform without a request", function()
        h.platform("plan9", "mips")
        t.refuses("latest", PLUGIN.name .. " is not available for plan9/mips")
    end)

    case("takes the first of a platform's names that a release has", function()
        t.configure({ platforms = { ["linux/amd64"] = { "new-{version}", "old+*.zip" } } })
        t.offer({
            t.release("2", { "old+2.zip", "new-2" }),
            t.release("1", { "old+b.zip", "old+a.zip", "old+.zip.sig" }),
        })
        h.equal(t.choose("2").url, "https://a.test/new-2")
        h.equal(t.choose("1").url, "https://a.test/old+a.zip")
        t.configure({ platforms = { ["linux/amd64"] = { "only" } } })
        h.equal(t.release("1", { "only" }).asset, "only")
    end)

    case("takes the build for the C library that mise names", function()
        local entry = { "static", gnu = { "glibc" }, musl = { "alpine" } }
        t.configure({ platforms = { ["linux/amd64"] = entry } })
        for libc, name in pairs({ gnu = "glibc", musl = "alpine", [false] = "static" }) do
            h.replace(_G, "RUNTIME", { osType = "linux", archType = "amd64", envType = libc or nil })
            h.equal(t.release("1", { "static", "glibc", "alpine" }).asset, name)
            h.equal(t.release("0", { "static" }).asset, "static")
        end
    end)

    case("shows the nearest names when a file is missing", function()
        t.offer({ t.release("0.1", {}), t.release("1.0", { "a", "b", "c", "tool_1.0_Linux.tgz" }) })
        local advice = "tool-1.0-linux.zip; the nearest names are tool_1.0_Linux.tgz, a, b"
        h.equal(t.refuses("1.0", advice):match(" 1%.0 has no file named (.*)"), advice)
        h.equal(t.refuses("0.1", "has no file"):match("named (.*)"), "tool-0.1-linux.zip")
        t.refuses("latest", "no release has a file named " .. advice)
        t.offer({})
        t.refuses("latest", "the upstream lists no release of " .. PLUGIN.name)
    end)

    case("finds the version in the usual tags", function()
        for tag, version in pairs({
            ["V3"] = "3",
            ["r27b"] = "27b",
            ["go1.22.0"] = "1.22.0",
            ["k9s-v1.2"] = "1.2",
            ["tool@1.2.3"] = "1.2.3",
            ["nightly"] = false,
            ["nightly-2024-01-01"] = false,
        }) do
            h.equal(releases.version_of(tag) or false, version)
        end
    end)

    case("takes only the tags that the config names", function()
        t.configure({ tags = { "cli/v{version}" }, prerelease_tags = { "edge-{version}" } })
        h.equal({ releases.version_of("cli/v2.0.0") }, { "2.0.0", false })
        h.equal({ releases.version_of("edge-7") }, { "7", true })
        h.equal(releases.version_of("agent-cli/v9.0.0"), nil)
        t.offer({ t.release("2.0.0") })
        h.equal(t.choose("v2.0.0").version, "2.0.0")
    end)

    case("tells prereleases from stable versions", function()
        t.configure({ stable_words = { "ce", "ee" } })
        for version in ("24.4.1-stable 1.1.1w 1.0.2zb 5.0.0.Final 1.2.0+build 9p1+build 17-ce 17-ee"):gmatch("%S+") do
            assert(releases.is_prerelease(version) == false, version)
        end
        for _, version in ipairs({ "1.2rc1", "3.13.0a1", "9.0.0-M9", "1.0-beta", "1.0-s", "1.0-beta+5" }) do
            assert(releases.is_prerelease(version), version)
        end
    end)
end)
