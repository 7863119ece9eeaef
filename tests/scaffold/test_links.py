"""What `new --download` makes of one link, on the ways in which servers name their files and answer."""

import hashlib

import pytest
from fake_forges import FakeDownloads
from fake_github import FakeGitHub

from vfox_sdk import InputError, Response, TransportError, build_archive
from vfox_sdk.scaffold.inference.api import open_repository
from vfox_sdk.scaffold.inference.downloads import Downloads
from vfox_sdk.scaffold.inference.link_fit import fit_link
from vfox_sdk.system.system import System

ORIGIN = "https://dl.test/"
LINUX = "{version}/tool-linux-amd64.tar.gz"
ELF = b"\x7fELF" + bytes(14) + b"\x3e\x00"
ELF_ARM_32 = ELF[:18] + b"\x28\x00"
MAC_ARM = b"\xcf\xfa\xed\xfe\x0c"


def server(**options):
    return FakeDownloads(FakeGitHub(), **options)


def fit(http, path, given=None):
    downloads = Downloads(System(http=http, env={}))
    api, repository = open_repository(downloads, "acme/tool")
    return fit_link(downloads, api, repository, ORIGIN + path, given or {}, lambda question, options: None)


def patterns_of(found):
    return {str(platform): each.assets[0].removeprefix(ORIGIN) for platform, each in found.platforms.items()}


def on_linux(found):
    return next(iter(found.platforms.values()))


# The first path is the link. Each is followed by the platforms that must get it, if any.
LISTINGS = {
    "folders": """
        v{version}/bin/linux/amd64/tool linux/amd64
        v{version}/bin/linux/arm/tool
        v{version}/bin/darwin/arm64/tool darwin/arm64
        v{version}/bin/windows/amd64/tool.exe windows/amd64
    """,
    "a link for macOS": """
        tool_{version}_Darwin_arm64.zip darwin/arm64
        tool_{version}_Linux_x86_64.tar.gz linux/amd64
        tool_{version}_Linux_arm64.tar.gz linux/arm64
        tool_{version}_Windows_x86_64.zip windows/amd64
    """,
    "a link for Windows": """
        {version}/tool-win-x64.exe windows/amd64
        {version}/tool-linux-x64 linux/amd64
        {version}/tool-osx-x64 darwin/amd64
    """,
    "target triples": """
        {version}/tool-x86_64-unknown-linux-musl.tar.xz linux/amd64
        {version}/tool-aarch64-unknown-linux-gnu.tar.xz linux/arm64
        {version}/tool-universal-apple-darwin.tar.xz darwin/amd64 darwin/arm64
        {version}/tool-x86_64-pc-windows-msvc.zip windows/amd64
    """,
    "an architecture only where it is not amd64": """
        stable/linux/tool_linux_{version}.tar.xz linux/amd64
        stable/macos/tool_macos_{version}.zip darwin/amd64
        stable/macos/tool_macos_arm64_{version}.zip darwin/arm64
        stable/windows/tool_windows_{version}.zip windows/amd64
    """,
    "words that are run together": """
        {version}/linux64/tool-linux64.zip linux/amd64
        {version}/mac-arm64/tool-mac-arm64.zip darwin/arm64
        {version}/mac-x64/tool-mac-x64.zip darwin/amd64
        {version}/win32/tool-win32.zip
        {version}/win64/tool-win64.zip windows/amd64
    """,
    "arm for arm64": """
        tool-{version}-linux-x86_64.tar.gz linux/amd64
        tool-{version}-linux-arm.tar.gz linux/arm64
        tool-{version}-darwin-x86_64.tar.gz darwin/amd64
        tool-{version}-darwin-arm.tar.gz darwin/arm64
    """,
    "no word for Linux": """
        {version}/tool linux/amd64
        {version}/tool-arm64 linux/arm64
        {version}/tool-darwin darwin/amd64 darwin/arm64
        {version}/tool.exe windows/amd64
    """,
    "a distribution": """
        tool-{version}-x86_64-ubuntu20_04-linux.tar.xz linux/amd64
        tool-{version}-aarch64-apple-darwin.tar.xz darwin/arm64
    """,
    "a distribution after the architecture, and a folder with words of its own": """
        linux/tool-linux-x86_64-ubuntu2204-{version}.tgz linux/amd64
        osx/tool-macos-x86_64-{version}.tgz darwin/amd64
        osx/tool-macos-arm64-{version}.tgz darwin/arm64
        windows/tool-windows-x86_64-{version}.zip windows/amd64
    """,
    "Apple's words": """
        {version}/tool-linux-amd64 linux/amd64
        {version}/tool-apple-intel darwin/amd64
        {version}/tool-apple-silicon darwin/arm64
    """,
    "a link in Apple's words": """
        {version}/tool-mac-os-apple-silicon darwin/arm64
        {version}/tool-mac-os-intel darwin/amd64
        {version}/tool-linux-amd64 linux/amd64
    """,
    "a system's release": """
        tool-{version}.darwin-10.9-amd64.tgz darwin/amd64
        tool-{version}.darwin-11.0-arm64.tgz darwin/arm64
        tool-{version}.linux-amd64.tgz linux/amd64
    """,
    "words that are run together on other systems": """
        tool-{version}-linux-x64.tgz linux/amd64
        tool-{version}-osx64.tgz darwin/amd64
        tool-{version}-windows-x64.exe.zip windows/amd64
    """,
    "a query": """
        get?version={version}&os=linux&arch=amd64 linux/amd64
        get?version={version}&os=darwin&arch=arm64 darwin/arm64
    """,
    "another system's word in the name": """
        mac-tools/{version}/mac-tools-linux-amd64 linux/amd64
        mac-tools/{version}/mac-tools-darwin-amd64 darwin/amd64
    """,
    "a script": "tool-{version}-bin.zip linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64",
}


@pytest.mark.parametrize("case", LISTINGS)
def test_the_file_of_each_platform(case):
    rows = [line.split() for line in LISTINGS[case].strip().splitlines()]
    found = fit(server().publish("v1.2.3", [path for path, *_ in rows]), rows[0][0].format(version="1.2.3"))
    assert patterns_of(found) == {platform: path for path, *platforms in rows for platform in platforms}


@pytest.mark.parametrize(
    ("tags", "link", "tag_pattern", "pattern"),
    [
        (["v5.2.1"], "Tool5.2/tool-5.2.1-linux", "v{version}", "Tool{major}.{minor}/tool-{version}-linux"),
        (["tool-4.0.1"], "tool-4/4.0.1/linux", "tool-{version}", "tool-{major}/{version}/linux"),
        (["v2.8.0"], "maven2/2.8.0/linux", "v{version}", "maven2/{version}/linux"),
        (["2024-01-31"], "20240131/linux", "{version}", "{major}{minor}{patch}/linux"),
        (["20240131"], "2024-01-31/linux", "{version}", "{major}-{minor}-{patch}/linux"),
        (["tool-8_5_0"], "8.5.0/linux", "tool-{version}", "{major}.{minor}.{patch}/linux"),
        (["v1.2+k1"], "v1.2%2Bk1/linux", "v{version}", "v{version}/linux"),
        (["v1.2-stable"], "1.2/linux", "v{version}-stable", "{version}/linux"),
        (["v1.2", "v1.2-rc1"], "1.2-rc1/linux", "v{version}", "{version}/linux"),
        (["v4.0-M1"], "tool-4.0-M1-linux", "v{version}", "tool-{version}-linux"),
        (["v7", "v3.1"], "rest/v7/3.1/linux", "v{version}", "rest/v7/{version}/linux"),
        (["lib/v1.2", "agent/v1.2", "v1.2"], "agent/1.2/linux", "agent/v{version}", "agent/{version}/linux"),
    ],
)
def test_where_the_version_stands(tags, link, tag_pattern, pattern):
    http = server()
    for tag in tags:
        http.publish(tag)
    http.files[ORIGIN + link.replace("%2B", "+")] = ELF
    found = fit(http, link)
    assert found.tags == (tag_pattern,)
    assert patterns_of(found) == {"linux/amd64": pattern}


@pytest.mark.parametrize(("folder", "pattern"), [("v1", "v{major}"), ("v2", "v2")], ids=["the version's", "an API's"])
def test_an_older_version_tells_what_a_lone_number_is(folder, pattern):
    http = server().publish("v2.0", [f"v2/{LINUX}"]).publish("v1.0", [f"{folder}/{LINUX}"])
    assert on_linux(fit(http, "v2/2.0/tool-linux-amd64.tar.gz")).assets == (f"{ORIGIN}{pattern}/{LINUX}",)


@pytest.mark.parametrize(
    ("checksums", "pattern"),
    [
        (".md5", "{asset}.md5"),
        (".sha1", "{asset}.sha1"),
        *((name, name) for name in ("tool_{version}_SHA256SUMS", "tool_checksums.txt")),
    ],
)
def test_the_checksums_beside_it(checksums, pattern):
    paths = [f"1.0/tool_1.0_{os}_{arch}.zip" for os in ("linux", "darwin", "windows") for arch in ("amd64", "arm64")]
    http = server().publish("v1.0", paths, checksums=checksums)
    assert on_linux(fit(http, "1.0/tool_1.0_linux_amd64.zip")).checksums.patterns == (pattern,)


@pytest.mark.parametrize(("is_the_archives", "patterns"), [(True, ("{stem}.sha256",)), (False, ())])
def test_a_checksum_that_is_named_after_the_stem_must_be_the_archives(is_the_archives, patterns):
    http = server().publish("v1.0", [LINUX])
    content = http.files[f"{ORIGIN}1.0/tool-linux-amd64.tar.gz"] if is_the_archives else b"the program"
    http.files[f"{ORIGIN}1.0/tool-linux-amd64.sha256"] = hashlib.sha256(content).hexdigest()
    assert on_linux(fit(http, "1.0/tool-linux-amd64.tar.gz")).checksums.patterns == patterns


@pytest.mark.parametrize(
    ("missing", "answers_head"),
    [
        pytest.param(Response(403, "<Error>AccessDenied</Error>"), True, id="a bucket"),
        pytest.param(Response(200, "<!DOCTYPE html>Not found", {"Content-Type": "text/html"}), True, id="a page"),
        pytest.param(Response(200, '{"error": "no such file"}'), False, id="an error as JSON"),
        pytest.param(Response(200, "#!/bin/sh\necho the default\n"), False, id="a default file"),
        pytest.param(Response(500), False, id="a crash"),
    ],
)
def test_the_answer_for_a_missing_file_is_not_taken_for_one(missing, answers_head):
    paths = ["{version}/tool-linux-amd64", "{version}/tool-darwin-arm64"]
    http = server(missing=missing).publish("v1.0", paths)
    found = fit(http, "1.0/tool-linux-amd64")
    assert patterns_of(found) == {"linux/amd64": paths[0], "darwin/arm64": paths[1]}
    assert on_linux(found).checksums.patterns == ()
    assert found.server.answers_head == answers_head
    assert len(http.asked) <= 150


def test_a_server_that_redirects_and_refuses_head_gets_paced_requests():
    http, delays = server().publish("v1.0", [LINUX, "{version}/tool-windows-amd64.zip"]), []

    def redirecting(request):
        if request.url.startswith(ORIGIN) and not request.url.endswith("?signed"):
            delays.append(request.delay)
            return Response(302, "", {"Location": request.url + "?signed"})
        return (
            Response(405)
            if request.method == "HEAD"
            else http(type(request)("GET", request.url.removesuffix("?signed")))
        )

    found = fit(redirecting, "1.0/tool-linux-amd64.tar.gz")
    assert list(patterns_of(found)) == ["linux/amd64", "windows/amd64"]
    assert not found.server.answers_head
    assert len(delays) + len(http.asked) <= 150
    assert any(delays)


@pytest.mark.parametrize(
    ("name", "content", "platforms"),
    [
        pytest.param(
            "tool-macos.tar.gz", build_archive("a.tar.gz", {"tool": MAC_ARM}).data, ["darwin/arm64"], id="arm"
        ),
        pytest.param("tool-darwin-amd64.tar.gz", b"PK, though its name says gzip", [], id="another packing"),
        pytest.param("tool-windows-amd64.exe", b"MZ" + bytes(9000) + b"Nullsoft Install System", [], id="installer"),
        pytest.param("tool-linux-arm64", ELF_ARM_32, [], id="32 bits"),
        pytest.param("tool-amd64.zip", build_archive("a.zip", {"tool.exe": "MZ"}).data, ["windows/amd64"], id="a zip"),
        pytest.param("tool-amd64.zip", build_archive("a.zip", {"tool": ELF}).data, [], id="a zip for no Windows"),
        pytest.param("tool-windows-amd64.exe", ELF, [], id="another system's program"),
    ],
)
def test_a_file_is_placed_by_its_content(name, content, platforms):
    http = server().publish("v1.0", [LINUX])
    http.files[f"{ORIGIN}1.0/{name}"] = content
    assert list(patterns_of(fit(http, "1.0/tool-linux-amd64.tar.gz"))) == ["linux/amd64", *platforms]


def test_arm_on_linux_is_left_out_where_its_programs_have_32_bits():
    http = server().publish("v1.0", [LINUX, *(f"1.0/tool-darwin-{arch}.tar.gz" for arch in ("amd64", "arm"))])
    files = {"tool": "#!/bin/sh", "bin/helper": ELF_ARM_32}
    http.files[f"{ORIGIN}1.0/tool-linux-arm.tar.gz"] = build_archive("a.tar.gz", files).data
    assert list(patterns_of(fit(http, "1.0/tool-linux-amd64.tar.gz"))) == [
        "linux/amd64",
        "darwin/amd64",
        "darwin/arm64",
    ]


def test_the_checksum_of_an_exe_may_be_named_without_that_ending():
    http = server().publish("v1.0", ["1.0/tool-linux-amd64", "1.0/tool-windows-amd64.exe"], checksums=".md5")
    http.files[f"{ORIGIN}1.0/tool-windows-amd64.md5"] = http.files.pop(f"{ORIGIN}1.0/tool-windows-amd64.exe.md5")
    found = fit(http, "1.0/tool-linux-amd64").platforms.values()
    assert [each.checksums.patterns for each in found] == [("{asset}.md5",), ("{stem}.md5",)]


def test_a_server_that_ignores_the_architecture_gives_no_file_for_another():
    http = server().publish("v1.0")
    archive = build_archive("a.tar.gz", {"tool": ELF}).data
    http.files = {f"{ORIGIN}1.0/tool-linux-{arch}.tar.gz": archive for arch in ("amd64", "arm64")}
    assert list(patterns_of(fit(http, "1.0/tool-linux-amd64.tar.gz"))) == ["linux/amd64"]


def test_a_native_program_with_no_platform_in_its_name_serves_its_own_alone():
    http = server().publish("v1.0")
    http.files[f"{ORIGIN}tool-1.0.zip"] = build_archive("a.zip", {"bin/tool": "#!/bin/sh", "jre/bin/java": ELF}).data
    assert list(patterns_of(fit(http, "tool-1.0.zip"))) == ["linux/amd64"]


def test_the_build_for_musl_is_found():
    http = server().publish("v1.0", ["{version}/tool-linux-x64.zip", "{version}/tool-linux-x64-musl.zip"])
    found = on_linux(fit(http, "1.0/tool-linux-x64.zip"))
    assert found.by_libc == {"musl": (ORIGIN + "{version}/tool-linux-x64-musl.zip",)}


def test_halving_finds_the_oldest_file_and_the_oldest_checksum():
    http = server()
    for minor in range(40, 0, -1):
        http.publish(f"v1.{minor}", [LINUX] if minor >= 37 else [], checksums=".md5" if minor >= 39 else None)
    found = fit(http, "1.40/tool-linux-amd64.tar.gz").server
    assert found.oldest == "1.37"
    assert found.checksums_since == "1.39"


def test_the_author_gives_a_platforms_link_or_leaves_it_out():
    odd = "{version}/tool-darwin-10.9-amd64.tar.gz"
    http = server().publish("v1.0", [LINUX, odd, "{version}/tool-linux-arm64.tar.gz"])
    given = {"darwin/amd64": ORIGIN + odd.format(version="1.0"), "linux/arm64": ""}
    assert patterns_of(fit(http, "1.0/tool-linux-amd64.tar.gz", given)) == {"linux/amd64": LINUX, "darwin/amd64": odd}


@pytest.mark.parametrize(
    ("link", "words"),
    [
        ("latest/tool-linux-amd64", "the link has no version that acme/tool has a tag for"),
        ("1.0/tool-linux-arm64", r"cannot download .*HTTP 404"),
        ("1.0/tool-linux-amd64?X-Amz-Signature=0a1b2c3d4e5f", "has a token or a signature"),
        ("1.0/tool.dmg", "for the system's installer"),
        ("1.0/tool-linux-amd64.tar.gz.sha256sum", "a .sha256sum file is no program"),
        ("1.0/tool-linux-386", "that file is for 386"),
        ("1.0/1a2b3c4d/tool-linux-amd64", "has 1a2b3c4d, which does not follow from the version"),
        ("tool-1.0.tar.gz", "names no platform, and no program was seen in it"),
    ],
)
def test_a_link_that_will_not_do(link, words):
    http = server().publish("v1.0", ["{version}/1a2b3c4d/tool-linux-amd64"]).publish("v0.9")
    http.files[f"{ORIGIN}tool-1.0.tar.gz"] = build_archive("a.tar.gz", {"configure": "#!/bin/sh", "tool.c": ""}).data
    with pytest.raises(InputError, match=words):
        fit(http, link)


def test_an_outage_is_not_taken_for_a_missing_file():
    http = server().publish("v1.0", [LINUX])
    with pytest.raises(TransportError, match=r"cannot tell whether .* exists: the server answered HTTP 429"):
        fit(lambda request: Response(429) if "darwin" in request.url else http(request), "1.0/tool-linux-amd64.tar.gz")
