"""Each kind of fault in several styles, beside sound code that looks like it. All of it is model-written."""

import json

import pytest
from faulty import DIGEST, METADATA, SOUND, available, hook, listing, package, path_entry, upstream
from support import write_tree

from vfox_sdk import Response, Router, check_plugin

FOLDER = "local dir = ctx.sdkInfo.demo.path "
NOT_ON_WINDOWS = 'if RUNTIME.osType == "windows" then return end '
ONLY_ON_WINDOWS = 'if RUNTIME.osType ~= "windows" then return end '
FILE = '"/demo-" .. ctx.version .. "-" .. RUNTIME.osType .. ".zip"'
SYSTEMS, VERSIONS = ("linux", "darwin", "windows"), ("2.0.0", "1.10.0", "1.9.0")
NAMES = [f"demo-{version}-{system}.zip" for version in VERSIONS for system in SYSTEMS]
ROUTES = {
    "/bsd-sums": "".join(f"SHA256 ({name}) = {DIGEST}\n" for name in NAMES),
    "/starred-sums": "".join(f"{DIGEST} *./dist/{name}\r\n" for name in NAMES),
    "/other-sums": "".join(f"{DIGEST}  {name}.sig\n" for name in NAMES),
    "/assets": json.dumps([{"name": name, "uploader": {"id": 1}, "digest": f"sha256:{DIGEST}"} for name in NAMES]),
    "/assets-without": json.dumps([{"name": name, "commit": DIGEST[:40], "digest": None} for name in NAMES]),
    "/by-name": json.dumps({name: {"checksums": {"sha256": DIGEST}} for name in NAMES}),
    "/tags": Response(200, '["2.0.0"]', {"Link": '</x/9/tags?page=9>; rel="last", </x/9/tags?page=2>; rel="next"'}),
    "/tags?page=2": Response(200, '["1.9.0"]', {"Link": '</tags?page=1>; rel="prev"'}),
    "/tags?per_page=1": Response(200, '["2.0.0"]', {"Link": '</tags?per_page=1&page=2>; rel="next"'}),
    "/cursor": '{"results": ["2.0.0"], "next": "https:\\/\\/a.test\\/cursor?after=2"}',
    "/npm": '{"results": ["2.0.0"], "dist-tags": {"next": "3.0.0-beta.1"}}',
    "/token": '{"results": ["2.0.0"], "nextPageToken": "Cg4"}',
    "/token?pageToken=Cg4": '{"results": ["1.9.0"], "nextPageToken": ""}',
    "/gitlab": Response(200, '["2.0.0"]', {"X-Next-Page": "2"}),
    "/bucket": "<Result><IsTruncated>true</IsTruncated><Prefix>2.0.0/</Prefix></Result>",
    "/renamed": Response(301, "", {"Location": "/tags"}),
    "/renamed?page=2": '["1.9.0"]',
    "/past-the-end": Response(200, "[]", {"Link": '</past-the-end?page=3>; rel="next"'}),
    "/table": "".join(f"<tr><td>{name}</td><td>12 MB</td><td>{DIGEST}</td></tr>" for name in NAMES),
    "/links": "".join(f'<a href="/{DIGEST[:40]}/{name}">{name}</a>\n' for name in NAMES),
    "/by-platform": json.dumps({"linux-x64": DIGEST, "macos-x64": DIGEST[::-1]}),
    "/jars": json.dumps([{"version": "0.1.0", "file": "demo-all.jar", "sha256": DIGEST}]),
    "/list.json": '{"results": ["2.0.0"], "next": "/list-2.json"}',
    "/manual": '{"results": ["2.0.0"], "next": "https://a.test/upgrade/3"}',
    "/commits": "".join(f"{DIGEST[:40]} add {name}\n" for name in NAMES),
    "/folders": "Parent/ 2.0.0/ 1.9.0/",
    "/newest": "stable 2.0.0 1.9.0",
}


def after_install(code, top=""):
    return hook("PostInstall", FOLDER + code, top)


def on_unix(code, top=""):
    return after_install(NOT_ON_WINDOWS + code, top)


def on_windows(code):
    return after_install(ONLY_ON_WINDOWS + code)


def in_test(code):
    return {"tests/a_test.lua": code}


def library(code):
    return {"lib/util.lua": f"local M = {{}}\n{code}\nreturn M\n"}


UTIL = 'local util = require("util")'
CLASS = "M.__index = M function M.new() local self = setmetatable({}, M) self.system = OS_TYPE return self end\n"
DOWNLOAD = 'local function download(path) return require("http").download_file({ url = up.url .. path }, "file") end'


def listed_from(path, names='require("json").decode(body)'):
    return hook("Available", f'local body = up.get("{path}").body return up.rows({names} or {{}})')


def words_of(path, pattern):
    return hook(
        "Available",
        f'local names = {{}} for name in up.get("{path}").body:gmatch("{pattern}") do names[#names + 1] = name end return up.rows(names)',
    )


def unverified(path):
    return package(before=f'up.get("{path}")', url=f"up.url .. {FILE}")


def mirrored(expression, before=""):
    return package(before=before, url=f'{expression} .. "demo-" .. ctx.version .. ".zip"')


def legacy(version):
    reader = 'local file = assert(io.open(ctx.filepath, "rb")) local text = file:read("*a") file:close() '
    metadata = {"metadata.lua": METADATA + 'PLUGIN.legacyFilenames = { ".demo-version", "demo.json" }'}
    return metadata | hook("ParseLegacyFile", f"{reader} return {{ version = {version} }}")


WITH_NPM = package('addition = { { name = "npm", version = "9.0.0", url = up.url .. "/demo-npm.zip" } }')
FLAVOURED = listing("2.0.0", "1.10.0", "1.9.0", "1.8.0", "1.5.0-lite+7", "1.4.0", "1.1.0")

# For each rule: faulty code, then sound code.
TWINS = {
    "undefined-global": (
        [
            on_unix("if ctx.nothing then cleanup(dir) end"),
            on_unix("util.a()", UTIL) | library("function M.a() return b() end local function b() end"),
            on_unix("util.a()", UTIL) | library("function M.a() return self.name end"),
            path_entry('ctx.path .. (subfolder or "/bin")'),
            on_unix('if verbose then print("x") end'),
            on_unix("for _, name in ipairs({}) do print(name) end print(name)"),
            on_unix('if dir == "" then json.decode("1") end'),
            on_unix("if MIRROR then print(MIRROR) end", UTIL) | library('local MIRROR = "a"'),
            on_unix("if DEMO_VERBOSEE then print(1) end DEMO_VERBOSE = true"),
            on_unix("print(Shared.x)") | {"lib/never_required.lua": "Shared = {}"},
            on_unix("if util.Fast and Fast then print(1) end", UTIL) | library("M.Fast = true"),
            on_unix("print(Other.x)", 'rawset(_G, "Made", 1)'),
        ],
        [
            on_unix("print(Shared.x)", UTIL) | library("_G.Shared = {}"),
            on_unix("print(Late)", UTIL) | library("function M.a() Late = 1 end"),
            on_unix("print(Made)", '_G["Ma" .. "de"] = 1'),
            on_unix('if DEMO_TRACE then DEMO_TRACE("x") end local _ = jit and jit.version, (table.unpack or unpack)'),
            on_unix("if on_progress then on_progress() end"),
            on_unix('if type(on_install) == "function" then on_install() end'),
            on_unix("repeat local done = true until done local t = { name = 1 } print(t.name, self.name)"),
            on_unix("local function f(...) return arg, f end print(OS_TYPE, ARCH_TYPE, PLUGIN, RUNTIME, printTable)"),
            on_unix('require("ext" .. "ra") print(Extra)') | {"lib/extra.lua": "Extra = 1"},
            on_unix("print(Made.x)", 'rawset(_G, "Made", {})'),
            on_unix("if fake_clock then print(1) end") | in_test("fake_clock = {}"),
            on_unix('local say = printf or print say("a")'),
        ],
    ),
    "unknown-field": (
        [
            hook("PostInstall", "print(ctx.path)"),
            hook("PostInstall", 'local c = ctx print(c["version"])'),
            path_entry('ctx.path .. "/bin", name = tostring(ctx.version or "unknown")'),
            path_entry('ctx.path .. "/bin"', "print(ctx.main.root)"),
            path_entry('ctx.path .. "/bin"', "local sdk = ctx.sdkInfo[PLUGIN.name] print(sdk.installPath)"),
            hook("PreUninstall", "util.clean(ctx)", UTIL)
            | library("function M.clean(context) print(context.path) end"),
            path_entry('ctx.path .. "/bin"', "if ctx.sdkInfo.npm then print(1) end") | WITH_NPM,
            {"hooks/pre_use.lua": "PLUGIN.PreUse = function(_, request) print(request.installed) end"},
            path_entry('ctx.path .. "/bin"', "if ctx.installPath then print(1) end"),
            hook("PreUninstall", 'require("util")(ctx)') | {"lib/util.lua": "return function(c) print(c.path) end"},
            hook("PostInstall", "for _, sdk in pairs(ctx.sdkInfo) do print(sdk.root) end"),
            hook("PostInstall", 'print(ctx.sdkInfo["demo-lang"])'),
            hook("PostInstall", 'if RUNTIME.os == "linux" then print(1) end'),
            hook("PreUninstall", 'local NAME = "npm" print((ctx.sdkInfo[NAME] or {}).path)') | WITH_NPM,
            {"hooks/pre_use.lua": "local function use(_, request) print(request.installed) end PLUGIN.PreUse = use"},
        ],
        [
            path_entry('ctx.path .. "/bin"', "print(ctx.version or ctx.main.version)"),
            path_entry(
                'ctx.path .. "/bin"', "local version = ctx.version if not version then version = ctx.main.version end"
            ),
            path_entry('ctx.path .. "/bin"', "local options = ctx.options or {} print(ctx.options and ctx.options.a)"),
            path_entry('ctx.path .. "/bin"', "ctx.seen = true print(ctx.seen, ctx.sdkInfo.demo.note)"),
            path_entry('ctx.path .. "/bin"', "local function f(ctx) return ctx.anything end f({})"),
            hook("PostInstall", "print(ctx.sdkInfo.npm.path)") | WITH_NPM,
            hook("PreUse", "local sdk = ctx.installedSdks[ctx.version] print(sdk and sdk.path, ctx.previousVersion)"),
            hook("PostInstall", "local unused = ctx.anything print(RUNTIME.envType)"),
            hook("PreUninstall", 'local npm, dir = ctx.sdkInfo.npm, "npm" if npm then dir = npm.path end print(dir)')
            | WITH_NPM,
            hook("PostInstall", 'local old = ctx.sdkInfo["demo-legacy"] if old then print(old.path) end'),
        ],
    ),
    "impossible-platform": (
        [
            available('if OS_TYPE == "macos" then print(1) end'),
            available('local cpu = RUNTIME.archType if "x86_64" == cpu then print(1) end'),
            available('local r = RUNTIME if r.archType:lower() ~= "aarch64" then print(1) end'),
            available("print(({ Linux = 1, Darwin = 2 })[RUNTIME.osType])"),
            available('if util.system() == "Darwin" then print(1) end', UTIL)
            | library("function M.system() return RUNTIME.osType end"),
            available("print(util.suffix(RUNTIME.osType))", UTIL)
            | library('function M.suffix(system) return system == "win32" and ".exe" or "" end'),
            available('if RUNTIME.osType:find("Windows") then print(1) end'),
            available(
                'local a = RUNTIME.archType if a == "amd64" then a = "x64" elseif a == "aarch64" then a = "arm" end'
            ),
            available('local function is(name) return RUNTIME.osType == name end print(is("osx"))'),
            available('print(RUNTIME.osType == "arm64")'),
            available('print(OS_TYPE == "window")'),
            available('SYSTEM = RUNTIME.osType print(SYSTEM == "macOS")'),
            available('local function is_mac(runtime) return runtime.osType == "Darwin" end is_mac(RUNTIME)'),
            available('print(util.host().os == "win32")', UTIL)
            | library("function M.host() return { os = RUNTIME.osType } end"),
            available("print(util.SUFFIXES[OS_TYPE])", UTIL) | library('M.SUFFIXES = { Windows = ".exe" }'),
            available('print(util.has({ "Linux" }, OS_TYPE))', UTIL) | library("function M.has() end"),
            available('if OS_TYPE == "windows" then print(1) end if OS_TYPE == "Windows" then print(2) end'),
            available("util.new():show()", UTIL)
            | library(CLASS + 'function M:show() print(self.system == "Linux") end'),
            available(
                'local key = OS_TYPE .. "-" .. ARCH_TYPE print(({ ["linux-amd64"] = 1, ["macos-arm64"] = 2 })[key])'
            ),
        ],
        [
            available(
                'local a = RUNTIME.archType if a == "amd64" then a = "x86_64" end if a == "x86_64" then print(1) end'
            ),
            available('if RUNTIME.osType:upper() == "WINDOWS" or RUNTIME.osType:find("win") then print(1) end'),
            available('local a = RUNTIME.archType if a == "x86_64" then a = "amd64" end'),
            available('print(({ amd64 = "x64", x86_64 = "x64", aarch64 = "arm64" })[RUNTIME.archType])'),
            available('if util.system() == "macos" then print(1) end', UTIL)
            | library(
                'function M.system() if RUNTIME.osType == "darwin" then return "macos" end return RUNTIME.osType end'
            ),
            available('local s = ({ darwin = "macos" })[RUNTIME.osType] or RUNTIME.osType print(s == "macos")'),
            available('local function is_mac(s) return s == "osx" end is_mac(RUNTIME.osType) is_mac("osx")'),
            available(
                'local s if RUNTIME.osType == "darwin" then s = "mac" else s = RUNTIME.osType end print(s == "mac")'
            ),
            available(
                'if ARCH_TYPE == "x86_64" then print(1) elseif ARCH_TYPE == "arm64" then print(2) else print(1) end'
            ),
            available('print(OS_TYPE == "Windows" or os.getenv("OS") == "Windows_NT")'),
            available('if OS_TYPE == "windows" then print(1) end if OS_TYPE == "Windows" then print(1) end'),
            available('local function is(name) return OS_TYPE == name end print(is("osx") or is("darwin"))'),
            available('local host, file = { os = OS_TYPE }, {} print(host.os, file.os == "macos")'),
            available(
                'local host = { os = OS_TYPE } if host.os == "darwin" then host.os = "mac" end print(host.os == "mac")'
            ),
            available('local s = OS_TYPE if s == "Linux" then s = s:lower() end'),
            available('print(util.pick(ARCH_TYPE, { "x86_64", "aarch64" }))', UTIL) | library("function M.pick() end"),
            available('local cpu = ({ amd64 = "x64" })[ARCH_TYPE] or "" print(OS_TYPE .. "-" .. cpu == "linux-x64")'),
        ],
    ),
    "exit-status": (
        [
            on_unix('assert(os.execute("make"), "make failed")'),
            on_unix('local ok, _, code = os.execute("make") if not ok then error(tostring(code)) end'),
            on_unix('if os.execute("make") then print(1) else error("no") end'),
            on_unix('local run = os.execute local _ = run("make") or error("no")'),
            on_unix('if os.execute("make") ~= true then error("no") end'),
            on_unix('if not util.run("make") then error("no") end', UTIL)
            | library("function M.run(c) return os.execute(c) end"),
            on_unix(
                'local ok if dir == "" then ok = os.execute("a") else ok = os.execute("b") end if not ok then error("no") end'
            ),
            on_unix(
                'local function must(ok) if not ok then error("no") end end must(os.execute("a")) must(os.execute("b"))'
            ),
            on_unix(
                'local ok = os.execute("a") if ok ~= 0 then error("a") end ok = os.execute("b") if not ok then error("b") end'
            ),
            on_unix('local ok = os.execute("a") and os.execute("b") print(ok)'),
            on_unix('local result = { ok = os.execute("a") } assert(result.ok)'),
            on_unix('local _, ok = pcall(os.execute, "a") assert(ok)'),
            on_unix('local ok = dir == "" or os.execute("a") assert(ok)'),
            on_unix('local ok = os.execute("a") if not ok and ok ~= 0 then error("no") end'),
            on_unix('assert(util.run("a"))', UTIL) | library("M.run = os.execute"),
            on_unix('assert(util.new():run("a"))', UTIL)
            | library(CLASS + "function M:run(c) return os.execute(c) end"),
            on_unix('local ok = false if dir ~= "" then ok = os.execute("a") end assert(ok)'),
        ],
        [
            on_unix('local s = os.execute("make") if not (s == 0 or s == true) then error("no") end'),
            on_unix('local s = os.execute("make") if not s or s > 0 then error("no") end'),
            on_unix('if not util.run("make") then error("no") end', UTIL)
            | library("function M.run(c) return os.execute(c) == 0 end"),
            on_unix('local ok = os.execute("make") ok = ok == 0 if not ok then error("no") end'),
            on_unix(
                'local function good(s) return s == 0 or s == true end if not good(os.execute("a")) then error("no") end'
            ),
            on_unix('local s = os.execute("a") if type(s) == "number" then s = s == 0 end assert(s, "no")'),
            on_unix('assert(os.execute("make") == 0, "no") os.execute("true") print((os.execute("a") or 1) == 0)'),
            on_unix('local SUCCESS = 0 local s = os.execute("a") if s and s ~= SUCCESS then error("no") end'),
            on_unix('local function good(s) return s == 0 end local s = os.execute("a") assert(s and good(s))'),
            on_unix('local s = os.execute("a") assert(s ~= nil and s % 256 == 0)'),
        ],
    ),
    "unquoted-path": (
        [
            on_unix("""os.execute("bash -lc 'cd " .. dir .. " && make'")"""),
            on_unix("""os.execute([[sh -c 'cd $1' sh "]] .. dir .. '"')"""),
            on_unix("""os.execute('env A=1 /bin/sh -e -c "ls ' .. dir .. '"')"""),
            on_unix("""os.execute('eval "ls ' .. dir .. '"')"""),
            on_unix("""os.execute('echo "$(ls ' .. dir .. ')"')"""),
            on_unix("""os.execute("sh -c " .. "'" .. "ls " .. dir .. "'")"""),
            on_unix('if os.execute("make") ~= 0 then os.execute("rm -r " .. dir) end'),
            on_unix('for name in io.popen("ls"):lines() do os.execute("strip " .. dir .. "/" .. name) end'),
            on_unix("""if io.popen("ls *.jdk"):read("*a"):find("%.jdk") then os.execute("ls " .. dir) end"""),
            on_unix('if io.popen("test -f x && echo yes"):read("*l") == "yes" then os.execute("ls " .. dir) end'),
            on_unix("""local zip = dir .. "/a.zip" assert(not require("http").download_file({ url = up.url .. "/demo-a.zip" }, zip))
                assert(not require("vfox.archiver").decompress(zip, dir)) os.execute("ls " .. dir)"""),
            on_windows("""os.execute('powershell -NoProfile -Command "Expand-Archive ' .. dir .. '"')"""),
            on_windows("""os.execute('powershell -Command Remove-Item "' .. dir .. '"')"""),
            on_windows("""os.execute('cmd /c "mkdir ' .. dir .. '"')"""),
            on_unix("""os.execute('${SHELL:-sh} -c "cd ' .. dir .. '"')"""),
            on_unix('os.execute("bash <<EOF\\ncd " .. dir .. "\\nEOF")'),
            on_unix('if io.popen("file demo"):read("*a"):find("ELF %d+") then os.execute("strip " .. dir) end'),
            on_unix(
                'assert(os.execute("cmake") == 0)\nif os.execute("make") ~= 0 then os.execute("rm -r " .. dir) end'
            ),
        ],
        [
            on_unix("""os.execute('sh -c "cd \\'' .. dir .. '\\' && make"')"""),
            on_unix("""os.execute('bash -c "cd \\\\"' .. dir .. '\\\\""')"""),
            on_unix("""os.execute('D="' .. dir .. '"; ls "$D" "$(dirname "' .. dir .. '")"')"""),
            on_unix("""os.execute("ls " .. dir:gsub(" ", "\\\\ "))"""),
            on_unix("""os.execute("cat <<EOF\\nprefix=" .. dir .. "\\nEOF\\n# in " .. dir)"""),
            on_unix("""os.execute(("sh %q --prefix=%q"):format(dir .. "/install.sh", dir))"""),
            on_windows("""os.execute('powershell -Command "Expand-Archive \\'' .. dir .. '\\'"')"""),
            on_windows("""os.execute('powershell -Command "& { Remove-Item \\\\"' .. dir .. '\\\\" }"')"""),
            on_windows("""os.execute('powershell -File "' .. dir .. '/a.ps1" "' .. dir .. '"')"""),
            on_windows("""os.execute('""' .. dir .. '/a.exe" /D "' .. dir .. '""')"""),
            on_windows("""os.execute('cmd.exe /d /s /c ""' .. dir .. '/a.exe" --init"')"""),
            on_windows("""os.execute('cmd /c "' .. dir .. '/a.exe" --init') os.execute("cd /d " .. dir)"""),
            on_windows("""os.execute('cmd /c "cd /d "' .. dir .. '" && copy a "' .. dir .. '""')"""),
            on_windows("""os.execute('%ComSpec% /s /c "copy a "' .. dir .. '""')"""),
        ],
    ),
    "unix-command": (
        [
            after_install("""os.execute('cd "' .. dir .. '" && rm -rf docs')"""),
            after_install("""os.execute('ln -s a "' .. dir .. '/b"')"""),
            after_install('io.popen("demo --version | grep demo"):close()'),
            after_install('os.execute("demo init >/dev/null")'),
            after_install('os.execute("sh install.sh")'),
            after_install("""if io.open(dir .. "/demo") then os.execute('chmod 755 "' .. dir .. '/demo"') end"""),
            hook("PreUninstall", """os.execute('rm -r "' .. ctx.main.path .. '/cache"')"""),
            after_install('os.execute("demo init || true")'),
            after_install('os.execute("if [ -d a ]; then demo; fi")'),
        ],
        [
            after_install('if package.config:sub(1, 1) == "/" then os.execute("chmod +x a") end'),
            after_install('if os.getenv("OS") ~= "Windows_NT" then os.execute("chmod +x a") end'),
            after_install('os.execute("chmod +x a")') | {"vfox-sdk.toml": 'platforms = ["linux/amd64"]'},
            after_install('os.execute("chmod +x a")') | package(before='assert(RUNTIME.osType ~= "windows", "no")'),
            on_windows("""os.execute('powershell -Command "rm a; ls | cat"') os.execute('bash -c "chmod +x a"')"""),
            on_windows(
                """os.execute("tar -xf a.zip && mkdir b && curl.exe -O c && find /i \\"a\\" d && echo rm >nul")"""
            ),
            after_install('os.execute("cp a b || copy a b")'),
            after_install('if os.execute("cp a b") ~= 0 then\nos.execute("copy a b") end'),
            after_install('if os.execute("where chmod") == 0 then os.execute("chmod +x a") end'),
        ],
    ),
    "next-page": (
        [
            listed_from("/tags"),
            listed_from("/cursor", '(require("json").decode(body) or {}).results'),
            listed_from("/token", '{ "2.0.0" }'),
            listed_from("/gitlab"),
            listed_from("/bucket", '{ "2.0.0" }'),
            listed_from("/list.json", '{ "2.0.0" }'),
        ],
        [
            listed_from("/tags", 'up.get("/tags?page=2") and require("json").decode(body)'),
            listed_from("/tags?per_page=1"),
            listed_from("/npm", '(require("json").decode(body) or {}).results'),
            listed_from("/token", 'up.get("/token?pageToken=Cg4") and { "2.0.0" }'),
            listed_from("/renamed", 'up.get("/renamed?page=2") and { "2.0.0" }'),
            listed_from("/past-the-end", '{ "2.0.0" }'),
            listed_from("/manual", '{ "2.0.0" }'),
        ],
    ),
    "not-a-version": (
        [
            words_of("/folders", "(%S+)/"),
            words_of("/newest", "%S+"),
            listing("sha256", "2.0.0", "1.0.0"),
            listing("win32", "x64", "2.0.0", "1.0.0"),
        ],
        [
            listing("2.0.0", "1.0.0", "docs"),
            listing("r27", "r26"),
            listing("stable", "2.0.0"),
            listing("jammy", "focal"),
            listing("v3", "2.0.0", "1.0.0"),
        ],
    ),
    "lost-checksum": (
        [
            *(unverified(path) for path in ("/bsd-sums", "/starred-sums", "/assets", "/by-name")),
            package(
                f'sha256 = RUNTIME.osType == "linux" and up.get("/bsd-sums") and "{DIGEST}" or nil',
                url=f"up.url .. {FILE}",
            ),
            unverified("/table"),
            package("""sha256 = require("json").decode(up.get("/by-platform").body)[OS_TYPE .. "-x64"]"""),
        ],
        [
            *(unverified(path) for path in ("/other-sums", "/assets-without")),
            unverified("/links"),
            package(before='up.get("/jars")', url='up.url .. "/demo-all.jar"'),
            unverified("/commits"),
        ],
    ),
    "mirror-slash": (
        [
            mirrored('(os.getenv("DEMO_DOWNLOADS") or up.url) .. "/"'),
            mirrored('(os.getenv("DEMO_MIRROR") or up.url .. "/")'),
            available('up.url = os.getenv("DEMO_INDEX") or up.url'),
            available("", top='up.url = os.getenv("DEMO_INDEX") or up.url'),
            mirrored('base .. "/"', 'local base = os.getenv("A_MIRROR") or os.getenv("B_MIRROR") or up.url'),
            after_install(
                'require("http").download_file({ url = (os.getenv("M") or up.url) .. "/demo-x" }, dir .. "/x")'
            ),
        ],
        [
            mirrored('(os.getenv("DEMO_MIRROR") or up.url):gsub("/$", "") .. "/"'),
            mirrored(
                "base",
                'local base = os.getenv("DEMO_MIRROR") or up.url if base:sub(-1) ~= "/" then base = base .. "/" end',
            ),
            mirrored('"https://" .. (os.getenv("DEMO_HOST") or "a.test") .. "/"'),
            mirrored('up.url .. "/"', 'print(os.getenv("DEMO_DEBUG"))'),
            mirrored('(os.getenv("DEMO_URL_PREFIX") or "") .. up.url .. "/"'),
        ],
    ),
    "legacy-file": (
        [
            legacy("text"),
            legacy('text:match("[^\\n]*")'),
            legacy('text:match("%d[%d.]*"):lower()'),
            legacy('#text > 0 and text:match("^%d[%d.]*"):lower() or nil'),
            # This keeps a byte-order mark.
            legacy('text:match("%S+")'),
        ],
        [legacy('text:match("%d[%d.]*")')],
    ),
    "empty-list": (
        [available('if RUNTIME.archType == "arm64" then return nil end')],
        [
            available('if RUNTIME.osType == "windows" then return {} end')
            | package(before='assert(RUNTIME.osType ~= "windows", "not for Windows")'),
            available('if RUNTIME.osType == "windows" then return {} end')
            | {"vfox-sdk.toml": 'platforms = ["linux/amd64"]'},
        ],
    ),
    "empty-on-fault": (
        [
            hook(
                "Available",
                'for _, path in ipairs({ "/index", "/index?again" }) do local ok, r = xpcall(function() return up.get(path) end, tostring) '
                'if ok and r.body:find("versions") then return up.rows({ "2.0.0" }) end end return {}',
            )
        ],
        [],
    ),
    "hook-error": (
        [
            package(before='if ctx.version == "2.0" then local _ = #nil end'),
            package(before='if ctx.version == "latest" then local _ = up.newest() end'),
            hook(
                "PreUse",
                'local major, minor, patch = ctx.version:match("(%d+)%.(%d+)%.(%d+)") print(major .. minor .. patch)',
            ),
            hook("PreUse", "print(select(2, next(ctx.installedSdks)).path)"),
            available('io.popen("mkdir cache"):close() print(({ linux = {} })[RUNTIME.osType].label)'),
            on_unix('local status, cause = os.execute("make") if status ~= 0 then error("make: " .. cause) end'),
            hook("EnvKeys", "return {}"),
            available('util.run("make cache") print(({ linux = {} })[RUNTIME.osType].label)', UTIL)
            | library('function M.run(line) return io.popen(line):read("*a") end'),
            package(version='ctx.version == "2.0" and {} or ctx.version'),
            on_windows('local util = require("util")\nutil.run("ver")\nprint(#nil)')
            | library('function M.run(line) return io.popen(line):read("*a") end'),
            after_install("""print(io.popen('"' .. dir .. '/demo" -v'):read("*a"), #({ linux = {} })[OS_TYPE])"""),
        ],
        [
            available(
                'if RUNTIME.osType == "windows" then error("no Windows build for statement-tool, attempt to index it") end'
            ),
            on_unix('print(io.open(dir .. "/VERSION"):read("*a"))'),
            path_entry('ctx.path .. "/bin"', 'print(os.getenv("PATH") .. ":")'),
            on_windows('print(require("util").run("ver"):match("%d+") + 1)')
            | library('function M.run(line) return io.popen(line):read("*a") end'),
            on_unix('local function show()\nprint(io.popen("cc -v"):read("*a"):match("%d+") + 1) end\nshow()'),
        ],
    ),
    "wrong-version": (
        [
            hook("PreUse", 'return { version = ctx.version:match("^[%d.]+") }') | FLAVOURED,
            hook("PreUse", 'return { version = (ctx.version:gsub("%+.*", "")) }') | FLAVOURED,
            package(version='ctx.version == "1.1" and "1.10.0" or ctx.version') | FLAVOURED,
        ],
        [hook("PreUse", 'return { version = (ctx.version:gsub("^v", "")) }') | FLAVOURED],
    ),
    "not-installable": (
        [
            package(before='assert(not ctx.version:find("lite"), "bad version")') | FLAVOURED,
            package(before='assert(RUNTIME.osType ~= "darwin", "no")')
            | {"vfox-sdk.toml": 'platforms = ["linux/arm64", "darwin/arm64"]'},
            package(before='local _ = ({ amd64 = {}, arm64 = {}, ["386"] = nil })[RUNTIME.archType].name'),
        ],
        [],
    ),
    "pcall-upvalue": (
        [
            in_test("local n = 0 os.execute = function() n = n + 1 end pcall(error) plugin:Run() assert(n == 1)"),
            in_test("local n = 0 load({ http = function() n = n + 1 end }) pcall(error) plugin:Run() assert(n == 1)"),
            in_test(
                "local n = 0 local function get() return n end local function show() print(get()) end pcall(error) n = 1 show()"
            ),
        ],
        [
            in_test("local n = 0 each(list, function() n = n + 1 end) pcall(error) other(n)"),
            in_test("local n = 0 local t = { get = function() return n end } t.get() pcall(error) n = 1 other(n)"),
            in_test("local n = 0 local function bump() n = n + 1 end each(list, bump) pcall(error) other(n)"),
            in_test(
                "local n = 0 function get() return n end local function show() get() end show() pcall(error) n = 1 other()"
            ),
        ],
    ),
    "dead-url": (
        [
            after_install('require("http").download_file({ url = up.url .. "/setup.msi" }, dir .. "/setup.msi")'),
            after_install('assert(not download("/setup.msi") or not download("/setup.exe"))', DOWNLOAD),
            package(url='up.url .. (ARCH_TYPE == "386" and "/x86/" or "/demo-") .. "a.zip"'),
            after_install('if download("/setup.msi") then error("no installer", 0) end', DOWNLOAD),
            after_install('if download("/setup.msi") then print("failed") end os.execute("msiexec /a file")', DOWNLOAD),
        ],
        [
            after_install('require("http").download_file({ url = up.url .. "/demo-setup.msi" }, dir .. "/setup.msi")'),
            package(
                url='up.url .. (RUNTIME.archType:find("64") and "/demo-" or "/gone-") .. (RUNTIME.archType == "arm64" and "arm" or "x64")'
            ),
            after_install('if download("/docs.zip") then print("no docs") end', DOWNLOAD),
            after_install('assert(not download("/setup.msi") or not download("/demo-setup.exe"))', DOWNLOAD),
            package(
                url='up.url .. (ARCH_TYPE == "386" and (OS_TYPE == "linux" and "/demo-x86" or "/x86") or "/demo-x64")'
            ),
        ],
    ),
}


def cases(is_faulty):
    return [
        pytest.param(rule, changes, id=f"{rule}-{number}")
        for rule, (faulty, sound) in TWINS.items()
        for number, changes in enumerate(faulty if is_faulty else sound)
    ]


def check(folder, changes, **options):
    fallback = upstream()
    http = Router({f"https://a.test{path}": answer for path, answer in ROUTES.items()})
    http.get("*/index?again", ROUTES["/npm"].replace("results", "versions")).get("*", fallback).head("*", fallback)
    return check_plugin(write_tree(folder, SOUND | changes), http=http, versions=2, **options)


@pytest.mark.parametrize(("rule", "changes"), cases(is_faulty=True))
def test_faulty(tmp_path, rule, changes):
    assert check(tmp_path, changes, select=rule).findings


@pytest.mark.parametrize(("rule", "changes"), cases(is_faulty=False))
def test_sound(tmp_path, rule, changes):
    report = check(tmp_path, changes, select=rule)
    assert report.findings == ()
    assert report.incomplete == ()


@pytest.mark.parametrize(
    ("native", "content_type", "is_found"),
    [
        ("*-darwin-aarch64.zip", "application/zip", True),
        ("*-darwin-universal.zip", "application/zip", True),
        ("*-darwin-aarch64.zip", "text/html", False),
        ("*-darwin-nothing.zip", "application/zip", False),
    ],
)
def test_an_intel_build_is_a_fault_only_beside_a_native_one(tmp_path, native, content_type, is_found):
    http = Router().get("*", upstream()).head(native, Response(200, "", {"Content-Type": content_type}))
    http.head("*-x86_64.zip", "").head("*", Response(404))
    changes = package(url='up.url .. "/demo-" .. ctx.version .. "-darwin-x86_64.zip"')
    plugin = write_tree(tmp_path, SOUND | changes | {"vfox-sdk.toml": 'platforms = ["darwin/arm64"]'})
    assert [finding.rule for finding in check_plugin(plugin, http=http, probe=True)] == ["emulated-build"] * is_found


def test_an_intel_build_with_no_processor_in_its_name(tmp_path):
    suffix = '(RUNTIME.archType == "arm64" and ctx.version ~= "1.9.0" and "-silicon" or "")'
    changes = package(url=f'up.url .. "/demo-" .. ctx.version .. {suffix} .. ".zip"')
    (finding,) = check(tmp_path, changes, select="emulated-build")
    assert finding.message.endswith("(https://a.test/demo-1.9.0-silicon.zip)")


def test_a_probe_finds_the_checksum_file_that_one_platform_passes_over(tmp_path):
    digest = f'RUNTIME.osType ~= "windows" and up.get({FILE} .. ".sha256").body or nil'
    plugin = write_tree(tmp_path, SOUND | package(f"sha256 = {digest}", url=f"up.url .. {FILE}"))
    http = Router({"*.sha256": DIGEST, "*": upstream()}).head("*", "")
    (finding,) = check_plugin(plugin, http=http, probe=True, select=["lost-checksum", "dead-url"], versions=1)
    assert finding.platforms == ("windows/amd64", "windows/arm64")


def test_the_newest_intel_build_is_found_outside_the_sample(tmp_path):
    processor = '(tonumber(ctx.version:match("%d")) > 5 and "arm64" or "x64")'
    changes = package(url=f'up.url .. "/demo-" .. ctx.version .. "-" .. {processor}')
    changes |= listing(*(f"{major}.0" for major in range(9, 0, -1))) | {"vfox-sdk.toml": 'platforms = ["darwin/arm64"]'}
    http = Router().head("*/demo-5.0-arm64", "").head("*", Response(404))
    (finding,) = check_plugin(write_tree(tmp_path, SOUND | changes), http=http, versions=2, select="emulated-build")
    assert finding.message.startswith("`5.0` gets an Intel build")


def test_a_command_is_reported_where_it_is_written_and_not_in_the_helper_that_runs_it(tmp_path):
    helper = library('function M.run(...) local line = string.format(...) .. " 2>&1"\nos.execute(line) end')
    changes = on_unix('util.run("ls %s", dir)\nutil.run("rm %s", dir)', UTIL) | helper
    report = check(tmp_path, changes, select="unquoted-path")
    assert [finding.location for finding in report] == ["hooks/post_install.lua:3", "hooks/post_install.lua:4"]


def test_no_call_sees_what_another_wrote(tmp_path):
    code = 'assert(not io.open(dir .. "/mark")) assert(io.open(dir .. "/mark", "w")):close() os.execute("ls " .. dir)'
    (finding,) = check(tmp_path, after_install(code), select="unquoted-path")
    assert len(finding.platforms) == 6
