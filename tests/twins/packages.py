"""Twins for the rules about what is downloaded."""

from faulty import DIGEST, FILE, after_install, available, hook, listing, package

DOWNLOAD = 'local function download(path) return require("http").download_file({ url = up.url .. path }, "file") end'


def unverified(path):
    return package(before=f'up.get("{path}")', url=f"up.url .. {FILE}")


def mirrored(expression, before=""):
    return package(before=before, url=f'{expression} .. "demo-" .. ctx.version .. ".zip"')


FLAVOURED = listing("2.0.0", "1.10.0", "1.9.0", "1.8.0", "1.5.0-lite+7", "1.4.0", "1.1.0")

FAULTY = {}
SOUND = {}

FAULTY["not-installable"] = {
    "a listed version is refused": (
        "hooks/pre_install.lua:3",
        package(before='assert(ctx.version ~= "1.9.0", "gone")'),
    ),
    "no package for one processor": (
        "hooks/pre_install.lua:2",
        package(before='if RUNTIME.archType == "arm64" then return nil end'),
    ),
    "the upstream lacks an old version's page": (
        "lib/up.lua:5",
        package(before='if ctx.version == "1.9.0" then up.get("/missing") end'),
    ),
    "a listed flavour is refused": (
        "hooks/pre_install.lua:3",
        package(before='assert(not ctx.version:find("lite"), "bad version")') | FLAVOURED,
    ),
    "a declared platform is refused": (
        "hooks/pre_install.lua:3",
        package(before='assert(RUNTIME.osType ~= "darwin", "no")')
        | {"vfox-sdk.toml": 'platforms = ["linux/arm64", "darwin/arm64"]'},
    ),
    "a crash on a 32-bit processor": (
        "hooks/pre_install.lua:3",
        package(before='local _ = ({ amd64 = {}, arm64 = {}, ["386"] = nil })[RUNTIME.archType].name'),
    ),
}
SOUND["not-installable"] = {
    "a system is refused": package(before='assert(RUNTIME.osType ~= "windows", "not on Windows")'),
}

FAULTY["wrong-version"] = {
    "another version than the listed one": (
        "hooks/pre_install.lua:2",
        package(version='ctx.version == "1.9.0" and "1.10.0" or ctx.version'),
    ),
    "PreUse drops a flavour": (
        "hooks/pre_use.lua:2",
        hook("PreUse", 'return { version = ctx.version:match("^[%d.]+") }') | FLAVOURED,
    ),
    "PreUse drops a build number": (
        "hooks/pre_use.lua:2",
        hook("PreUse", 'return { version = (ctx.version:gsub("%+.*", "")) }') | FLAVOURED,
    ),
    "1.10 for the prefix 1.1": (
        "hooks/pre_install.lua:2",
        package(version='ctx.version == "1.1" and "1.10.0" or ctx.version') | FLAVOURED,
    ),
}
SOUND["wrong-version"] = {
    "a v and a build number are added": package(version='"v" .. ctx.version .. "+1"'),
    "PreUse drops a v": hook("PreUse", 'return { version = (ctx.version:gsub("^v", "")) }') | FLAVOURED,
}

FAULTY["unknown-version"] = {
    "gives no package": ("hooks/pre_install.lua:2", package(before="if #ctx.version > 6 then return {} end")),
    "asks the upstream and goes on": ("hooks/pre_install.lua:2", package(before="up.index()")),
    "installs another version": (
        "hooks/pre_install.lua:2",
        package(version='#ctx.version > 6 and "2.0.0" or ctx.version'),
    ),
    "crashes": ("hooks/pre_install.lua:3", package(before="local _ = ({ 1, 1, 1, 1, 1, 1 })[#ctx.version] + 1")),
}
SOUND["unknown-version"] = {
    "refuses": package(before='assert(#ctx.version < 7, "no such version")'),
}

FAULTY["wrong-platform"] = {
    "Intel for every Mac": (
        "hooks/pre_install.lua:2",
        package(url='up.url .. "/demo-" .. OS_TYPE .. "-" .. (OS_TYPE == "darwin" and "x64" or ARCH_TYPE)'),
    ),
    "one processor for all": (
        "hooks/pre_install.lua:2",
        package(url='up.url .. "/demo-" .. RUNTIME.osType .. "-x86_64.zip"'),
    ),
    "one system for all": ("hooks/pre_install.lua:2", package(url='up.url .. "/linux/demo-1.zip"')),
}
SOUND["wrong-platform"] = {
    "a universal build": package(
        url='up.url .. "/demo-" .. (RUNTIME.osType == "darwin" and "macos-universal" or RUNTIME.osType .. "-" .. RUNTIME.archType)'
    ),
    "words that only hold a platform's name": package(url='up.url .. "/demo-winter-machine.jar"'),
}

FAULTY["bad-checksum"] = {
    "with its newline": ("hooks/pre_install.lua:2", package('sha256 = up.get("/sum").body')),
    "in capitals": ("hooks/pre_install.lua:2", package(f'sha256 = "{DIGEST.upper()}"')),
    "an error page becomes the checksum": ("lib/up.lua:4", package('sha256 = up.get("/sum").body:match("%S*")')),
}
SOUND["bad-checksum"] = {
    "64 digits or an error": package('sha256 = up.get("/sum").body:match(("%x"):rep(64)) or error("no checksum")'),
}

FAULTY["lost-checksum"] = {
    "in a BSD list": ("hooks/pre_install.lua:2", unverified("/bsd-sums")),
    "in a list with stars and folders": ("hooks/pre_install.lua:2", unverified("/starred-sums")),
    "in an asset's digest": ("hooks/pre_install.lua:2", unverified("/assets")),
    "in an object under the file's name": ("hooks/pre_install.lua:2", unverified("/by-name")),
    "on one system alone": (
        "hooks/pre_install.lua:2",
        package(
            f'sha256 = RUNTIME.osType == "linux" and up.get("/bsd-sums") and "{DIGEST}" or nil',
            url=f"up.url .. {FILE}",
        ),
    ),
    "in a row of an HTML table": ("hooks/pre_install.lua:2", unverified("/table")),
    "under another word for the system": (
        "hooks/pre_install.lua:2",
        package("""sha256 = require("json").decode(up.get("/by-platform").body)[OS_TYPE .. "-x64"]"""),
    ),
}
SOUND["lost-checksum"] = {
    "a list of other files": unverified("/other-sums"),
    "assets with no digest": unverified("/assets-without"),
    "a commit in a link": unverified("/links"),
    "the checksum of another version": package(before='up.get("/jars")', url='up.url .. "/demo-all.jar"'),
    "a list of commits": unverified("/commits"),
}

FAULTY["mirror-slash"] = {
    "read while loading, and used on Windows alone": (
        "hooks/post_install.lua:1",
        after_install(
            'if OS_TYPE == "windows" then require("http").download_file({ url = base .. "/demo-x" }, dir .. "/x") end',
            'local base = os.getenv("M") or up.url',
        ),
    ),
    "a final slash is doubled": ("hooks/pre_install.lua:3", mirrored('(os.getenv("DEMO_DOWNLOADS") or up.url) .. "/"')),
    "a final slash is needed": ("hooks/pre_install.lua:3", mirrored('(os.getenv("DEMO_MIRROR") or up.url .. "/")')),
    "in the listing": ("hooks/available.lua:3", available('up.url = os.getenv("DEMO_INDEX") or up.url')),
    "read while loading": ("hooks/available.lua:1", available("", top='up.url = os.getenv("DEMO_INDEX") or up.url')),
    "either of two variables": (
        "hooks/pre_install.lua:3",
        mirrored('base .. "/"', 'local base = os.getenv("A_MIRROR") or os.getenv("B_MIRROR") or up.url'),
    ),
    "in PostInstall's download": (
        "hooks/post_install.lua:3",
        after_install('require("http").download_file({ url = (os.getenv("M") or up.url) .. "/demo-x" }, dir .. "/x")'),
    ),
}
SOUND["mirror-slash"] = {
    "the slash is cut off": mirrored('(os.getenv("DEMO_MIRROR") or up.url):gsub("/$", "") .. "/"'),
    "the slash is added if it is missing": mirrored(
        "base",
        'local base = os.getenv("DEMO_MIRROR") or up.url if base:sub(-1) ~= "/" then base = base .. "/" end',
    ),
    "a host's name": mirrored('"https://" .. (os.getenv("DEMO_HOST") or "a.test") .. "/"'),
    "a variable that is in no URL": mirrored('up.url .. "/"', 'print(os.getenv("DEMO_DEBUG"))'),
    "a prefix before a whole URL": mirrored('(os.getenv("DEMO_URL_PREFIX") or "") .. up.url .. "/"'),
}

FAULTY["dead-url"] = {
    "a download by curl": (
        "hooks/post_install.lua:3",
        after_install('assert(os.execute("curl -fLO https://a.test/gone") == 0)'),
    ),
    "a download by wget whose status is dropped": (
        "hooks/post_install.lua:3",
        after_install('os.execute("wget https://a.test/gone")'),
    ),
    "the package": ("hooks/pre_install.lua:2", package(url='up.url .. "/gone"')),
    "a download in PostInstall": (
        "hooks/post_install.lua:3",
        after_install('require("http").download_file({ url = up.url .. "/setup.msi" }, dir .. "/setup.msi")'),
    ),
    "both of two downloads": (
        "hooks/post_install.lua:1",
        after_install('assert(not download("/setup.msi") or not download("/setup.exe"))', DOWNLOAD),
    ),
    "on a 32-bit processor": (
        "hooks/pre_install.lua:2",
        package(url='up.url .. (ARCH_TYPE == "386" and "/x86/" or "/demo-") .. "a.zip"'),
    ),
    "a download that the hook needs": (
        "hooks/post_install.lua:1",
        after_install('if download("/setup.msi") then error("no installer", 0) end', DOWNLOAD),
    ),
    "a download that a later command needs": (
        "hooks/post_install.lua:1",
        after_install('if download("/setup.msi") then print("failed") end os.execute("msiexec /a file")', DOWNLOAD),
    ),
}
SOUND["dead-url"] = {
    "an optional download by curl": after_install(
        'if os.execute("curl -fLO https://a.test/gone") ~= 0 then print("none") end'
    ),
    "a download by curl with a token": after_install('os.execute("curl -H X-Key:1 -O https://a.test/gone")'),
    "a server that refuses HEAD": package(url='up.url .. "/refuses-head"'),
    "a live download in PostInstall": after_install(
        'require("http").download_file({ url = up.url .. "/demo-setup.msi" }, dir .. "/setup.msi")'
    ),
    "a 32-bit build that the upstream lacks": package(
        url='up.url .. (RUNTIME.archType:find("64") and "/demo-" or "/gone-") .. (RUNTIME.archType == "arm64" and "arm" or "x64")'
    ),
    "an optional download": after_install('if download("/docs.zip") then print("no docs") end', DOWNLOAD),
    "a live second source": after_install(
        'assert(not download("/setup.msi") or not download("/demo-setup.exe"))', DOWNLOAD
    ),
    "a 32-bit build for one system alone": package(
        url='up.url .. (ARCH_TYPE == "386" and (OS_TYPE == "linux" and "/demo-x86" or "/x86") or "/demo-x64")'
    ),
}

ESCAPING = package(url='up.url .. "/demo-" .. ctx.version:gsub("%+", "%%2B") .. ".zip"')
VERSION = "ctx.sdkInfo.demo.version"
FAULTY["unescaped-version"] = {
    "in an addition": (
        "hooks/pre_install.lua:2",
        package('addition = { { name = "docs", url = up.url .. "/" .. ctx.version:gsub("%+", "%%2B") .. ".zip" } }'),
    ),
    "in a download": (
        "hooks/post_install.lua:1",
        ESCAPING | after_install(f'download("/demo-docs-" .. {VERSION})', DOWNLOAD),
    ),
    "in curl's line": (
        "hooks/post_install.lua:3",
        ESCAPING | after_install(f'os.execute("curl -O " .. up.url .. "/" .. {VERSION})'),
    ),
}
SOUND["unescaped-version"] = {
    "escaped in both": ESCAPING | after_install(f'download("/demo-docs-" .. {VERSION}:gsub("%+", "%%2B"))', DOWNLOAD),
    "another server": ESCAPING | after_install(f'os.execute("curl -O https://b.test/" .. {VERSION})'),
}
