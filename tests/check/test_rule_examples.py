"""The examples on each rule's page are true, and the pages are current."""

import hashlib
import json
import re

import pytest
from support import ROOT, write_tree

from docs.generators.rule_pages import rule_pages
from vfox_sdk import Response, Router, build_archive, check_plugin
from vfox_sdk.check.rules import RULES

VERSIONS = ["2.0.0", "1.10.0", "1.1.0"]
DIGEST = hashlib.sha256(b"demo").hexdigest()
# The plugin that the examples are laid over.
BASE = """
-- metadata.lua
PLUGIN = { name = "demo", license = "MIT", homepage = "https://example.com", description = "Installs demo" }
PLUGIN.version = "1.0.0"
PLUGIN.legacyFilenames = { ".demo-version" }
-- lib/releases.lua
local http, releases = require("http"), {}
function releases.request(url)
    local response, err = (http.try_get or http.get)({ url = url })
    if not response or response.status_code ~= 200 then error(url .. " failed: " .. tostring(err)) end
    return response
end
function releases.fetch(url) return releases.request(url).body end
function releases.sha256(url) return releases.fetch(url .. ".sha256"):match(("%x"):rep(64)) or error("no checksum") end
function releases.names()
    local names = {}
    for name in releases.fetch("https://example.com/versions.txt"):gmatch("%d+%.%d+%.%d+") do names[#names + 1] = name end
    return names
end
function releases.entries(names)
    local entries = {}
    for place, name in ipairs(names) do entries[place] = { version = name } end
    return #entries > 0 and entries or error("no version")
end
return releases
-- hooks/available.lua
function PLUGIN:Available() return require("releases").entries(require("releases").names()) end
-- hooks/pre_install.lua
function PLUGIN:PreInstall(ctx) return { version = ctx.version, url = "https://example.com/demo-" .. ctx.version .. ".zip" } end
-- hooks/env_keys.lua
function PLUGIN:EnvKeys(ctx) return { { key = "PATH", value = ctx.path .. "/bin" } } end
"""
BODIES = {
    "versions.txt": "\n".join(VERSIONS),
    "versions.json": json.dumps(VERSIONS),
    "releases.json": json.dumps([{"name": "2.0.0", "withdrawn": None}, {"name": "1.1.0"}]),
    "files.txt": "demo-docs.zip demo-2.0.0.zip demo-1.1.0.zip",
    "pages?page=1": Response(200, '["2.0.0"]', {"Link": '<https://example.com/pages?page=2>; rel="next"'}),
    "pages?page=2": '["1.1.0"]',
    "SHA256SUMS": "".join(f"{DIGEST}  demo-{version}.zip\n" for version in VERSIONS),
    "demo-2.0.0.zip": build_archive("demo.zip", {"demo/bin/demo": "#!/bin/sh"}),
    "*.sha256": f"{DIGEST}  demo.zip\n",
}


def files_of(example):
    _, *parts = re.split(r"(?m)^-- ([\w/]+\.lua)\n", example)
    return dict(zip(parts[::2], parts[1::2], strict=True))


def found_in(folder, rule, example):
    upstream = Router({f"https://example.com/{path}": body for path, body in BODIES.items()})
    upstream.head("*/demo-*", "").head("*", Response(404))
    base = {name: text for name, text in files_of(BASE).items() if "mise_env" not in example or "hooks/" not in name}
    plugin = write_tree(folder, base | files_of(example))
    return check_plugin(
        plugin,
        http=upstream,
        select=[rule.id],
        hosts=rule.hosts if "mise_env" in example else ["vfox", *rule.hosts],
        versions=3,
    )


@pytest.mark.parametrize("rule", RULES.values(), ids=RULES)
def test_the_wrong_example_is_found_at_a_line_of_its_own(tmp_path, rule):
    report = found_in(tmp_path, rule, rule.wrong)
    assert report.findings
    assert all((tmp_path / finding.file).is_file() and finding.line >= 1 for finding in report)


@pytest.mark.parametrize("rule", RULES.values(), ids=RULES)
def test_the_right_example_passes(tmp_path, rule):
    report = found_in(tmp_path, rule, rule.right)
    assert report.findings == ()
    assert report.passed


def test_the_manual_has_the_current_page_of_each_rule():
    """`python -m docs.generators` writes them."""
    docs = ROOT / "docs"
    pages = [docs / "rules.md", *(docs / "rules").iterdir()]
    assert {page.relative_to(docs).as_posix(): page.read_text("utf-8") for page in pages} == rule_pages()
