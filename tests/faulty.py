"""A sound plugin with its upstream, and short ways to write the files that change it."""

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
    "MiseEnv": "mise_env",
    "MisePath": "mise_path",
    "BackendListVersions": "backend_list_versions",
    "BackendInstall": "backend_install",
    "BackendExecEnv": "backend_exec_env",
}
FOLDER = "local dir = ctx.sdkInfo.demo.path "
NOT_ON_WINDOWS = 'if RUNTIME.osType == "windows" then return end '
ONLY_ON_WINDOWS = 'if RUNTIME.osType ~= "windows" then return end '
FILE = '"/demo-" .. ctx.version .. "-" .. RUNTIME.osType .. ".zip"'
ON_MISE = {"vfox-sdk.toml": 'hosts = ["mise"]'}
UTIL = 'local util = require("util")'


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
NO_TOOL_HOOKS = dict.fromkeys(name for name in SOUND if name.startswith("hooks/"))


def env_plugin(code):
    """The files that make it an env plugin, where None stands for a file that is gone."""
    return NO_TOOL_HOOKS | hook("MiseEnv", code)


def backend(listing_code):
    files = NO_TOOL_HOOKS | {"vfox-sdk.toml": 'tools = ["gadget"]'} | hook("BackendListVersions", listing_code)
    return files | hook("BackendInstall", "return {}") | hook("BackendExecEnv", "return { env_vars = {} }")


def with_sound_files(changes):
    return {name: text for name, text in (SOUND | changes).items() if text is not None}


GET = 'local r, e = require("http").get({ url = up.url .. "/index" }) '
