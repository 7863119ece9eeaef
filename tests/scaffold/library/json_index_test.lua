local h, t = dofile((debug.getinfo(1, "S").source:gsub("[^/\\]+$", "made_up.lua")))
local net = require("net")

h.cases(function(case)
    case("reads a list of releases with their files", function()
        t.router.serve({
            [t.config.url] = [[ [
            {"version": "4.0", "prerelease": true, "files": [{"url": "tool-4.0-linux.zip", "sha256": null}]},
            {"version": "3.0", "files": []},
            {"version": "nightly", "files": [{"url": "tool-nightly-linux.zip"}]},
            {"version": "v1.0", "files": [{"url": "https://cdn.test/tool-1.0-linux.zip", "sha256": ""}]},
            {"version": "0.9", "files": ["tool-0.9-linux.zip"]}
        ] ]],
        })
        h.equal(t.listed(), { "1.0", "0.9", "4.0" })
        h.equal(t.choose("latest").url, "https://cdn.test/tool-1.0-linux.zip")
        h.equal(t.choose("4.0").url, "https://a.test/tool-4.0-linux.zip")
    end)

    case("reads an object of versions, with fields of other names", function()
        t.configure({ index = { list = "data.versions", files = "builds", url = "link", checksum = "hash.hex" } })
        local build = '{"link": "tool-1.0-linux.zip", "hash": {"hex": "' .. t.sha256 .. '"}}'
        t.router.serve({ [t.config.url] = '{"data": {"versions": {"1.0": {"builds": [' .. build .. "]}}}}" })
        h.matches(t.choose("latest"), { version = "1.0", checksum = t.sha256 })
    end)

    case("reads an index that has only a label for each download", function()
        t.configure({ index = { folder = "v{version}/", more_files = { "SHASUMS256.txt" } } })
        h.replace(t.config.platforms["linux/amd64"], "label", "linux-x64")
        t.router.serve({
            [t.config.url] = '[{"version": "v2.0", "files": ["src"]}, {"version": "v1.0", "files": ["linux-x64"]}]',
            ["https://a.test/v1.0/SHASUMS256.txt"] = t.sha256 .. "  tool-1.0-linux.zip",
        })
        h.matches(t.choose("latest"), { url = "https://a.test/v1.0/tool-1.0-linux.zip", checksum = t.sha256 })
    end)

    case("follows the Link header to each page", function()
        local function page(version, link)
            local body = ('[{"version": "%s", "files": ["tool-%s-linux.zip"]}]'):format(version, version)
            return { status_code = 200, body = body, headers = { Link = link } }
        end
        t.router.serve({
            [t.config.url] = page("1.0", '<https://a.test/last>; rel="last", <?page=2>; rel="next"'),
            [t.config.url .. "?page=2"] = page("3.0", "</third>; rel=next"),
            ["https://a.test/third"] = page("2.0", '<?page=2>; rel="prev"'),
        })
        h.equal(t.listed(), { "3.0", "2.0", "1.0" })
    end)

    case("gives up on pages that lead in a circle", function()
        t.router.serve({ ["*"] = { status_code = 200, body = "[]", headers = { Link = '<list>; rel="next"' } } })
        h.fails("the list never ends", t.listed)
    end)

    case("resolves links", function()
        local page = "https://a.test/dl/tool/index.html?from=/"
        h.equal(net.absolute("http://b.test/x", page), "http://b.test/x")
        h.equal(net.absolute("//b.test/x", page), "https://b.test/x")
        h.equal(net.absolute("/x", page), "https://a.test/x")
        h.equal(net.absolute("?page=2", page), "https://a.test/dl/tool/index.html?page=2")
        h.equal(net.absolute("./x", page), "https://a.test/dl/tool/x")
        h.equal(net.absolute("../x", page), "https://a.test/dl/x")
        h.equal(net.absolute("../x", "https://a.test"), "https://a.test/x")
        h.equal(net.absolute("x", "https://a.test"), "https://a.test/x")
    end)

    case("decodes a file's name, but for its slashes", function()
        h.equal(net.file_name("https://a.test/dl/x%2B1.zip?from=/y"), "x+1.zip")
        h.equal(net.file_name("https://a.test/..%2F..%5Cx"), "..%2F..%5Cx")
    end)

    case("explains an index of another shape", function()
        t.router.serve({ [t.config.url] = '{"message": "moved"}' })
        h.fails(t.config.url .. ": an entry has no version", t.listed)
        t.configure({ index = { list = "releases" } })
        h.fails(t.config.url .. ": the answer has no list at releases", t.listed)
    end)
end)
