-- The plugin, loaded with a made-up config in place of lib/config.lua. So these tests are about the shared logic, and
-- no edit of the config breaks them. `vfox-sdk plugin snapshot` writes the test of your config and its real upstream.
local h = dofile((debug.getinfo(1, "S").source:gsub("[^/\\]+$", "helper.lua")))

local t = { router = h.router({}), sha256 = ("ab"):rep(32) }
t.config = {
    url = "https://a.test/list",
    mirror_variable = "MIRROR",
    executable = "tool",
    asset_pattern = "tool-{version}-{os}.zip",
    platforms = {
        ["linux/amd64"] = { os = "linux" },
        ["darwin/amd64"] = { os = "macos" },
        ["windows/amd64"] = { os = "win" },
    },
}
package.loaded.config = t.config
t.plugin = require("vfox.test").load({ os = "linux", arch = "amd64", http = t.router.http })

--- Changes fields of the config until the end of the case.
function t.configure(fields)
    for key, value in pairs(fields) do
        h.replace(t.config, key, value)
    end
end

--- Loads the library anew until the end of the case, as each command of a host does.
function t.reload()
    for _, name in ipairs({ "net", "upstream", "checksums", "download" }) do
        h.replace(package.loaded, name, false)
    end
end

--- A release with files of these names, or else with the usual download.
function t.release(version, names)
    local files = {}
    for _, name in ipairs(names or { "tool-" .. version .. "-linux.zip" }) do
        files[name] = { url = "https://a.test/" .. name }
    end
    return require("releases").new(version, false, files)
end

--- Makes these all that the upstream has, until the end of the case.
function t.offer(all)
    h.replace(require("upstream"), "releases", function()
        return all
    end)
end

--- The versions that this platform can install.
function t.listed()
    local versions = {}
    for _, release in ipairs(require("releases").installable(require("upstream").releases())) do
        table.insert(versions, release.version)
    end
    return versions
end

function t.choose(version)
    return require("download").choose(version)
end

--- Expects choosing a version to fail with these words.
function t.refuses(version, words)
    return h.fails(words, function()
        t.choose(version)
    end)
end

return h, t
