"""Twins for the rules about names that nothing defines, or that the host does not know."""

from faulty import DIGEST, METADATA, UTIL, available, hook, in_test, library, on_unix, package, path_entry

WITH_NPM = package('addition = { { name = "npm", version = "9.0.0", url = up.url .. "/demo-npm.zip" } }')

FAULTY = {}
SOUND = {}

FAULTY["undefined-global"] = {
    "a call in a branch that never runs": (
        "hooks/post_install.lua:3",
        on_unix('if os.getenv("RARE") then cleanup(dir) end'),
    ),
    "a local function that is declared later": (
        "lib/util.lua:2",
        on_unix("util.a()", UTIL) | library("function M.a() return b() end local function b() end"),
    ),
    "self in a function with a dot": (
        "lib/util.lua:2",
        on_unix("util.a()", UTIL) | library("function M.a() return self.name end"),
    ),
    "a name with a fallback": ("hooks/env_keys.lua:3", path_entry('ctx.path .. (subfolder or "/bin")')),
    "a lower-case switch": ("hooks/post_install.lua:3", on_unix('if verbose then print("x") end')),
    "a loop's variable after the loop": (
        "hooks/post_install.lua:3",
        on_unix("for _, name in ipairs({}) do print(name) end print(name)"),
    ),
    "a module that is not required": ("hooks/post_install.lua:3", on_unix('if dir == "" then json.decode("1") end')),
    "a local of another file": (
        "hooks/post_install.lua:3",
        on_unix("if MIRROR then print(MIRROR) end", UTIL) | library('local MIRROR = "a"'),
    ),
    "a misspelt switch": (
        "hooks/post_install.lua:3",
        on_unix("if DEMO_VERBOSEE then print(1) end DEMO_VERBOSE = true"),
    ),
    "a global of a file that nothing loads": (
        "hooks/post_install.lua:3",
        on_unix("print(Shared.x)") | {"lib/never_required.lua": "Shared = {}"},
    ),
    "a module's field without its module": (
        "hooks/post_install.lua:3",
        on_unix("if util.Fast and Fast then print(1) end", UTIL) | library("M.Fast = true"),
    ),
    "another name than rawset makes": ("hooks/post_install.lua:3", on_unix("print(Other.x)", 'rawset(_G, "Made", 1)')),
}
SOUND["undefined-global"] = {
    "a field of _G": on_unix("print(Shared.x)", UTIL) | library("_G.Shared = {}"),
    "a global that a function sets": on_unix("print(Late)", UTIL) | library("function M.a() Late = 1 end"),
    "a computed name in _G": on_unix("print(Made)", '_G["Ma" .. "de"] = 1'),
    "names that are tested first": on_unix(
        'if DEMO_TRACE then DEMO_TRACE("x") end local _ = jit and jit.version, (table.unpack or unpack)'
    ),
    "an optional callback": on_unix("if on_progress then on_progress() end"),
    "a callback whose type is tested": on_unix('if type(on_install) == "function" then on_install() end'),
    "until's local, a table's key and a hook's self": on_unix(
        "repeat local done = true until done local t = { name = 1 } print(t.name, self.name)"
    ),
    "arg, a recursive local and the host's globals": on_unix(
        "local function f(...) return arg, f end print(OS_TYPE, ARCH_TYPE, PLUGIN, RUNTIME, printTable)"
    ),
    "a global of a module with a computed name": on_unix('require("ext" .. "ra") print(Extra)')
    | {"lib/extra.lua": "Extra = 1"},
    "a global that rawset makes": on_unix("print(Made.x)", 'rawset(_G, "Made", {})'),
    "a switch that a test sets": on_unix("if fake_clock then print(1) end") | in_test("fake_clock = {}"),
    "a function with a fallback": on_unix('local say = printf or print say("a")'),
}

FAULTY["unknown-field"] = {
    "ctx.path in PostInstall": ("hooks/post_install.lua:3", hook("PostInstall", "print(ctx.path)")),
    "through an alias and brackets": (
        "hooks/post_install.lua:3",
        hook("PostInstall", 'local c = ctx print(c["version"])'),
    ),
    "with a constant for a fallback": (
        "hooks/env_keys.lua:3",
        path_entry('ctx.path .. "/bin", name = tostring(ctx.version or "unknown")'),
    ),
    "a field of ctx.main": ("hooks/env_keys.lua:3", path_entry('ctx.path .. "/bin"', "print(ctx.main.root)")),
    "a field of an SDK": (
        "hooks/env_keys.lua:3",
        path_entry('ctx.path .. "/bin"', "local sdk = ctx.sdkInfo[PLUGIN.name] print(sdk.installPath)"),
    ),
    "in a library's function": (
        "lib/util.lua:2",
        hook("PreUninstall", "util.clean(ctx)", UTIL) | library("function M.clean(context) print(context.path) end"),
    ),
    "an addition in EnvKeys": (
        "hooks/env_keys.lua:3",
        path_entry('ctx.path .. "/bin"', "if ctx.sdkInfo.npm then print(1) end") | WITH_NPM,
    ),
    "a context with another name": (
        "hooks/pre_use.lua:1",
        {"hooks/pre_use.lua": "PLUGIN.PreUse = function(_, request) print(request.installed) end"},
    ),
    "in a test for truth": (
        "hooks/env_keys.lua:3",
        path_entry('ctx.path .. "/bin"', "if ctx.installPath then print(1) end"),
    ),
    "in a module that is a function": (
        "lib/util.lua:1",
        hook("PreUninstall", 'require("util")(ctx)') | {"lib/util.lua": "return function(c) print(c.path) end"},
    ),
    "in a loop over the SDKs": (
        "hooks/post_install.lua:3",
        hook("PostInstall", "for _, sdk in pairs(ctx.sdkInfo) do print(sdk.root) end"),
    ),
    "an SDK with another name": ("hooks/post_install.lua:3", hook("PostInstall", 'print(ctx.sdkInfo["demo-lang"])')),
    "a field of RUNTIME": (
        "hooks/post_install.lua:3",
        hook("PostInstall", 'if RUNTIME.os == "linux" then print(1) end'),
    ),
    "an addition that a constant names": (
        "hooks/pre_uninstall.lua:3",
        hook("PreUninstall", 'local NAME = "npm" print((ctx.sdkInfo[NAME] or {}).path)') | WITH_NPM,
    ),
    "in a local function that becomes the hook": (
        "hooks/pre_use.lua:1",
        {"hooks/pre_use.lua": "local function use(_, request) print(request.installed) end PLUGIN.PreUse = use"},
    ),
}
SOUND["unknown-field"] = {
    "with a known field for a fallback": path_entry('ctx.path .. "/bin"', "print(ctx.version or ctx.main.version)"),
    "with a fallback in a later statement": path_entry(
        'ctx.path .. "/bin"', "local version = ctx.version if not version then version = ctx.main.version end"
    ),
    "options that are tested first": path_entry(
        'ctx.path .. "/bin"', "local options = ctx.options or {} print(ctx.options and ctx.options.a)"
    ),
    "a field that the hook sets": path_entry(
        'ctx.path .. "/bin"', "ctx.seen = true print(ctx.seen, ctx.sdkInfo.demo.note)"
    ),
    "another variable that is named ctx": path_entry(
        'ctx.path .. "/bin"', "local function f(ctx) return ctx.anything end f({})"
    ),
    "an addition in PostInstall": hook("PostInstall", "print(ctx.sdkInfo.npm.path)") | WITH_NPM,
    "the fields of PreUse": hook(
        "PreUse", "local sdk = ctx.installedSdks[ctx.version] print(sdk and sdk.path, ctx.previousVersion)"
    ),
    "a value that is never used": hook("PostInstall", "local unused = ctx.anything print(RUNTIME.envType)"),
    "an addition with a fallback": hook(
        "PreUninstall", 'local npm, dir = ctx.sdkInfo.npm, "npm" if npm then dir = npm.path end print(dir)'
    )
    | WITH_NPM,
    "an optional SDK": hook("PostInstall", 'local old = ctx.sdkInfo["demo-legacy"] if old then print(old.path) end'),
}

FAULTY["misspelt-name"] = {
    "a hook": ("hooks/available.lua:1", available("", top="function PLUGIN:PostInstal() end")),
    "a hook's file": ("hooks/postinstall.lua:1", {"hooks/postinstall.lua": "function PLUGIN:PostInstall() end"}),
    "a key of the package": ("hooks/pre_install.lua:3", package(f'sha265 = "{DIGEST}"')),
    "checksum for sha256": ("hooks/pre_install.lua:3", package(f'checksum = "{DIGEST}"')),
    "a key of the metadata": ("metadata.lua:3", {"metadata.lua": METADATA + "PLUGIN.legacyFileNames = {}"}),
}
SOUND["misspelt-name"] = {
    "a helper that is called, and another host's hook": available(
        "self:PreUser()", top="function PLUGIN:PreUser() end function PLUGIN:MiseEnv() end"
    ),
    "spare keys in a listed version": hook("Available", 'return { { version = "1", versions = {}, url = "u" } }'),
    "a spare key in the metadata": {"metadata.lua": METADATA + 'PLUGIN.author = "a"'},
}

FAULTY["missing-module"] = {
    "one that only mise has": ("hooks/post_install.lua:3", hook("PostInstall", 'require("cmd")')),
    "lib before its name": ("hooks/post_install.lua:3", hook("PostInstall", 'require("lib.up")')),
}
SOUND["missing-module"] = {
    "inside pcall": hook("PostInstall", 'pcall(function() require("cmd") end)'),
    "behind a test for the host": hook("PostInstall", 'if not up.is_mise then return end require("cmd")'),
}

RARELY = 'if os.getenv("RARE") then %s end'
FAULTY["undefined-function"] = {
    "of the standard library": ("hooks/post_install.lua:3", on_unix(RARELY % 'string.split("a b", " ")')),
    "of a host's module": ("hooks/post_install.lua:3", on_unix(RARELY % 'require("http").post({})')),
    "renamed in its module": (
        "hooks/post_install.lua:3",
        on_unix(RARELY % "util.value_of()", UTIL) | library("function M.value() end"),
    ),
    "defined as a global": (
        "hooks/post_install.lua:3",
        on_unix(RARELY % "util.remove()", UTIL) | library("function remove() end"),
    ),
    "a local that is not exported": (
        "hooks/post_install.lua:3",
        on_unix(RARELY % 'require("util").b()')
        | {"lib/util.lua": "local function a() end local function b() end return { a = a }"},
    ),
    "of another module": ("hooks/post_install.lua:3", on_unix(RARELY % "util:rows()", UTIL) | library("")),
    "within its module": (
        "lib/util.lua:2",
        on_unix("util.a()", UTIL) | library("function M.a(x) return x and M.b() end"),
    ),
    "a misspelt hook": ("hooks/post_install.lua:3", on_unix(RARELY % "self:Avaliable()")),
}
SOUND["undefined-function"] = {
    "added to the standard library": on_unix('function string.split() end string.split("a")'),
    "of the host that is tested for": on_unix('if up.is_mise then require("http").try_get({}) end'),
    "of a later mise": available('require("file").mkdir(".")') | {"vfox-sdk.toml": 'hosts = ["mise"]'},
    "added by another file": on_unix("util.late = print util.late()", UTIL) | library(""),
    "added through self": on_unix("util:start() util.stop()", UTIL)
    | library("function M:start() self.stop = print end"),
    "added by a computed name": on_unix("util.info()", UTIL)
    | library('for _, name in ipairs({ "info" }) do M[name] = print end'),
    "added by a function": on_unix("util.a()", UTIL)
    | library("local function fill(t, k) t[k] = print end fill(M, 'a')"),
    "inherited": on_unix("util.rep('a', 1)", UTIL) | library("setmetatable(M, { __index = string })"),
    "tested first": on_unix("if util.extra then util.extra() end", UTIL) | library(""),
    "another hook": on_unix("self:Available({})"),
}
