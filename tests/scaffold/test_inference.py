"""Which files and tags `new --from` takes, on the ways in which upstreams name them."""

import pytest
from fake_github import FakeGitHub

from vfox_sdk import InputError, build_archive
from vfox_sdk.scaffold.inference.api import open_repository
from vfox_sdk.scaffold.inference.downloads import Downloads
from vfox_sdk.scaffold.inference.release_fit import fit_releases
from vfox_sdk.system.system import System

LINUX = ["tool-linux-amd64"]


def fit(github, given=None):
    downloads = Downloads(System(http=github, env={}))
    api, repository = open_repository(downloads, github.repo)
    return fit_releases(downloads, repository, api.read_releases(), given or {}, lambda question, options: None)


def files_of(found):
    return {str(platform): each.file for platform, each in found.platforms.items()}


def on_linux(github):
    return next(iter(fit(github).platforms.values()))


# Each name is followed by the platforms that must get it, if any.
LISTINGS = {
    "rust targets": """
        tool-1.2-x86_64-unknown-linux-gnu.tar.gz
        tool-1.2-x86_64-unknown-linux-musl.tar.gz linux/amd64
        tool-1.2-aarch64-linux-android.tar.gz
        tool-1.2-arm-unknown-linux-gnueabihf.tar.gz
        tool-1.2-aarch64-apple-darwin.tar.gz darwin/arm64
        tool-1.2-x86_64-pc-windows-gnu.zip
        tool-1.2-x86_64-pc-windows-msvc.zip windows/amd64
    """,
    "variants": """
        tool-linux-x64-baseline.zip
        tool-linux-x64-musl.zip
        tool-linux-x64.zip linux/amd64
        tool-linux-aarch64-profile.zip
        tool-darwin-x64-signed.zip darwin/amd64
        tool-windows-x64-cuda.zip
        tool-windows-x64-rocm.zip
    """,
    "words that are run together or split": """
        tool_Linux-64bit.tar.gz linux/amd64
        tool_Linux_32-bit.tar.gz
        tool.linuxarm64 linux/arm64
        tool-macOS-universal.zip darwin/arm64
        tool-osx-x86.zip darwin/amd64
        tool-win32.zip
        tool-win64.zip windows/amd64
        tool-win32-arm64.exe windows/arm64
    """,
    "no architecture": """
        tool-linux linux/amd64
        tool-macos darwin/amd64 darwin/arm64
        tool.exe windows/amd64
        tool_x86.exe
    """,
    "no system": """
        tool.amd64 linux/amd64
        tool.arm64 linux/arm64
        tool.tar.gz
    """,
    "no system, and no architecture for amd64": """
        tool linux/amd64
        tool-arm64 linux/arm64
    """,
    "a system in one name, and an architecture in the other": """
        tool-linux.zip linux/amd64
        tool-arm64.zip linux/arm64
    """,
    "rare architectures": """
        tool-linux-armeb
        tool-linux-rpi
        tool-mac-arm64bit darwin/arm64
    """,
    "an old alias": """
        tool-linux64
        tool-linux-amd64 linux/amd64
    """,
    "an installer under a shorter name": """
        too-win64.exe
        too-kit-linux-amd64.zip linux/amd64
    """,
    "a script": "tool linux/amd64 linux/arm64 darwin/amd64 darwin/arm64",
    "files that are not the program": """
        tool-linux-amd64.tar.gz linux/amd64
        tool-linux-arm64.deb
        tool-linux-arm64.tar.gz.sig
        tool-linux-arm64-debug.tar.gz
        tool-darwin-arm64.dmg
        tool-darwin-arm64.app.zip
        tool-windows-amd64-setup.exe
        tool-windows-arm64.xz
        tool-agent-darwin-amd64.tar.gz
        tool-1.2.tar.gz
    """,
    "a command-line edition": """
        tool-cli-linux-amd64 linux/amd64
        tool-cli-darwin-arm64
        tool-darwin-arm64 darwin/arm64
    """,
    "a program of another name than the repository": """
        rg-server-linux-amd64
        rg-linux-amd64 linux/amd64
    """,
}


@pytest.mark.parametrize("case", LISTINGS)
def test_the_file_of_each_platform(case):
    rows = [line.split() for line in LISTINGS[case].strip().splitlines()]
    found = fit(FakeGitHub().publish("v1.2", [name for name, *_ in rows]))
    expected = {platform: name for name, *platforms in rows for platform in platforms}
    assert files_of(found) == expected


MAC_PROGRAM = b"\xcf\xfa\xed\xfe\x0c"


@pytest.mark.parametrize(
    ("name", "inside", "platform"),
    [
        ("tool-x64.zip", {"tool.exe": b"MZ"}, "windows/amd64"),
        ("tool-arm64.tar.gz", {"tool": MAC_PROGRAM}, "darwin/arm64"),
        ("tool-1.0.zip", {"tool.exe": b"MZ"}, "windows/amd64"),
        ("tool.zip", {"tool": MAC_PROGRAM}, "darwin/arm64"),
        ("tool.zip", {"tool": MAC_PROGRAM, "Makefile": ""}, None),
        ("tool-1.0.zip", {"tool": "#!/bin/sh"}, None),
    ],
)
def test_a_file_that_names_no_system_is_placed_by_its_content(name, inside, platform):
    github = FakeGitHub().publish("v1.0", LINUX, contents={name: build_archive(name, inside).data})
    assert files_of(fit(github)) == {"linux/amd64": LINUX[0], **({platform: name} if platform else {})}


@pytest.mark.parametrize("inside", [{"top/setup.py": "", "top/bin/tool": "#!"}, {"top/scripts/release.sh": "#!"}])
def test_sources_with_a_script_are_no_program(inside):
    contents = {"tool-1.0.tar.gz": build_archive("a.tar.gz", inside).data}
    with pytest.raises(InputError, match="no usable file"):
        fit(FakeGitHub().publish("v1.0", [], contents=contents))


def test_the_author_settles_a_platform_or_leaves_it_out():
    names = ["tool-1.0-linux-amd64", "tool-1.0-linux-amd64-debug", "tool-1.0-darwin-amd64", "tool-1.0-win64.exe"]
    given = {"linux/amd64": "tool-{version}-*-debug", "darwin/arm64": "tool-*-darwin-amd64", "windows/amd64": ""}
    found = fit(FakeGitHub().publish("v1.0", names), given)
    assert files_of(found) == {"linux/amd64": names[1], "darwin/amd64": names[2], "darwin/arm64": names[2]}
    assert "as you asked" in found.left_out.values()


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({"linux/arm64": "tool-arm"}, "no release has a usable file named tool-arm"),
        ({"checksums": "{asset}.sum"}, "has a checksum file named {asset}.sum"),
        ({"tag_pattern": "v*"}, "there are v{version}"),
    ],
)
def test_an_override_that_fits_no_release(given, words):
    with pytest.raises(InputError, match=words):
        fit(FakeGitHub().publish("v1.0", LINUX), given)


def test_the_words_of_the_repository_are_no_platform():
    github = FakeGitHub("acme/win-debug").publish("v1.0", ["win-debug-linux-amd64"])
    assert on_linux(github).file == "win-debug-linux-amd64"


@pytest.mark.parametrize(
    ("tags", "patterns"),
    [
        (["agent/v9.0.0", "cli/v2.0.0"], ("cli/v{version}",)),
        (["sdk@3.0.0", "tool@1.2.3"], ("tool@{version}",)),
        (["nightly", "v2.0", "1.5", "tool-1.0", "helm-chart-7.0"], ("v{version}", "{version}", "tool-{version}")),
        (["@acme/api@3.0", "@acme/tool@2.0", "cli/v1.0"], ("@acme/tool@{version}", "cli/v{version}")),
        (["v" + "9" * 5000], ("v{version}",)),
        (["r27"], ("r{version}",)),
        (["7zip-1.0"], ("7zip-{version}",)),
        (["nightly-2024.01.01", "v1.0"], ("v{version}",)),
    ],
)
def test_the_tags_of_the_tool(tags, patterns):
    github = FakeGitHub()
    for tag in tags:
        github.publish(tag, LINUX)
    assert fit(github).tags == patterns


def test_a_fix_for_an_older_series_is_not_the_newest():
    assert fit(FakeGitHub().publish("v1.9.5", LINUX).publish("v1.10.0", LINUX)).newest.tag == "v1.10.0"


def test_a_former_numbering_is_never_the_latest():
    found = fit(FakeGitHub().publish("v2.0", LINUX).publish("1.0", LINUX).publish("r27", LINUX))
    assert found.tags == ("v{version}", "{version}")
    assert found.prerelease_tags == ("r{version}",)


@pytest.mark.parametrize(
    ("tag", "name", "pattern"),
    [
        ("v1.2.3", "tool_1_2_3_linux_amd64", "tool_*_linux_amd64"),
        ("tool_1_1_1w", "tool-1.1.1w-linux-amd64", "tool-*-linux-amd64"),
        ("v1.2", "tool-1.2-build45-linux-amd64", "tool-{version}-build*-linux-amd64"),
        ("v1.2", "tool-1.2-4567-linux-amd64", "tool-{version}-*-linux-amd64"),
    ],
)
def test_a_pattern_holds_for_the_releases_to_come(tag, name, pattern):
    assert on_linux(FakeGitHub().publish(tag, [name])).assets == (pattern,)


def test_a_word_for_another_platform_stays_in_the_programs_name():
    assert (
        fit(FakeGitHub().publish("v1.0", ["tool-linux-amd64.zip"], inside="bin/wasm-opt")).layout.executable
        == "wasm-opt"
    )


def test_the_list_of_checksums_is_that_of_the_platform():
    github = FakeGitHub().publish("v1.0", ["tool", "tool-arm64"], checksums="sha256sum-amd64.txt")
    assert on_linux(github).checksums.description == "sha256sum-amd64.txt"


def test_a_suffix_that_every_release_has_is_stable():
    assert fit(FakeGitHub().publish("v2.0-beta", LINUX).publish("v1.0-ce", LINUX)).stable_words == ("ce",)


def test_names_that_changed():
    github = FakeGitHub().publish("v3.0", ["tool-3.0-1a2b3c4d-linux-amd64.zip", "helper-linux-amd64.zip"])
    github.publish("v2.1", ["tool-2.1-99f00baa-linux-amd64.zip"]).publish("v2.0", ["helper-linux-amd64.zip"])
    found = on_linux(github.publish("v1.0", ["old_linux_x86_64.zip"]))
    assert found.assets == ("tool-{version}-*-linux-amd64.zip", "old_linux_x86_64.zip")
    assert "old" in found.paths


@pytest.mark.parametrize(
    ("others", "pattern"),
    [
        (["tool-linux-amd64.zip.md5", "tool-linux-amd64.zip.sha256"], "{asset}.sha256"),
        (["tool-linux-amd64.sha512sum"], "{stem}.sha512sum"),
        (["tool_1.0_SHA256SUMS", "tool_1.0_SHA256SUMS.sig", "MD5SUMS"], "tool_{version}_SHA256SUMS"),
        (["checksums-darwin.txt", "checksums-linux.txt"], "checksums-linux.txt"),
    ],
)
def test_the_checksum_file(others, pattern):
    contents = dict.fromkeys(others, b"0" * 64 + b"  tool-linux-amd64.zip\n")
    assert on_linux(FakeGitHub().publish("v1.0", ["tool-linux-amd64.zip"], contents=contents)).checksums.patterns == (
        pattern,
    )


def test_a_list_counts_only_if_the_plugin_can_read_it():
    contents = {
        "checksums": b"tool-linux-amd64  %s  %s\n" % (b"0" * 32, b"1" * 64),
        "checksums-other": b"%s  tool-linux-amd64.sbom\n" % (b"0" * 64),
        "checksums-bsd-form": b"SHA256 (tool-linux-amd64) = %s\n" % (b"0" * 64),
    }
    assert (
        on_linux(FakeGitHub().publish("v1.0", LINUX, contents=contents)).checksums.description == "checksums-bsd-form"
    )


@pytest.mark.parametrize("programs", [["tool-agent", "tool"], ["agent", "tool", "agent"]])
def test_a_release_of_another_program_is_no_rename(programs):
    github = FakeGitHub()
    for age, program in enumerate(programs):
        github.publish(f"v{9 - age}.0", [f"{program}-linux-amd64"])
    assert on_linux(github).assets == ("tool-linux-amd64",)


def test_a_version_without_a_dot_is_no_part_of_a_platform():
    github = FakeGitHub().publish("r64", ["tool-r64-linux-amd64", "tool-r64-macos-x86_64"], version="64")
    assert [each.assets for each in fit(github).platforms.values()] == [
        ("tool-r{version}-linux-amd64",),
        ("tool-r{version}-macos-x86_64",),
    ]
