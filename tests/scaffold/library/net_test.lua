local h, t = dofile((debug.getinfo(1, "S").source:gsub("[^/\\]+$", "made_up.lua")))
local net = require("net")

h.cases(function(case)
    for name, failure in pairs({
        ["a refused connection"] = { { error = "connection refused" }, ": the request failed: " },
        ["a missing page"] = { { status_code = 404 }, ": the server answered HTTP 404" },
        ["a refusal"] = { { status_code = 403 }, ": the server answered HTTP 403" },
        ["an outage"] = { { status_code = 500, body = "[]" }, ": the server answered HTTP 500" },
    }) do
        case("explains " .. name, function()
            t.router.serve({ ["*"] = failure[1] })
            assert(t.refuses("latest", failure[2]):find(t.config.url, 1, true))
        end)
    end

    case("wants a JSON list", function()
        for body, problem in pairs({ ["{}"] = "not a JSON list", ["["] = "not JSON", ["1"] = "not JSON" }) do
            h.fails("https://a.test/: the answer is " .. problem, function()
                net.json_list({ url = "https://a.test/", status = 200, body = body })
            end)
        end
        h.fails(t.config.url .. ": an entry has no name", function()
            net.expect(true, { name = "string" })
        end)
    end)

    case("a mirror serves the upstream's own URLs", function()
        t.configure({ url = "https://api.a.test/list" })
        h.env({ MIRROR = "https://mirror.test/tools/" })
        t.router.serve({ ["https://mirror.test/tools/list"] = "mirrored" })
        h.equal(net.request(t.config.url).body, "mirrored")
        t.offer({ t.release("1.0") })
        h.equal(t.choose("1.0").url, "https://mirror.test/tools/tool-1.0-linux.zip")
        h.equal(net.mirrored("https://cdn.test/file"), "https://cdn.test/file")
    end)

    case("keeps a mirror's login out of errors", function()
        h.env({ MIRROR = "https://user:secret@mirror.test" })
        h.fails("https://mirror.test/list: down", function()
            net.fail(t.config.url, "down")
        end)
    end)

    case("a path that a mirror lists already has the mirror's own", function()
        h.env({ MIRROR = "https://mirror.test/tools" })
        h.equal(net.mirrored(net.absolute("/tools/x.zip")), "https://mirror.test/tools/x.zip")
    end)

    case("escapes names", function()
        h.equal(net.escape("cli/v1.0+a b"), "cli/v1.0%2Ba%20b")
    end)
end)
