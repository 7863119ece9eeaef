"""A small plugin and its upstream, for the tests of `plugin snapshot`."""

import json

from support import write_tree

from vfox_sdk import Response

CASES = "tests/snapshot/cases.json"
RECORDING = "tests/snapshot/recording.json"
INDEX = "https://dist.test/index.json"

AVAILABLE = """local http, json = require("http"), require("json")
function PLUGIN:Available()
    local response, problem = (http.try_get or http.get)({ url = "https://dist.test/index.json" })
    if not response then
        error("cannot list versions: " .. problem)
    elseif response.status_code ~= 200 or response.body:sub(1, 1) ~= "[" then
        error("the index answered " .. response.status_code)
    end
    local found = {}
    for index, release in ipairs(json.decode(response.body)) do
        found[index] = { version = release.version, note = release.note }
    end
    return found
end
"""
PRE_INSTALL = """local http = require("http")
function PLUGIN:PreInstall(ctx)
    if RUNTIME.osType == "windows" then
        error("there is no build for Windows")
    end
    local folder = "https://dist.test/" .. ctx.version
    local response = (http.try_get or http.get)({ url = folder .. "/sum" })
    if not response or response.status_code ~= 200 then
        error("no checksum for " .. ctx.version)
    end
    return { version = ctx.version, url = folder .. "/demo-" .. RUNTIME.osType .. ".zip", sha256 = response.body }
end
"""
ENV_KEYS = """function PLUGIN:EnvKeys(ctx)
    return { { key = "PATH", value = ctx.path .. "/bin" } }
end
"""


def write_plugin(folder, hosts=("vfox",), **hooks):
    """Each keyword is a file of hooks/, with its source. Two platforms keep the tests quick."""
    hooks = {"available": AVAILABLE, "pre_install": PRE_INSTALL, "env_keys": ENV_KEYS, **hooks}
    files = {f"hooks/{name}.lua": source for name, source in hooks.items() if source}
    files["metadata.lua"] = 'PLUGIN = { name = "demo", version = "1.0.0" }\n'
    files["vfox-sdk.toml"] = f'hosts = {json.dumps(hosts)}\nplatforms = ["linux/amd64", "windows/amd64"]\n'
    return write_tree(folder, files)


def post_install(body):
    """A PostInstall in which `path` is the SDK's folder."""
    return f"function PLUGIN:PostInstall(ctx)\n    local path = ctx.sdkInfo.demo.path\n{body}\nend\n"


def upstream(versions=("2.0.0", "1.0.0"), routes=None, **fields):
    """Each release has `fields`. `routes` has other answers, or functions that give them, by URL without a query."""
    answers = {INDEX: Response(200, json.dumps([{"version": version, **fields} for version in versions]))}
    answers |= {f"https://dist.test/{each}/sum": Response(200, each[0] * 64) for each in versions} | (routes or {})

    def answer(request):
        found = answers.get(request.url.partition("?")[0], Response(404))
        return found(request) if callable(found) else found

    return answer


def replace_in(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))
