local requests = {}
local plugin = require("vfox.test").load({
    os = "linux",
    arch = "arm64",
    env = { VFOX_SAMPLE_MIRROR = "https://mirror.example/" },
    http = function(request)
        table.insert(requests, request.url)
        local file = assert(io.open(RUNTIME.pluginDirPath .. "/tests/fixtures/releases.json"))
        local body = file:read("*a")
        file:close()
        return { status_code = 200, body = body }
    end,
})

local exact = plugin:PreInstall({ version = "1.0.0" })
assert(exact.url == "https://mirror.example/sample-1.0.0-linux-arm64.zip", exact.url)
assert(#requests == 0, "an exact version needs no request")

local versions = plugin:Available({})
assert(#versions == 3 and versions[1].version == "1.2.3")
assert(requests[1] == "https://mirror.example/releases", requests[1])

assert(plugin:PreInstall({ version = "latest" }).version == "1.2.3")
