local upstream = {}
local plugin = require("vfox.test").load({
    http = function()
        return upstream.response, upstream.failure
    end,
})

local function expect_error(words)
    local ok, message = xpcall(function()
        plugin:PreInstall({ version = "latest" })
    end, tostring)
    assert(not ok and message:find(words, 1, true), "expected an error about " .. words)
end

upstream.response = { status_code = 503 }
expect_error("HTTP 503")

upstream.response = { status_code = 200, body = "<html>maintenance</html>" }
expect_error("not a JSON list of versions")

upstream.response = { status_code = 200, body = '{"versions": []}' }
expect_error("no version has been published")

upstream.response, upstream.failure = nil, "connection refused"
expect_error("connection refused")
