local h, plugin, setup = dofile((debug.getinfo(1, "S").source:gsub("[^/\\]+$", "setup.lua")))

local ROOT = "/opt/it's here"
local PROGRAM = ROOT .. "/" .. setup.executable

--- Runs PostInstall on a download that is no archive, and gives the renames.
local function install_bare_program()
    local renames = {}
    setup.simple_names()
    h.files({ [ROOT .. "/tool-1.0.zip"] = "program" })
    h.replace(os, "rename", function(from, to)
        renames[from] = to
        return true
    end)
    plugin:PostInstall({ sdkInfo = { [setup.name] = { path = ROOT, version = "1.0" } } })
    return renames
end

h.cases(function(case)
    case("puts the program's folder on the PATH", function()
        h.files({})
        h.equal(plugin:EnvKeys({ path = ROOT }), { { key = "PATH", value = ROOT .. "/bin" } })
        h.files({ [PROGRAM] = "program" })
        h.equal(plugin:EnvKeys({ path = ROOT }), { { key = "PATH", value = ROOT } })
        h.files({ [PROGRAM] = "" })
        h.equal(plugin:EnvKeys({ path = ROOT })[1].value, ROOT .. "/bin")
    end)

    case("leaves an unpacked archive alone", function()
        local commands = h.commands()
        h.files({})
        plugin:PostInstall({ sdkInfo = { [setup.name] = { path = ROOT, version = "1.0" } } })
        h.equal(commands, {})
    end)

    case("names a bare program and lets it run", function()
        local commands = h.commands()
        h.equal(install_bare_program(), { [ROOT .. "/tool-1.0.zip"] = PROGRAM })
        h.equal(commands, { "chmod +x '/opt/it'\\''s here/" .. setup.executable .. "'" })
        h.commands(1)
        h.fails("cannot make " .. PROGRAM .. " executable", install_bare_program)
    end)

    case("needs no command on Windows", function()
        local commands = h.commands()
        h.platform("windows", "amd64")
        h.equal(install_bare_program(), { [ROOT .. "/tool-1.0.zip"] = PROGRAM .. ".exe" })
        h.equal(commands, {})
    end)

    for name, content in pairs({
        ["nothing else"] = "1.2.3",
        ["CRLF, blank lines, spaces and a v"] = "\r\n  v1.2.3 \r\n\r\n",
        ["a byte-order mark"] = "\239\187\1911.2.3\n",
        ["UTF-16"] = "\255\254" .. ("V1.2.3\r\n"):gsub(".", "%0\0"),
        ["a comment"] = "# pinned\n1.2.3\n",
    }) do
        case("reads a version file with " .. name, function()
            h.files({ ["/project/version"] = content })
            h.equal(plugin:ParseLegacyFile({ filepath = "/project/version" }).version, "1.2.3")
        end)
    end

    case("an empty version file names no version", function()
        h.files({ ["/project/version"] = "\n" })
        h.equal(plugin:ParseLegacyFile({ filepath = "/project/version" }).version, "")
    end)

    case("has the metadata that a release needs", function()
        h.equal(PLUGIN.legacyFilenames, { "." .. setup.name .. "-version" })
        assert(PLUGIN.version:find("^%d+%.%d+%.%d+$") and PLUGIN.homepage:find("^https?://"))
        assert(PLUGIN.description ~= "" and PLUGIN.license ~= "")
    end)
end)
