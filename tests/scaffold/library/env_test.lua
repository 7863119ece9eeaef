local h = dofile((debug.getinfo(1, "S").source:gsub("[^/\\]+$", "helper.lua")))
local plugin = require("vfox.test").load()

local function context(options)
    return { config_root = "/project", options = options or {} }
end

local function variables_of(text)
    h.files({ ["/project/.env"] = text })
    return plugin:MiseEnv(context()).env
end

h.cases(function(case)
    case("sets the variables of .env, and has mise watch it", function()
        h.files({ ["/project/.env"] = "# a comment\n\nA=1\nexport B = two # why\n" })
        h.matches(plugin:MiseEnv(context()), {
            env = { { key = "A", value = "1" }, { key = "B", value = "two" } },
            watch_files = { "/project/.env" },
            cacheable = true,
        })
    end)

    case("keeps what is inside quotes", function()
        h.equal(variables_of([[A="it's # here " # why]]), { { key = "A", value = "it's # here " } })
    end)

    case("reads a file with a byte-order mark and CRLF", function()
        h.equal(variables_of("\239\187\191A=1\r\n"), { { key = "A", value = "1" } })
    end)

    case("names a line that it can't read, and UTF-16", function()
        h.fails("/project/.env:2: expected KEY=VALUE", function()
            variables_of("A=1\nsecret")
        end)
        h.fails("/project/.env is not UTF-8 text", function()
            variables_of("A\0=\0")
        end)
    end)

    case("needs no .env, but does need a file that the user names", function()
        h.files({})
        h.equal(plugin:MiseEnv(context()).env, {})
        h.fails("/project/prod.env does not exist", function()
            plugin:MiseEnv(context({ file = "prod.env" }))
        end)
    end)

    case("puts one folder or several on the PATH", function()
        h.equal(plugin:MisePath(context()), {})
        h.equal(plugin:MisePath(context({ path = "bin" })), { "/project/bin" })
        h.equal(plugin:MisePath(context({ path = { "/opt/bin", "bin" } })), { "/opt/bin", "/project/bin" })
        h.equal(require("paths").in_project(context(), "C:/bin"), "C:/bin")
        h.fails(PLUGIN.name .. " wants a path as text, and got 1", function()
            plugin:MisePath(context({ path = 1 }))
        end)
    end)
end)
