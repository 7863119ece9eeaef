"""Plugins and upstreams of a chosen size, made from a seed."""

import json
import random
from pathlib import Path

PLATFORMS = [(system, arch) for system in ("linux", "darwin", "windows") for arch in ("amd64", "arm64")]

READERS = {
    "json": """for _, release in ipairs(require("json").decode(body)) do
        table.insert(rows, { version = release.version, note = release.lts and "LTS" or "" })
    end""",
    "html": """require("html").parse(body):find("table.files tr"):each(function(_, row)
        local cells = row:find("td")
        if cells:eq(1):text() == "linux-amd64" then
            table.insert(rows, { version = cells:first():find("a"):attr("title") })
        end
    end)""",
    "patterns": """for version in body:gmatch('href="tool%-([%d.]+)%-linux%-amd64') do
        table.insert(rows, { version = version })
    end""",
}
# Most public plugins sort like this, and split both versions again for each comparison.
AVAILABLE = """local function numbers(version)
    local found = {}
    for digits in version:gmatch("%%d+") do table.insert(found, tonumber(digits)) end
    return found
end
local function newer(a, b)
    local x, y = numbers(a.version), numbers(b.version)
    for i = 1, 3 do
        if x[i] ~= y[i] then return x[i] > y[i] end
    end
    return false
end
function PLUGIN:Available()
    local body, rows = require("http").get({ url = "%s" }).body, {}
    %s
    %s
    return rows
end"""
TEST = """local plugin = require("vfox.test").load({ http = function()
    return { status_code = 200, body = io.open(RUNTIME.pluginDirPath .. "/tests/%d.txt"):read("*a") }
end })
local listed_%d = plugin:Available({})
assert(#listed_%d == %d)"""


PACKAGE = (
    'url = "https://example.com/tool-" .. ctx.version .. "-" .. RUNTIME.osType .. "-" .. RUNTIME.archType .. ".zip"'
)


def index(reader: str, count: int, rng: random.Random) -> str:
    """An upstream's list of versions, with six files each, in the form that this reader takes."""
    versions = [f"{n // 10_000}.{n // 100 % 100}.{n % 100}" for n in rng.sample(range(1_000_000), count)]
    if reader == "json":
        files = ["-".join(platform) for platform in PLATFORMS]
        return json.dumps([{"version": each, "lts": rng.random() < 0.2, "files": files} for each in versions])
    rows = (
        f'<tr><td><a href="tool-{version}-{system}-{arch}.zip" title="{version}">get</a><td>{system}-{arch}'
        f"<td>{rng.getrandbits(256):064x}\n"
        for version in versions
        for system, arch in PLATFORMS
    )
    return f'<!DOCTYPE html><table class="files">{"".join(rows)}</table>'


def write_plugin(
    root: Path, reader: str = "json", url: str = "https://example.com", package: str = PACKAGE, *, sorts: bool = True
) -> Path:
    """A plugin for both hosts. `package` is the Lua of PreInstall's fields."""
    (root / "hooks").mkdir(parents=True)
    for name, source in {
        "metadata.lua": 'PLUGIN = { name = "tool", version = "1.0.0" }',
        "hooks/available.lua": AVAILABLE % (url, READERS[reader], "table.sort(rows, newer)" if sorts else ""),
        "hooks/pre_install.lua": f"function PLUGIN:PreInstall(ctx) return {{ version = ctx.version, {package} }} end",
        "hooks/env_keys.lua": 'function PLUGIN:EnvKeys(ctx) return { { key = "PATH", value = ctx.path } } end',
    }.items():
        (root / name).write_text(source)
    return root


def write_suite(root: Path, reader: str, files: int, versions: int, rng: random.Random) -> Path:
    """Test files that all differ, each with an index of its own."""
    (write_plugin(root, reader) / "tests").mkdir()
    for number in range(files):
        (root / "tests" / f"{number}.txt").write_text(index(reader, versions, rng))
        (root / "tests" / f"{number}_test.lua").write_text(TEST % (number, number, number, versions))
    return root


def write_data_table(root: Path, lines: int) -> Path:
    """A plugin with a table of this many lines, and a test that pins each of them."""
    write_plugin(root)
    (root / "lib").mkdir()
    (root / "tests").mkdir()
    rows = "".join(f'    {{ version = "1.{number}", build = {number} }},\n' for number in range(lines))
    (root / "lib" / "builds.lua").write_text(f"return {{\n{rows}}}\n")
    (root / "tests" / "builds_test.lua").write_text("""require("vfox.test").load()
for place, row in ipairs(require("builds")) do
    assert(row.version == "1." .. (place - 1) and row.build == place - 1)
end""")
    return root


def write_file_writer(root: Path, files: int) -> Path:
    """A plugin whose PostInstall writes this many files."""
    write_plugin(root)
    (root / "hooks" / "post_install.lua").write_text(f"""function PLUGIN:PostInstall(ctx)
    for number = 1, {files} do
        local file = assert(io.open(ctx.rootPath .. "/" .. number, "w"))
        file:write("text")
        file:close()
    end
end""")
    return root
