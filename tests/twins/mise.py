"""Twins for the rules about what differs on mise."""

from faulty import DIGEST, GET, after_install, available, env_plugin, hook, on_unix, package

ANCHORS = 'local found = {} require("html").parse(up.get("/page").body):find("a"):each(function(i, a) %s end) return up.rows(found)'

FAULTY = {}
SOUND = {}

FAULTY["mise-missing"] = {
    "goto": ("hooks/available.lua:3", available("goto on ::on::")),
    "debug": ("hooks/available.lua:3", available("debug.traceback()")),
    "os.setenv": ("hooks/available.lua:3", available('os.setenv("A", "b")')),
    "printTable": ("hooks/available.lua:3", available("printTable({})")),
    "VFOX_NAVIGATOR": ("hooks/available.lua:3", available("local _ = VFOX_NAVIGATOR.userAgent")),
    "fs": ("hooks/available.lua:3", available('require("fs")')),
    "vfox.archiver": ("hooks/available.lua:3", available('require("vfox.archiver")')),
    "strings.fields": ("hooks/available.lua:3", available('require("vfox.strings").fields("a", "b")')),
    "strings.trim_prefix": ("hooks/available.lua:3", available('require("vfox.strings").trim_prefix("a", "b")')),
    "strings.trim_suffix": ("hooks/available.lua:3", available('require("vfox.strings").trim_suffix("a", "b")')),
    "a selection's last": ("hooks/available.lua:3", available('require("html").parse("<p>"):find("p"):last()')),
    "a selection's html": ("hooks/available.lua:3", available('require("html").parse("<p>"):find("p"):html()')),
    "a field of RUNTIME": ("hooks/available.lua:3", available("local _ = RUNTIME.libc")),
    "a field of ctx": ("hooks/available.lua:3", available("local _ = ctx.nothing")),
    "ctx.runtimeVersion": ("hooks/pre_install.lua:3", package(before="local _ = ctx.runtimeVersion")),
}
SOUND["mise-missing"] = {
    "tested first, or inside pcall": available(
        'if debug then debug.traceback() end local _ = ctx.args, RUNTIME.osType, pcall(require, "fs")'
    ),
}


def on_mise(code):
    return available(f'local is_mise = pcall(require, "cmd") if is_mise then {code} end')


FAULTY["mise-newer"] = {
    "checksum": ("hooks/available.lua:3", on_mise('require("checksum")')),
    "mise.cache": ("hooks/available.lua:3", on_mise('require("mise.cache").disable()')),
    "file.mkdir": ("hooks/available.lua:3", on_mise('require("file").mkdir(".")')),
    "cacheDirPath, though tested for nil": ("hooks/available.lua:3", available("if RUNTIME.cacheDirPath then end")),
    "a module that is hidden": ("hooks/available.lua:3", available('require("checksum")') | {"lib/checksum.lua": ""}),
}
SOUND["mise-newer"] = {
    "inside pcall": available('pcall(require, "checksum") pcall(function() return RUNTIME.cacheDirPath end)'),
    "tested first": on_mise('local own = require("file") if own.mkdir then own.mkdir(".") end'),
}

FAULTY["mise-pcall-http"] = {
    "http.get": (
        "hooks/available.lua:3",
        available('assert(pcall(require("http").get, { url = up.url .. "/index" }))'),
    ),
}
SOUND["mise-pcall-http"] = {
    "json.decode": available('pcall(require("json").decode, "1")'),
}

FAULTY["mise-ignored"] = {
    "a PreUse that raises": ("hooks/pre_use.lua:2", hook("PreUse", 'error("called")')),
    "a PreUse that picks a version": ("hooks/pre_use.lua:2", hook("PreUse", 'return { version = "1.0.0" }')),
    "rootPath": ("hooks/post_install.lua:3", hook("PostInstall", "assert(ctx.rootPath == ctx.sdkInfo.demo.path)")),
    "strategy": ("hooks/parse_legacy_file.lua:3", hook("ParseLegacyFile", "return { version = ctx.strategy }")),
}
SOUND["mise-ignored"] = {
    "an empty PreUse": hook("PreUse", ""),
    "a PreUse that hands the version back": hook("PreUse", "local version = ctx.version return { version = version }"),
    "sdkInfo": hook("PostInstall", "print(ctx.sdkInfo)"),
    "PreUninstall": hook("PreUninstall", "print(1)"),
}

FAULTY["mise-package"] = {
    "an empty md5": ("hooks/pre_install.lua:2", package('md5 = ""')),
    "an empty sha256": ("hooks/pre_install.lua:2", package('sha256 = ""')),
    "an empty url": ("hooks/pre_install.lua:2", package(url='""')),
    "a local url": ("hooks/pre_install.lua:2", package(url='"/a/local/file"')),
    "headers": ("hooks/pre_install.lua:2", package('headers = { ["X-Key"] = "k" }')),
    "an addition": ("hooks/pre_install.lua:2", package('addition = { { name = "extra", url = up.url .. "/extra" } }')),
}
SOUND["mise-package"] = {
    "no headers and no checksum": package("headers = {}, sha256 = nil"),
    "an md5": package(f'md5 = "{DIGEST[:32]}"'),
}

FAULTY["mise-differs"] = {
    "a JSON null is tested for truth": (
        "hooks/available.lua:3",
        available('if up.index().yanked then error("yanked") end'),
    ),
    "a header's name in capitals": ("hooks/available.lua:3", available('assert(up.get("/index").headers["X-Latest"])')),
    "the text of a nested element": (
        "hooks/available.lua:2",
        hook("Available", ANCHORS % "table.insert(found, a:text())"),
    ),
    "the index that each gives": ("hooks/available.lua:2", hook("Available", ANCHORS % 'found[i] = a:attr("href")')),
    "strings.trim": (
        "hooks/available.lua:2",
        hook("Available", 'return up.rows({ require("vfox.strings").trim("v1.0", "v") })'),
    ),
}
SOUND["mise-differs"] = {
    "an attribute": hook("Available", ANCHORS % 'table.insert(found, (a:attr("href")))'),
    "a JSON null whose type is tested": available('assert(type(up.index().yanked) ~= "string")'),
}

HTTP, CMD = 'local http = require("http")', 'local cmd = require("cmd")'
DOCS = '{ url = up.url .. "/demo-docs.zip" }, dir .. "/docs.zip"'
FAULTY["mise-raises"] = {
    "curl for the same URL": (
        "hooks/post_install.lua:3",
        after_install(
            f'if http.download_file({DOCS}) then os.execute("curl -O https://a.test/demo-docs.zip") error("no") end',
            HTTP,
        ),
    ),
    "a second source for a download": (
        "hooks/post_install.lua:3",
        after_install(
            f'if http.download_file({DOCS}) then\nhttp.download_file({{ url = up.url .. "/demo-b.zip" }}, dir .. "/b") end',
            HTTP,
        ),
    ),
    "curl for a second source": (
        "hooks/post_install.lua:3",
        after_install(
            f'if http.download_file({DOCS}) then os.execute("curl -O https://b.test/a") error("no") end', HTTP
        ),
    ),
    "an optional download": (
        "hooks/post_install.lua:3",
        after_install(f'if http.download_file({DOCS}) then print("no docs") end', HTTP),
    ),
    "a second source for a list": ("hooks/available.lua:3", available(GET + 'if e then up.get("/page") end')),
    "a word that only success prints": (
        "hooks/post_install.lua:3",
        on_unix('assert(cmd.exec("demo login && echo IN"):find("IN"), "log in")', CMD),
    ),
    "a test for a file": (
        "hooks/post_install.lua:3",
        on_unix('print(cmd.exec("test -d /opt/demo && echo yes") ~= "")', CMD),
    ),
    "a look for a program": (
        "hooks/post_install.lua:3",
        on_unix('if cmd.exec("which make") == "" then error("install make") end', CMD),
    ),
    "a command's result as a truth": (
        "hooks/post_install.lua:4",
        on_unix('local ok = cmd.exec("make")\nif not ok then error("no") end', CMD),
    ),
}
SOUND["mise-raises"] = {
    "a last word that is only printed": on_unix(
        'local out = cmd.exec("make && echo done") print("make: " .. out)', CMD
    ),
    "the failure is only raised": after_install(
        f"local err = http.download_file({DOCS}) if err then error(err) end", HTTP
    ),
    "try_download_file": after_install(f'if not http.try_download_file({DOCS}) then print("no docs") end', HTTP),
    "a second source that a status leads to": available(GET + 'if e or r.status_code ~= 200 then up.get("/page") end'),
    "a line that always succeeds": on_unix('print(cmd.exec("demo login && echo IN || true"):find("IN"))', CMD),
    "inside pcall": on_unix('print(pcall(cmd.exec, "demo login && echo IN"))', CMD),
    "a program's path is only used": on_unix('print(cmd.exec("which make"))', CMD),
    "an output that is tested and used": on_unix('local out = cmd.exec("make") if out then print(out) end', CMD),
}

BRANCH = 'local ok, out = pcall(require("cmd").exec, "%s") return { env = { ok and { key = "B", value = out } or nil }, cacheable = %s }'
REGION = 'local r = require("http").try_get({ url = up.url .. "/sum" }) local ok = r and r.status_code == 200 return { env = { ok and { key = "R", value = "a" } or nil }, cacheable = %s }'
FAULTY["cached-failure"] = {
    "with an empty value": (
        "hooks/mise_env.lua:2",
        env_plugin(BRANCH.replace("or nil", 'or { key = "B", value = "" }') % ("git branch", "true")),
    ),
    "of a command whose real output it needs": (
        "hooks/mise_env.lua:2",
        env_plugin(
            'local ok, out = pcall(require("cmd").exec, "vault read") '
            'return { env = ok and require("json").decode(out) or {}, cacheable = true }'
        ),
    ),
    "of a command": ("hooks/mise_env.lua:2", env_plugin(BRANCH % ("git branch", "true"))),
    "of a request": ("hooks/mise_env.lua:2", env_plugin(REGION % "true")),
}
SOUND["cached-failure"] = {
    "a command that can't fail": env_plugin(BRANCH % ("git config a.b || true", "true")),
    "only success is cached": env_plugin(BRANCH % ("git branch", "ok")),
    "a 404 is cached": env_plugin(REGION % "ok or (r ~= nil and r.status_code == 404)"),
}
