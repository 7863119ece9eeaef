local plugin = require("vfox.test").load({ os = "darwin", arch = "arm64" })

-- A test shares its modules with the plugin, so it can stand in for what would touch the disk.
local http, archiver, file = require("http"), require("archiver"), require("file")
local seen = {}
function http.try_download_file(request, path)
    seen.url, seen.saved_as = request.url, path
    return not seen.is_missing or nil, seen.is_missing and "HTTP 404" or nil
end
function archiver.decompress(archive, folder, options)
    seen.unpacked, seen.folder, seen.stripped = archive, folder, options.strip_components
end

local context = { tool = "hello", version = "1.2.0", install_path = "installs", download_path = "downloads" }

plugin:BackendInstall(context)
assert(seen.url == "https://example.com/toolbox/hello/1.2.0-darwin-arm64.tar.gz", seen.url)
assert(seen.unpacked == seen.saved_as)
assert(seen.folder == "installs")
assert(seen.stripped == 1)

local variables = plugin:BackendExecEnv(context).env_vars
assert(variables[1].key == "PATH")
assert(variables[1].value == file.join_path("installs", "bin"))

seen.is_missing = true
local ok, message = pcall(plugin.BackendInstall, plugin, context)
assert(not ok and message:find("cannot download hello 1.2.0: HTTP 404", 1, true))
