local h, t = dofile((debug.getinfo(1, "S").source:gsub("[^/\\]+$", "made_up.lua")))

--- Serves pages, each as the links that it has, by their URLs below the list's.
local function serve(pages, head)
    local routes = {}
    for path, links in pairs(pages) do
        routes[t.config.url .. path] = (head or "") .. links:gsub("%S+", '<a href="%0">link</a>')
    end
    t.router.serve(routes)
end

h.cases(function(case)
    case("reads a listing with all the downloads side by side", function()
        serve({ [""] = "tool-1.9-linux.zip ./tool-1.10-linux.zip tool-2.0-linux.zip.sig old-tool-3.0-linux.zip 5.0" })
        h.equal(t.listed(), { "1.10", "1.9" })
        h.equal(t.choose("latest").url, "https://a.test/list/tool-1.10-linux.zip")
    end)

    for name, mirror in pairs({
        ["before the upstream's"] = { variable = "/mirrors/a", list = "/mirrors/a/pub/tool/", links = "" },
        ["in its links too"] = { variable = "/m", list = "/m/pub/tool/", links = "/m/pub/tool/" },
        ["that its links lack"] = { variable = "/m", list = "/m/pub/tool/", links = "/pub/tool/" },
        ["in place of the upstream's"] = { variable = "/mirrors/t/", list = "/mirrors/t/", links = "" },
        ["in place of the first folder"] = { variable = "/m", list = "/m/tool/", links = "/m/tool/" },
    }) do
        case("a mirror may have a path of its own, " .. name, function()
            t.configure({ url = "https://a.test/pub/tool/" })
            h.env({ MIRROR = "https://mirror.test" .. mirror.variable })
            t.reload()
            local list, folder = "https://mirror.test" .. mirror.list, mirror.links .. "1.0/"
            t.router.serve({
                [list] = '<a href="' .. folder .. '">1.0</a>',
                [list .. "1.0/"] = '<a href="' .. (mirror.links == "" and "" or folder) .. 'tool-1.0-linux.zip">zip</a>',
                ["*"] = { status_code = 404 },
            })
            h.equal(t.choose("latest").url, list .. "1.0/tool-1.0-linux.zip")
        end)
    end

    case("opens only the folders that it needs", function()
        serve({
            [""] = "../ ?C=M;O=A 1.2.3/ 1.2.10/ 1.10.0/ 1.2/",
            ["/1.10.0/"] = "tool-1.10.0-linux.zip",
            ["/1.2.10/"] = "tool-1.2.10-linux.zip",
            ["/1.2/"] = "tool-1.2-linux.zip",
        })
        h.equal(t.listed(), { "1.10.0", "1.2.10", "1.2.3", "1.2" })
        h.equal(t.choose("latest").url, "https://a.test/list/1.10.0/tool-1.10.0-linux.zip")
        h.equal(t.choose("1").version, "1.10.0")
        h.equal(t.choose("1.2").version, "1.2")
    end)

    case("passes over a newest folder that has only prereleases, or nothing", function()
        serve({
            [""] = "3.0/ 2.0/ 1.0/",
            ["/3.0/"] = "",
            ["/2.0/"] = "tool-2.0a1-linux.zip",
            ["/1.0/"] = "tool-1.0-linux.zip",
        })
        h.equal(t.listed(), { "1.0", "2.0a1" })
        h.equal(t.choose("latest").version, "1.0")
        h.equal(t.choose("2.0a1").version, "2.0a1")
    end)

    case("lists the versions inside each series, whose link may lack its slash", function()
        serve({
            [""] = "v1.0 v1.1 1.0.txt",
            ["/v1.0"] = "tool-1.0.0-linux.zip",
            ["/v1.1"] = "tool-1.1.0-linux.zip tool-1.1.1-linux.zip",
        })
        h.equal(t.listed(), { "1.1.1", "1.1.0", "1.0.0" })
        h.equal(t.choose("1.1.0").url, "https://a.test/list/v1.1/tool-1.1.0-linux.zip")
    end)

    case("finds the checksum file of a folder", function()
        serve({ [""] = "1.0/", ["/1.0/"] = "?C=M;O=A tool-1.0-linux.zip SHA256SUMS" })
        t.router.routes[t.config.url .. "/1.0/SHA256SUMS"] = t.sha256 .. "  tool-1.0-linux.zip"
        h.equal(t.choose("1.0").checksum, t.sha256)
    end)

    case("takes no folder above the listing for a version", function()
        t.configure({ url = "https://a.test/3/tool/", asset_pattern = "tool.zip" })
        serve({ [""] = "/3/ v1.0/", ["v1.0/"] = "tool.zip" })
        h.equal(t.listed(), { "1.0" })
    end)

    for head, folder in pairs({
        ['<base href="/moved/">'] = "https://a.test/moved/",
        ["<title>Index of /moved</title>"] = "https://a.test/moved/",
        ["<title>Index of /on-another-host</title>"] = "https://a.test/list/",
        ["<title>Index of /srv/list/</title>"] = "https://a.test/list/",
    }) do
        case("resolves links on a page with " .. head, function()
            serve({ [""] = "tool-1.0-linux.zip" }, head)
            t.router.routes["https://a.test/moved/"] = ""
            t.router.routes["https://a.test/on-another-host/"] = { status_code = 404 }
            h.equal(t.choose("1.0").url, folder .. "tool-1.0-linux.zip")
        end)
    end

    case("reads markup in upper case, and a prerelease's folder without its slash", function()
        serve({ [""] = "2.0-beta" }, '<A HREF="1.0">link</A>')
        t.router.routes[t.config.url .. "/1.0"] = '<A HREF="tool-1.0-linux.zip">link</A>'
        h.equal(t.listed(), { "1.0", "2.0-beta" })
    end)

    case("shows the nearest names on a page with no download", function()
        serve({ [""] = "tool_1.0_linux.tgz" })
        h.fails("tool-VERSION-linux.zip; the nearest names are tool_1.0_linux.tgz", t.listed)
    end)
end)
