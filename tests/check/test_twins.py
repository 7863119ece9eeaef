"""Each rule finds its faulty twins at the right line, and passes the sound ones."""

import json

import pytest
import twins
from faulty import (
    DIGEST,
    FILE,
    SOUND,
    UTIL,
    after_install,
    library,
    listing,
    on_unix,
    package,
    upstream,
    with_sound_files,
)
from support import write_tree

from vfox_sdk import Response, Router, check_plugin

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
    "/numbered?page=1": "2.0.0",
    "/numbered?page=2": "1.9.0",
    "/linked": Response(200, "2.0.0", {"Link": '<https://a.test/rest>; rel="next"'}),
    "/rest": "1.9.0",
    "/gadget/versions": "1.0.0",
    "/folders": "Parent/ 2.0.0/ 1.9.0/",
    "/newest": "stable 2.0.0 1.9.0",
}
ABOUT_OLD_VERSIONS = ("emulated-build", "not-installable", "wrong-version")


def cases(table):
    return [pytest.param(rule, twin, id=f"{rule}: {name}") for rule in table for name, twin in table[rule].items()]


def check(folder, changes, select, **options):
    fallback = upstream()
    http = Router({f"https://a.test{path}": answer for path, answer in ROUTES.items()})
    http.get("*/index?again", ROUTES["/npm"].replace("results", "versions")).get("*", fallback).head("*", fallback)
    versions = 2 if select in ABOUT_OLD_VERSIONS else 1
    return check_plugin(
        write_tree(folder, with_sound_files(changes)), http=http, select=select, versions=versions, **options
    )


@pytest.mark.parametrize(("rule", "twin"), cases(twins.FAULTY))
def test_faulty(tmp_path, rule, twin):
    location, changes = twin
    report = check(tmp_path, changes, select=rule, timeout=8 if "while true" in str(changes) else 40)
    assert {finding.location for finding in report} == {location}


@pytest.mark.parametrize(("rule", "changes"), cases(twins.SOUND))
def test_sound(tmp_path, rule, changes):
    report = check(tmp_path, changes, select=rule)
    assert report.findings == ()
    assert report.incomplete == ()
    assert report.skipped == {}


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
