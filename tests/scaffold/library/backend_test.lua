local h, t = dofile((debug.getinfo(1, "S").source:gsub("[^/\\]+$", "made_up.lua")))
local plugin = t.plugin

local function serve_index(name)
    t.configure({ url = "https://a.test/{tool}.json", executable = "{tool}", asset_pattern = name })
    local entry = '{"version": "%s", "files": [{"url": "' .. name .. '", "sha256": "' .. t.sha256 .. '"}]}'
    local entries = { entry:format("1.10"), entry:format("2.0-rc1"), entry:format("1.9") }
    t.router.serve({ ["https://a.test/hello.json"] = "[" .. table.concat(entries, ",") .. "]" })
end

--- Installs a download that unpacks to `files`. Gives what was downloaded or moved to each path, and the commands.
local function install(name, files, printed)
    local sources = {}
    local function note(source, target)
        sources[target:gsub("\\", "/")] = source.url or source:gsub("\\", "/")
    end
    serve_index(name)
    h.files(files)
    h.stub(require("program"), "set_up")
    h.replace(require("http"), "download_file", note)
    h.replace(require("file"), "move", note)
    h.replace(require("archiver"), "decompress", function() end)
    h.replace(require("file"), "join_path", function(folder, entry)
        return folder .. "/" .. entry
    end)
    local commands = h.commands(0, printed or t.sha256:upper())
    plugin:BackendInstall({ tool = "hello", version = "1.9", install_path = "/sdk", download_path = "/dl" })
    return sources, commands
end

h.cases(function(case)
    case("lists a tool's versions with the newest stable one last", function()
        serve_index("a.zip")
        h.equal(plugin:BackendListVersions({ tool = "hello" }).versions, { "2.0-rc1", "1.9", "1.10" })
    end)

    case("refuses a name that could leave the upstream's folder", function()
        h.fails("unlike ../hello", function()
            plugin:BackendListVersions({ tool = "../hello" })
        end)
    end)

    case("installs an archive without its only top folder", function()
        local sources = install("a.tar.gz", { ["/dl/a.tar.gz.unpacked/top/hello"] = "program" })
        h.equal(
            sources,
            { ["/dl/a.tar.gz"] = "https://a.test/a.tar.gz", ["/sdk/hello"] = "/dl/a.tar.gz.unpacked/top/hello" }
        )
        h.equal(
            install("a.zip", { ["/dl/a.zip.unpacked/hello"] = "program" })["/sdk/hello"],
            "/dl/a.zip.unpacked/hello"
        )
    end)

    case("installs a bare program", function()
        h.equal(install("hello-linux", {})["/sdk/hello-linux"], "/dl/hello-linux")
    end)

    for system, command in pairs({
        linux = "sha256sum < '/dl/a'",
        darwin = "openssl sha256 < '/dl/a'",
        windows = 'certutil -hashfile "/dl/a" SHA256',
    }) do
        case("verifies the download on " .. system, function()
            h.platform(system, "amd64")
            h.equal(select(2, install("a", {})), { command })
            h.fails("/dl/a does not have the published sha256 checksum", function()
                install("a", {}, ("0"):rep(64))
            end)
        end)
    end

    case("puts the tool's folder on the PATH", function()
        t.configure({ executable = "{tool}" })
        h.files({ ["/sdk/other"] = "program" })
        local result = plugin:BackendExecEnv({ tool = "other", version = "1.9", install_path = "/sdk" })
        h.equal(result.env_vars, { { key = "PATH", value = "/sdk" } })
    end)
end)
