local h, plugin, setup = dofile((debug.getinfo(1, "S").source:gsub("[^/\\]+$", "setup.lua")))

local DIGEST = ("AB"):rep(32)

--- The package of a release that has tool-1.0.zip and these other files.
local function package_with(others, sha256)
    setup.simple_names()
    local files, routes = { ["tool-1.0.zip"] = { url = "https://a.test/tool-1.0.zip", sha256 = sha256 } }, {}
    for name, content in pairs(others) do
        files[name] = { url = "https://a.test/" .. name }
        routes[files[name].url] = content
    end
    setup.router.serve(routes)
    return require("releases").package({ version = "1.0", files = files })
end

h.cases(function(case)
    for name, failure in pairs({
        ["a refused connection"] = { { error = "connection refused" }, "the request failed: " },
        ["a missing page"] = { { status_code = 404 }, "the server answered HTTP 404" },
        ["a refusal"] = { { status_code = 403 }, "the server answered HTTP 403" },
        ["an outage"] = { { status_code = 500, body = "[]" }, "the server answered HTTP 500" },
        ["an empty answer"] = { "", "" },
        ["an error page"] = { "<html><a href='/status'>We are down</a></html>", "" },
        ["cut-off JSON"] = { '[{"version": "1.', "" },
        ["an empty list"] = { "[]", "no release has a file named " },
    }) do
        case("explains " .. name, function()
            setup.answer(failure[1])
            local message = h.fails(setup.list_url, setup.listed)
            assert(message:find(": " .. failure[2], 1, true), message)
            h.fails(setup.list_url, function()
                plugin:PreInstall({ version = "latest" })
            end)
        end)
    end

    case("wants a JSON list of objects", function()
        local net = require("net")
        for _, body in ipairs({ '{"message": "moved"}', "[", "1" }) do
            h.fails("https://a.test/: the answer is not a JSON list", function()
                net.json_list({ url = "https://a.test/", status = 200, body = body })
            end)
        end
        h.fails(setup.list_url .. ": an entry has no name", function()
            net.expect(true, { name = "string" })
        end)
    end)

    case("keeps a mirror's login out of errors", function()
        h.env({ [setup.mirror_variable] = "https://user:secret@mirror.test" })
        h.fails("https://mirror.test/", function()
            require("net").fail(setup.list_url, "down")
        end)
    end)

    case("finds the checksum wherever the release has it", function()
        local list = ("0"):rep(64) .. "  other.zip\r\n" .. DIGEST .. " *./tool-1.0.zip\r\n"
        h.equal(package_with({}, DIGEST).sha256, DIGEST:lower())
        h.equal(package_with({ ["tool-1.0.zip.sha256"] = DIGEST, ["checksums.txt"] = "" }).sha256, DIGEST:lower())
        h.equal(package_with({ SHA256SUMS = list, ["SHA256SUMS.sig"] = "" }).sha256, DIGEST:lower())
        h.equal(package_with({ ["1.0-checksums.txt"] = list, ["0.9-checksums.txt"] = "" }).sha256, DIGEST:lower())
        h.equal(package_with({ ["notes.txt"] = "" }).sha256, nil)
    end)

    case("refuses a bad checksum", function()
        h.fails("https://a.test/checksums.txt: it has no SHA-256 for tool-1.0.zip", function()
            package_with({ ["checksums.txt"] = "<!DOCTYPE html>\nabc  tool-1.0.zip\nface" })
        end)
        for _, sha256 in ipairs({ "abc", ("z"):rep(64) }) do
            h.fails("the SHA-256 of tool-1.0.zip is malformed", function()
                package_with({}, sha256)
            end)
        end
    end)

    case("names a missing file", function()
        setup.simple_names()
        h.fails(setup.name .. " 1.0 has no file named tool-1.0.zip", function()
            require("releases").package({ version = "1.0", files = {} })
        end)
    end)
end)
