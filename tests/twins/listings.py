"""Twins for the rules about the list of versions."""

from faulty import GET, available, backend, hook, listing, package


def listed_from(path, names='require("json").decode(body)'):
    return hook("Available", f'local body = up.get("{path}").body return up.rows({names} or {{}})')


def words_of(path, pattern):
    return hook(
        "Available",
        f'local names = {{}} for name in up.get("{path}").body:gmatch("{pattern}") do names[#names + 1] = name end return up.rows(names)',
    )


def pages(*paths, on_failure):
    each_page = f"""local r = require("http").get({{ url = up.url .. path }})
        if r and r.status_code == 200 and r.body:find("^%d") then names[#names + 1] = r.body else {on_failure} end"""
    return hook(
        "Available",
        f"local names = {{}} for _, path in ipairs({{ {repr(paths)[1:-1]} }}) do {each_page} end return up.rows(names)",
    )


def backend_that_lists_nothing_on(condition):
    request = 'local r = require("http").get({ url = up.url .. "/" .. ctx.tool:lower():match("%w+$") .. "/versions" })'
    return backend(
        f'{request} if {condition} then return {{ versions = {{}} }} end return {{ versions = {{ (assert(r.body:match("^%d.*"))) }} }}'
    )


FAULTY = {}
SOUND = {}

FAULTY["version-order"] = {
    "oldest first": ("hooks/available.lua:2", listing("1.9", "1.10")),
    "a prerelease first": ("hooks/available.lua:2", listing("2.0-rc1", "1.0")),
    "out of order further down": ("hooks/available.lua:2", listing("3.0", "1.0", "2.0")),
    "a version twice": ("hooks/available.lua:2", listing("2.0", "2.0")),
    "in the order of pairs": (
        "hooks/available.lua:2",
        hook(
            "Available",
            "local found = {} for v in pairs(up.index().by_name) do table.insert(found, 1, v) end return up.rows(found)",
        ),
    ),
}
SOUND["version-order"] = {
    "a prerelease at the end": listing("1.10", "1.9", "2.0-rc1"),
    "grouped by vendor": listing("21-zulu", "17-zulu", "22-open"),
    "a version with and without its zero": listing("1.2", "1.2.0"),
    "prereleases alone": listing("1.0-rc2", "1.0-rc1"),
}

FAULTY["not-a-version"] = {
    "a backend's tool before each": (
        "hooks/backend_list_versions.lua:2",
        backend('return { versions = { ctx.tool .. "@1.0" } }'),
    ),
    "the plugin's name before each": ("hooks/available.lua:2", listing("demo-2.0.0", "demo-v1.0.0")),
    "a folder's parent": ("hooks/available.lua:2", words_of("/folders", "(%S+)/")),
    "a word of the page": ("hooks/available.lua:2", words_of("/newest", "%S+")),
    "sha256": ("hooks/available.lua:2", listing("sha256", "2.0.0", "1.0.0")),
    "the names of platforms": ("hooks/available.lua:2", listing("win32", "x64", "2.0.0", "1.0.0")),
}
SOUND["not-a-version"] = {
    "the plugin's name before one flavour": listing("2.0.0", "demo-1.0.0"),
    "a word at the end": listing("2.0.0", "1.0.0", "docs"),
    "a letter before each number": listing("r27", "r26"),
    "a channel that is written in the source": listing("stable", "2.0.0"),
    "code names alone": listing("jammy", "focal"),
    "a major version with a v": listing("v3", "2.0.0", "1.0.0"),
}

FAULTY["empty-list"] = {
    "on one processor": ("hooks/available.lua:2", available('if RUNTIME.archType == "arm64" then return nil end')),
}
SOUND["empty-list"] = {
    "on a system that is refused": available('if RUNTIME.osType == "windows" then return {} end')
    | package(before='assert(RUNTIME.osType ~= "windows", "not for Windows")'),
    "on a system that is not declared": available('if RUNTIME.osType == "windows" then return {} end')
    | {"vfox-sdk.toml": 'platforms = ["linux/amd64"]'},
}

FAULTY["empty-on-fault"] = {
    "a later page by its number": (
        "hooks/available.lua:3",
        pages("/numbered?page=1", "/numbered?page=2", on_failure="break"),
    ),
    "a later page by its link": ("hooks/available.lua:3", pages("/linked", "/rest", on_failure="break")),
    "in a plugin for macOS alone": (
        "hooks/available.lua:3",
        available(GET + "if e then return {} end") | package(before='assert(OS_TYPE == "darwin", "no")'),
    ),
    "a backend on any status": (
        "hooks/backend_list_versions.lua:3",
        backend_that_lists_nothing_on("r.status_code ~= 200"),
    ),
    "an empty list for a refused connection": ("hooks/available.lua:3", available(GET + "if e then return {} end")),
    "an error page for a version": (
        "hooks/available.lua:3",
        available(GET + "if r and r.status_code == 404 then return { { version = r.body } } end"),
    ),
    "when both of two sources fail": (
        "lib/up.lua:4",
        hook(
            "Available",
            'for _, path in ipairs({ "/index", "/index?again" }) do local ok, r = xpcall(function() return up.get(path) end, tostring) '
            'if ok and r.body:find("versions") then return up.rows({ "2.0.0" }) end end return {}',
        ),
    ),
}
SOUND["empty-on-fault"] = {
    "a backend on a 404 for its tool, which the URL spells otherwise": backend_that_lists_nothing_on(
        "r.status_code == 404"
    )
    | {"vfox-sdk.toml": 'tools = ["acme:Gadget"]'},
    "a later page raises": pages("/numbered?page=1", "/numbered?page=2", on_failure='error("no")'),
    "one of two sources is skipped": pages("/rest", "/gadget/versions", on_failure="print(path)"),
    "a backend on a 404 for its tool": backend_that_lists_nothing_on("r.status_code == 404"),
    "a built-in list": available(GET + 'if e then return up.rows({ "1.9.0" }) end'),
}

FAULTY["next-page"] = {
    "a Link header": ("lib/up.lua:4", listed_from("/tags")),
    "a cursor in the body": ("lib/up.lua:4", listed_from("/cursor", '(require("json").decode(body) or {}).results')),
    "a page token": ("lib/up.lua:4", listed_from("/token", '{ "2.0.0" }')),
    "GitLab's header": ("lib/up.lua:4", listed_from("/gitlab")),
    "a truncated bucket": ("lib/up.lua:4", listed_from("/bucket", '{ "2.0.0" }')),
    "a relative link in the body": ("lib/up.lua:4", listed_from("/list.json", '{ "2.0.0" }')),
}
SOUND["next-page"] = {
    "the next page is fetched": listed_from("/tags", 'up.get("/tags?page=2") and require("json").decode(body)'),
    "only the newest is asked for": listed_from("/tags?per_page=1"),
    "npm's tag named next": listed_from("/npm", '(require("json").decode(body) or {}).results'),
    "the token is followed": listed_from("/token", 'up.get("/token?pageToken=Cg4") and { "2.0.0" }'),
    "the next page of a renamed list": listed_from("/renamed", 'up.get("/renamed?page=2") and { "2.0.0" }'),
    "an empty page with a link": listed_from("/past-the-end", '{ "2.0.0" }'),
    "a link to something else": listed_from("/manual", '{ "2.0.0" }'),
}

FAULTY["printed-list"] = {
    "in a sentence, after the tool's name": (
        "hooks/available.lua:2",
        available('for _, name in ipairs(up.index().versions) do print(("Found demo-%s."):format(name)) end'),
    ),
    "a line for each": (
        "hooks/available.lua:2",
        available("for _, name in ipairs(up.index().versions) do print(name) end"),
    ),
    "on one line": (
        "hooks/available.lua:2",
        available('io.write("found v", table.concat(up.index().versions, ", v"))'),
    ),
}
SOUND["printed-list"] = {
    "the oldest and the newest": available('print("from 1.9.0 to 2.0.0")'),
    "the newest alone": available('print("newest: " .. up.index().versions[1])'),
}
