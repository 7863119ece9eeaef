"""Twins for the rules about loading a plugin and calling its hooks."""

from faulty import (
    GET,
    METADATA,
    ON_MISE,
    UTIL,
    after_install,
    available,
    env_plugin,
    hook,
    library,
    on_unix,
    on_windows,
    package,
    path_entry,
)


def legacy(version):
    reader = 'local file = assert(io.open(ctx.filepath, "rb")) local text = file:read("*a") file:close() '
    metadata = {"metadata.lua": METADATA + 'PLUGIN.legacyFilenames = { ".demo-version", "demo.json" }'}
    return metadata | hook("ParseLegacyFile", f"{reader} return {{ version = {version} }}")


FAULTY = {}
SOUND = {}

FAULTY["load-error"] = {
    "a syntax error in a hook": ("hooks/env_keys.lua:1", {"hooks/env_keys.lua": "x = = 1"}),
    "metadata with no name": ("metadata.lua:1", {"metadata.lua": "PLUGIN = {}"}),
    "an endless loop in a library": ("metadata.lua:1", {"lib/up.lua": "while true do end"}),
}
SOUND["load-error"] = {
    "a syntax error in a file that nothing loads": {"lib/unused.lua": "x = = 1"},
}

FAULTY["request-while-loading"] = {
    "at the top of a hook's file": ("lib/up.lua:4", available("", top='up.get("/index")')),
}
SOUND["request-while-loading"] = {
    "a function that is only named": available("", top="local get = up.get"),
}

FAULTY["hook-error"] = {
    "an endless loop in Available": ("hooks/available.lua:2", available("while true do end")),
    "an endless loop in PreInstall": ("hooks/pre_install.lua:2", package(before="while true do end")),
    "a crash in Available": ("hooks/available.lua:3", available("local x = ctx.nothing.here")),
    "a list of strings": ("hooks/available.lua:2", hook("Available", 'return { "1.0" }')),
    "an empty list": ("hooks/available.lua:2", hook("Available", "return {}")),
    "a crash in EnvKeys": ("hooks/env_keys.lua:3", path_entry("ctx.nothing.here")),
    "for a prefix of a version": (
        "hooks/pre_install.lua:3",
        package(before='if ctx.version == "2.0" then local _ = #nil end'),
    ),
    "for latest": (
        "hooks/pre_install.lua:3",
        package(before='if ctx.version == "latest" then local _ = up.newest() end'),
    ),
    "in PreUse for a prefix": (
        "hooks/pre_use.lua:3",
        hook(
            "PreUse",
            'local major, minor, patch = ctx.version:match("(%d+)%.(%d+)%.(%d+)") print(major .. minor .. patch)',
        ),
    ),
    "in PreUse with nothing installed": (
        "hooks/pre_use.lua:3",
        hook("PreUse", "print(select(2, next(ctx.installedSdks)).path)"),
    ),
    "after a command that has no part in it": (
        "hooks/available.lua:3",
        available('io.popen("mkdir cache"):close() print(({ linux = {} })[RUNTIME.osType].label)'),
    ),
    "after a command has failed": (
        "hooks/post_install.lua:3",
        on_unix('local status, cause = os.execute("make") if status ~= 0 then error("make: " .. cause) end'),
    ),
    "EnvKeys gives nothing": ("hooks/env_keys.lua:2", hook("EnvKeys", "return {}")),
    "after a library's command that has no part in it": (
        "hooks/available.lua:3",
        available('util.run("make cache") print(({ linux = {} })[RUNTIME.osType].label)', UTIL)
        | library('function M.run(line) return io.popen(line):read("*a") end'),
    ),
    "a table for a version": ("hooks/pre_install.lua:2", package(version='ctx.version == "2.0" and {} or ctx.version')),
    "on Windows after a command": (
        "hooks/post_install.lua:5",
        on_windows('local util = require("util")\nutil.run("ver")\nprint(#nil)')
        | library('function M.run(line) return io.popen(line):read("*a") end'),
    ),
    "beside a command's output": (
        "hooks/post_install.lua:3",
        after_install("""print(io.popen('"' .. dir .. '/demo" -v'):read("*a"), #({ linux = {} })[OS_TYPE])"""),
    ),
}
SOUND["hook-error"] = {
    "a refusal of one system": available('if RUNTIME.osType == "windows" then error("not on Windows") end'),
    "a command's first line is used": hook("PostInstall", 'local x = io.popen("ls"):read():upper()'),
    "a refusal that reads like a crash": available(
        'if RUNTIME.osType == "windows" then error("no Windows build for statement-tool, attempt to index it") end'
    ),
    "a file of the package is read": on_unix('print(io.open(dir .. "/VERSION"):read("*a"))'),
    "the PATH is read": path_entry('ctx.path .. "/bin"', 'print(os.getenv("PATH") .. ":")'),
    "a library's command gives a number": on_windows('print(require("util").run("ver"):match("%d+") + 1)')
    | library('function M.run(line) return io.popen(line):read("*a") end'),
    "a local function's command gives a number": on_unix(
        'local function show()\nprint(io.popen("cc -v"):read("*a"):match("%d+") + 1) end\nshow()'
    ),
}

FAULTY["os-exit"] = {
    "on every call": ("hooks/available.lua:3", available("os.exit(1)")),
    "after a failed request": ("hooks/available.lua:3", available(GET + "if e then os.exit(1) end")),
}
SOUND["os-exit"] = {
    "in a branch that never runs": available("if false then os.exit(1) end"),
}

FAULTY["crash-on-fault"] = {
    "the response is nil": ("hooks/available.lua:3", available(GET + "local _ = r.body")),
    "the error is nil": (
        "hooks/available.lua:3",
        available(GET + 'if e or r.status_code ~= 200 then error("failed: " .. e) end'),
    ),
    "the body has no match": (
        "hooks/pre_install.lua:3",
        package(before='local _ = #up.get("/sum").body:match("%x%x%x%x")'),
    ),
}
SOUND["crash-on-fault"] = {
    "a refusal that reads like a crash": available(GET + 'if not r then error("this attempt failed: " .. e) end'),
}

FAULTY["path-outside-sdk"] = {
    "a system folder": ("hooks/env_keys.lua:2", path_entry('"/usr/local/bin"')),
    "a missing separator": ("hooks/env_keys.lua:2", path_entry('ctx.path .. "bin"')),
}
SOUND["path-outside-sdk"] = {
    "a folder in the home": path_entry('os.getenv("HOME") .. "/go/bin"'),
    "a backslash": path_entry('ctx.path .. "\\\\bin"'),
}

FAULTY["request-in-env-keys"] = {
    "through a library": ("lib/up.lua:4", path_entry("ctx.path", 'up.get("/index")')),
}
SOUND["request-in-env-keys"] = {
    "in PostInstall": hook("PostInstall", 'up.get("/index")'),
}

FAULTY["legacy-file"] = {
    "keeps the final newline": ("hooks/parse_legacy_file.lua:2", legacy("text")),
    "keeps the carriage return": ("hooks/parse_legacy_file.lua:2", legacy('text:match("[^\\n]*")')),
    "crashes on an empty file": ("hooks/parse_legacy_file.lua:3", legacy('text:match("%d[%d.]*"):lower()')),
    "crashes on a byte-order mark": (
        "hooks/parse_legacy_file.lua:3",
        legacy('#text > 0 and text:match("^%d[%d.]*"):lower() or nil'),
    ),
    "keeps a byte-order mark": ("hooks/parse_legacy_file.lua:2", legacy('text:match("%S+")')),
}
SOUND["legacy-file"] = {
    "takes the number alone": legacy('text:match("%d[%d.]*")'),
}

FAULTY["publishing"] = {
    "a version of two numbers": ("metadata.lua:2", {"metadata.lua": METADATA.replace("1.0.0", "1.0")}),
    "no licence": ("metadata.lua:1", {"metadata.lua": METADATA.replace("MIT", "")}),
    "a computed version": ("metadata.lua:2", {"metadata.lua": METADATA.replace('"1.0.0"', '"1.0." .. 0')}),
    "a hook in a block": ("hooks/env_keys.lua:1", {"hooks/env_keys.lua": "do function PLUGIN:EnvKeys() end end"}),
    "main.lua beside the hooks": ("main.lua:1", {"main.lua": METADATA}),
    "a folder that no release ships": (
        "hooks/available.lua:3",
        {"data/x": "", **available('local _ = RUNTIME.pluginDirPath .. "/data/x"')},
    ),
}
SOUND["publishing"] = {
    "an assigned hook, and a folder that is shipped": {
        "hooks/env_keys.lua": "PLUGIN.EnvKeys = function() end",
        "bin/x": "",
        **available('local _ = RUNTIME.pluginDirPath .. "/bin/x"'),
    },
}

HOME = 'local home = os.getenv("HOME") or "" '
FAULTY["host-folder"] = {
    "mise's plugins": ("hooks/env_keys.lua:3", path_entry('home .. "/.local/share/mise/plugins/demo/bin"', HOME)),
    "joined from its parts": (
        "hooks/env_keys.lua:3",
        path_entry('table.concat({ home, ".local", "share", "mise" }, "/")', HOME),
    ),
    "under XDG_DATA_HOME alone": (
        "hooks/env_keys.lua:3",
        path_entry('(os.getenv("XDG_DATA_HOME") or "") .. "/mise/installs/node"'),
    ),
    "begun in a local": (
        "hooks/env_keys.lua:3",
        path_entry('data .. "/mise"', HOME + 'local data = home .. "/.local/share"'),
    ),
    "vfox's, in a command": (
        "hooks/post_install.lua:3",
        on_unix('os.execute("sh ~/.version-fox/plugin/demo/setup.sh")'),
    ),
}
SOUND["host-folder"] = {
    "in a URL": on_unix('local url = "https://a.test/jdx/mise/downloads/demo"'),
    "behind MISE_DATA_DIR": path_entry('os.getenv("MISE_DATA_DIR") or home .. "/.local/share/mise"', HOME),
    "in place of pluginDirPath": path_entry('RUNTIME.pluginDirPath or home .. "/.local/share/mise/plugins/demo"', HOME),
    "in a message": on_unix('print("see ~/.local/share/mise/installs")'),
    "in a search": on_unix('local is_mise = dir:find("/mise/installs/", 1, true)'),
    "the tool's own data": path_entry('home .. "/.local/share/mise-demo/bin"', HOME),
}

EDITION = 'return { { key = "PATH", value = ctx.path }, { key = "EDITION", value = %s } }'
FAULTY["lost-state"] = {
    "in PLUGIN": (
        "hooks/env_keys.lua:2",
        package(before='self.edition = "full"') | hook("EnvKeys", EDITION % 'self.edition or "lite"'),
    ),
    "in a module": (
        "hooks/env_keys.lua:2",
        after_install('up.edition = "full"') | hook("EnvKeys", EDITION % 'up.edition or "lite"'),
    ),
    "in a global, on mise": (
        "hooks/env_keys.lua:2",
        package(before="FULL = true") | hook("EnvKeys", EDITION % "tostring(FULL)") | ON_MISE,
    ),
}
SOUND["lost-state"] = {
    "a fallback with the same value": package(before='up.edition = "full"')
    | hook("EnvKeys", EDITION % 'up.edition or "full"'),
    "a value that differs by chance": hook("EnvKeys", EDITION % "tostring(os.clock())"),
}

FAULTY["always-refuses"] = {
    "once its own variable is set": (
        "hooks/mise_env.lua:3",
        env_plugin('assert(not os.getenv("MODE"), "set") return { { key = "MODE", value = "on" } }'),
    ),
    "MisePath once MiseEnv's variable is set": (
        "hooks/mise_path.lua:3",
        env_plugin('return { { key = "MODE", value = "on" } }')
        | hook("MisePath", 'assert(not os.getenv("MODE"), "set") return {}'),
    ),
}

SOUND["always-refuses"] = {
    "only another value of its own variable": env_plugin(
        'assert((os.getenv("MODE") or "on") == "on", "set") return { { key = "MODE", value = "on" } }'
    ),
}
