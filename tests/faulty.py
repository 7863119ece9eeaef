"""A sound plugin, and for each rule the changes that must fire it and the near misses that must not."""

from vfox_sdk import Response, Router

DIGEST = "ab" * 32
INDEX = '{"versions": ["2.0.0", "1.10.0", "1.9.0"], "by_name": {"1.0": 1, "2.0": 2}, "yanked": null}'
ROUTES = {
    "/index": Response(200, INDEX, {"X-Latest": "2.0.0"}),
    "/page": Response(200, '<ul><li><a href="2.0.0"><b>2.0.0</b></a><li><a href="1.0.0">1.0.0</a></ul>'),
    "/sum": Response(200, DIGEST + "\n"),
}
FETCH = """local http, json = require("http"), require("json")
local M = { url = "https://a.test" }
function M.get(path)
    local response, err = (http.try_get or http.get)({ url = M.url .. path })
    if not response or response.status_code ~= 200 then error(path .. " failed: " .. tostring(err)) end
    return response
end
function M.index()
    local index = json.decode(M.get("/index").body)
    return type(index) == "table" and index.versions and index or error("no list")
end
function M.rows(versions)
    local rows = {}
    for i, version in ipairs(versions) do rows[i] = { version = version } end
    return #rows > 0 and rows or error("no version")
end
return M
"""
METADATA = 'PLUGIN = { name = "demo", description = "d", homepage = "https://a.test", license = "MIT" }\nPLUGIN.version = "1.0.0"\n'
HOOK_FILES = {
    "Available": "available",
    "PreInstall": "pre_install",
    "EnvKeys": "env_keys",
    "PostInstall": "post_install",
    "PreUse": "pre_use",
    "PreUninstall": "pre_uninstall",
    "ParseLegacyFile": "parse_legacy_file",
}


def hook(name, body, top=""):
    return {
        f"hooks/{HOOK_FILES[name]}.lua": f'local up = require("up") {top}\nfunction PLUGIN:{name}(ctx)\n{body}\nend\n'
    }


def available(code, top=""):
    return hook("Available", code + " return up.rows(up.index().versions)", top)


def listing(*versions):
    return hook("Available", "return up.rows({ " + ", ".join(f'"{version}"' for version in versions) + " })")


def package(fields="", before="", url='up.url .. "/demo-" .. ctx.version .. ".tar.gz"', version="ctx.version"):
    return hook("PreInstall", f"{before} return {{ version = {version}, url = {url}, {fields} }}")


def path_entry(value, before=""):
    return hook("EnvKeys", f'{before} return {{ {{ key = "PATH", value = {value} }} }}')


def command(line):
    return hook("PostInstall", f"local path = ctx.sdkInfo.demo.path os.execute({line})")


def upstream():
    router = Router({"https://a.test" + path: response for path, response in ROUTES.items()})
    return (
        router.head("*/demo-*", "")
        .add("HEAD", "*/refuses-head", Response(405))
        .head("*", Response(404))
        .get("*", Response(404))
    )


SOUND = {
    "metadata.lua": METADATA,
    "lib/up.lua": FETCH,
    **available(""),
    **package(),
    **path_entry('ctx.path .. "/bin"'),
}
GET = 'local r, e = require("http").get({ url = up.url .. "/index" }) '
COUNTER = "local n = 0 local function bump() n = n + 1 end %s bump() assert(n == 1)"
ANCHORS = 'local found = {} require("html").parse(up.get("/page").body):find("a"):each(function(i, a) %s end) return up.rows(found)'

# For each rule: the changes that fire it, then the near misses.
CASES = {
    "load-error": (
        [{"hooks/env_keys.lua": "x = = 1"}, {"metadata.lua": "PLUGIN = {}"}, {"lib/up.lua": "while true do end"}],
        [{"lib/unused.lua": "x = = 1"}],
    ),
    "request-while-loading": ([available("", top='up.get("/index")')], [available("", top="local get = up.get")]),
    "hook-error": (
        [
            available("while true do end"),
            package(before="while true do end"),
            available("local x = ctx.nothing.here"),
            hook("Available", 'return { "1.0" }'),
            hook("Available", "return {}"),
            path_entry("ctx.nothing.here"),
        ],
        [
            available('if RUNTIME.osType == "windows" then error("not on Windows") end'),
            hook("PostInstall", 'local x = io.popen("ls"):read():upper()'),
        ],
    ),
    "os-exit": (
        [available("os.exit(1)"), available(GET + "if e then os.exit(1) end")],
        [available("if false then os.exit(1) end")],
    ),
    "crash-on-fault": (
        [
            available(GET + "local _ = r.body"),
            available(GET + 'if e or r.status_code ~= 200 then error("failed: " .. e) end'),
            package(before='local _ = #up.get("/sum").body:match("%x%x%x%x")'),
        ],
        [available(GET + 'if not r then error("this attempt failed: " .. e) end')],
    ),
    "empty-on-fault": (
        [
            available(GET + "if e then return {} end"),
            available(GET + "if r and r.status_code == 404 then return { { version = r.body } } end"),
        ],
        [available(GET + 'if e then return up.rows({ "1.9.0" }) end')],
    ),
    "version-order": (
        [
            listing("1.9", "1.10"),
            listing("2.0-rc1", "1.0"),
            listing("3.0", "1.0", "2.0"),
            listing("2.0", "2.0"),
            hook(
                "Available",
                "local found = {} for v in pairs(up.index().by_name) do table.insert(found, 1, v) end return up.rows(found)",
            ),
        ],
        [
            listing("1.10", "1.9", "2.0-rc1"),
            listing("21-zulu", "17-zulu", "22-open"),
            listing("1.2", "1.2.0"),
            listing("1.0-rc2", "1.0-rc1"),
        ],
    ),
    "not-installable": (
        [
            package(before='assert(ctx.version ~= "1.9.0", "gone")'),
            package(before='if RUNTIME.archType == "arm64" then return nil end'),
            package(before='if ctx.version == "1.9.0" then up.get("/missing") end'),
        ],
        [package(before='assert(RUNTIME.osType ~= "windows", "not on Windows")')],
    ),
    "wrong-version": (
        [package(version='ctx.version == "1.9.0" and "1.10.0" or ctx.version')],
        [package(version='"v" .. ctx.version .. "+1"')],
    ),
    "wrong-platform": (
        [
            package(url='up.url .. "/demo-" .. RUNTIME.osType .. "-x86_64.zip"'),
            package(url='up.url .. "/linux/demo-1.zip"'),
        ],
        [
            package(
                url='up.url .. "/demo-" .. (RUNTIME.osType == "darwin" and "macos-universal" or RUNTIME.osType .. "-" .. RUNTIME.archType)'
            ),
            package(url='up.url .. "/demo-winter-machine.jar"'),
        ],
    ),
    "bad-checksum": (
        [
            package('sha256 = up.get("/sum").body'),
            package(f'sha256 = "{DIGEST.upper()}"'),
            package('sha256 = up.get("/sum").body:match("%S*")'),
        ],
        [package('sha256 = up.get("/sum").body:match(("%x"):rep(64)) or error("no checksum")')],
    ),
    "unknown-version": (
        [
            package(before="if #ctx.version > 6 then return {} end"),
            package(before="up.index()"),
            package(version='#ctx.version > 6 and "2.0.0" or ctx.version'),
            package(before="local _ = ({ 1, 1, 1, 1, 1, 1 })[#ctx.version] + 1"),
        ],
        [package(before='assert(#ctx.version < 7, "no such version")')],
    ),
    "unquoted-path": (
        [
            command('"chmod +x " .. path'),
            command('"echo x > " .. os.getenv("HOME")'),
            command('"mkdir \'" .. path .. "\'"'),
            hook("PostInstall", 'local f = ctx.rootPath .. "/x" if io.open(f) then io.popen(f) end'),
        ],
        [command('"chmod +x \\"" .. path .. "\\"/*"'), command('"echo " .. path')],
    ),
    "path-outside-sdk": (
        [path_entry('"/usr/local/bin"'), path_entry('ctx.path .. "bin"')],
        [path_entry('os.getenv("HOME") .. "/go/bin"'), path_entry('ctx.path .. "\\\\bin"')],
    ),
    "request-in-env-keys": ([path_entry("ctx.path", 'up.get("/index")')], [hook("PostInstall", 'up.get("/index")')]),
    "publishing": (
        [
            {"metadata.lua": METADATA.replace("1.0.0", "1.0")},
            {"metadata.lua": METADATA.replace("MIT", "")},
            {"metadata.lua": METADATA.replace('"1.0.0"', '"1.0." .. 0')},
            {"hooks/env_keys.lua": "do function PLUGIN:EnvKeys() end end"},
            {"main.lua": METADATA},
            {"data/x": "", **available('local _ = RUNTIME.pluginDirPath .. "/data/x"')},
        ],
        [
            {
                "hooks/env_keys.lua": "PLUGIN.EnvKeys = function() end",
                "bin/x": "",
                **available('local _ = RUNTIME.pluginDirPath .. "/bin/x"'),
            }
        ],
    ),
    "misspelt-name": (
        [
            available("", top="function PLUGIN:PostInstal() end"),
            {"hooks/postinstall.lua": "function PLUGIN:PostInstall() end"},
            package(f'sha265 = "{DIGEST}"'),
            package(f'checksum = "{DIGEST}"'),
            {"metadata.lua": METADATA + "PLUGIN.legacyFileNames = {}"},
        ],
        [
            available("self:PreUser()", top="function PLUGIN:PreUser() end function PLUGIN:MiseEnv() end"),
            hook("Available", 'return { { version = "1", versions = {}, url = "u" } }'),
            {"metadata.lua": METADATA + 'PLUGIN.author = "a"'},
        ],
    ),
    "missing-module": (
        [hook("PostInstall", 'require("cmd")'), hook("PostInstall", 'require("lib.up")')],
        [
            hook("PostInstall", 'pcall(function() require("cmd") end)'),
            hook("PostInstall", 'if not up.is_mise then return end require("cmd")'),
        ],
    ),
    "unsupported-idiom": (
        [
            *(
                hook("PostInstall", code)
                for code in (
                    "table.unpack({})",
                    'require("http").try_get({})',
                    "ctx:getInstalledVersions()",
                    'io.stdin:read("a")',
                    'io.open("f", "r+b")',
                    'print("\\x1b")',
                    'print(("a"):match("%f[%w]"))',
                    'string.find("a", "[%w-_]")',
                )
            ),
            available("", top="local os_type = OS_TYPE"),
        ],
        [
            hook("PostInstall", code)
            for code in (
                "local _ = table.unpack or unpack",
                "if utf8 then utf8.char(1) end",
                'print(("a"):match("[%w_-]"), ("a"):find("[%w-_]", 1, true), "\\\\x1b")',
                "local bit = {} print(bit.band)",
            )
        ],
    ),
    "pcall-upvalue": (
        [
            {"tests/a_test.lua": COUNTER % "pcall(error, 'x')"},
            hook("PostInstall", COUNTER % "try(error)", top="local function try(f) return pcall(f) end"),
        ],
        [
            {"tests/a_test.lua": COUNTER % code}
            for code in ("xpcall(error, tostring) local _ = pcall", "pcall(plugin.Available, plugin, {})")
        ]
        + [{"tests/a_test.lua": "local n pcall(function() n = 1 error() end) use(n)"}],
    ),
    "mise-missing": (
        [
            *(
                available(code)
                for code in (
                    "goto on ::on::",
                    "debug.traceback()",
                    'os.setenv("A", "b")',
                    "printTable({})",
                    "local _ = VFOX_NAVIGATOR.userAgent",
                    'require("fs")',
                    'require("vfox.archiver")',
                    *(f'require("vfox.strings").{name}("a", "b")' for name in ("fields", "trim_prefix", "trim_suffix")),
                    'require("html").parse("<p>"):find("p"):last()',
                    'require("html").parse("<p>"):find("p"):html()',
                    "local _ = RUNTIME.libc",
                    "local _ = ctx.nothing",
                )
            ),
            package(before="local _ = ctx.runtimeVersion"),
        ],
        [available('if debug then debug.traceback() end local _ = ctx.args, RUNTIME.osType, pcall(require, "fs")')],
    ),
    "mise-pcall-http": (
        [available('assert(pcall(require("http").get, { url = up.url .. "/index" }))')],
        [available('pcall(require("json").decode, "1")')],
    ),
    "mise-ignored": (
        [
            hook("PreUse", 'error("called")'),
            hook("PreUse", 'return { version = "1.0.0" }'),
            hook("PostInstall", "assert(ctx.rootPath == ctx.sdkInfo.demo.path)"),
            hook("ParseLegacyFile", "return { version = ctx.strategy }"),
        ],
        [
            hook("PreUse", ""),
            hook("PreUse", "local version = ctx.version return { version = version }"),
            hook("PostInstall", "print(ctx.sdkInfo)"),
            hook("PreUninstall", "print(1)"),
        ],
    ),
    "mise-package": (
        [
            package('md5 = ""'),
            package('sha256 = ""'),
            package(url='""'),
            package(url='"/a/local/file"'),
            package('headers = { ["X-Key"] = "k" }'),
            package('addition = { { name = "extra", url = up.url .. "/extra" } }'),
        ],
        [package("headers = {}, sha256 = nil"), package(f'md5 = "{DIGEST[:32]}"')],
    ),
    "mise-differs": (
        [
            available('if up.index().yanked then error("yanked") end'),
            available('assert(up.get("/index").headers["X-Latest"])'),
            hook("Available", ANCHORS % "table.insert(found, a:text())"),
            hook("Available", ANCHORS % 'found[i] = a:attr("href")'),
            hook("Available", 'return up.rows({ require("vfox.strings").trim("v1.0", "v") })'),
        ],
        [
            hook("Available", ANCHORS % 'table.insert(found, (a:attr("href")))'),
            available('assert(type(up.index().yanked) ~= "string")'),
        ],
    ),
    "dead-url": ([package(url='up.url .. "/gone"')], [package(url='up.url .. "/refuses-head"')]),
}
