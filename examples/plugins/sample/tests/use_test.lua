local plugin = require("vfox.test").load()

local variables = plugin:EnvKeys({ path = "/sdk" })
assert(#variables == 1 and variables[1].key == "PATH" and variables[1].value == "/sdk/bin")

local legacy_file = RUNTIME.pluginDirPath .. "/tests/fixtures/.example-version"
assert(plugin:ParseLegacyFile({ filepath = legacy_file }).version == "1.2.0")
