local upstream = {}
local plugin = require("vfox.test").load({
    http = function(request)
        upstream.asked = request.url
        return upstream.response, upstream.failure
    end,
})

local function expect_error(words)
    local ok, message = pcall(plugin.BackendListVersions, plugin, { tool = "hello" })
    assert(not ok and message:find(words, 1, true), "expected an error about " .. words)
end

upstream.response = { status_code = 200, body = '["1.10.0", "1.2.0", "1.9.1"]' }
local listed = plugin:BackendListVersions({ tool = "hello" })
assert(table.concat(listed.versions, " ") == "1.2.0 1.9.1 1.10.0")
assert(upstream.asked == "https://example.com/toolbox/hello/versions.json", upstream.asked)

plugin:BackendListVersions({ tool = "other", options = { registry = "https://mirror.example/" } })
assert(upstream.asked == "https://mirror.example/other/versions.json", upstream.asked)

upstream.response = { status_code = 404 }
expect_error("no tool named hello")

upstream.response = { status_code = 503 }
expect_error("HTTP 503")

upstream.response = { status_code = 200, body = "<html>maintenance</html>" }
expect_error("not a JSON list of versions")

upstream.response, upstream.failure = nil, "connection refused"
expect_error("connection refused")
