"""`new --from`, and the plugin that it gives."""

import gzip
import hashlib
import os
import subprocess
import tomllib
from pathlib import Path

import pytest
import yaml
from fake_github import SIX_FILES, FakeGitHub
from support import CLI, cli, environment, needs_posix, not_on_wine, read_tree, windows_only

from vfox_sdk import (
    InputError,
    LuaError,
    Response,
    TransportError,
    build_archive,
    check_plugin,
    create_plugin,
    create_workspace,
    load_plugin,
    shell,
)
from vfox_sdk.model.platform import native_platform

HOSTS = ["vfox", "mise"]
LINUX = ["{name}-linux-amd64"]


@pytest.fixture(autouse=True)
def no_settings_from_outside(monkeypatch):
    for name in ("GITHUB_API_URL", "GITHUB_TOKEN"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def new(tmp_path, monkeypatch):
    """Generates a plugin. The snapshot takes most of the time, so only the tests that ask for it get one."""

    def generate(github, *, snapshot=False, **options):
        if not snapshot:
            monkeypatch.setattr("vfox_sdk.scaffold.first_snapshot.take_first_snapshot", lambda *_: [])
        return create_plugin(tmp_path / "deep" / "vfox-tool", **{"upstream": github.repo, "http": github, **options})

    return generate


def package(plugin, github, version="latest", platform="linux/amd64", host="vfox"):
    system, arch = platform.split("/")
    with load_plugin(plugin, host=host, os=system, arch=arch, env={}, http=github) as loaded:
        return loaded.pre_install(version)


def file_of(*args, **options):
    return package(*args, **options).url.rpartition("/")[2]


def test_long_names_move_the_checksums_below_the_table(new):
    triples = ["x86_64-unknown-linux-musl", "aarch64-unknown-linux-gnu"]
    names = [f"tool-with-a-long-name-v1.19.0-{triple}.tar.gz" for triple in triples]
    notes = new(FakeGitHub().publish("v1.19.0", names, checksums="sha256sum.txt")).notes
    assert f"linux/amd64    {names[0]}" in notes
    assert "Checksum: sha256sum.txt" in notes


def test_a_finished_plugin(new):
    github = FakeGitHub(description='Says "hi" ]] {{ 1 }}\x07')
    github.publish("tool-2.0.0-rc1", SIX_FILES[:3], version="2.0.0-rc1", prerelease=True)
    github.publish("tool-1.7", SIX_FILES[:5], version="1.7", checksums="sha256sum.txt")
    github.publish("tool-1.6", ["tool-linux64", "tool-osx-amd64", "tool-win64.exe"], version="1.6")
    scaffold = new(github, upstream="https://github.com/acme/tool/releases/latest")

    settings = tomllib.loads((scaffold.path / "vfox-sdk.toml").read_text("utf-8"))
    assert settings["hosts"] == HOSTS
    assert settings["platforms"] == ["linux/amd64", "linux/arm64", "darwin/amd64", "darwin/arm64", "windows/amd64"]
    assert "linux/amd64    tool_1.7_linux_amd64.tar.gz   sha256sum.txt" in scaffold.notes
    assert "windows/arm64  left out: no file; the one for amd64 would run under emulation" in scaffold.notes
    assert len([url for url in github.asked if url.endswith((".tar.gz", ".zip"))]) == 1
    for host in HOSTS:
        latest = package(scaffold, github, host=host)
        assert latest.version == "1.7"
        assert latest.sha256 == hashlib.sha256(github.files[latest.url]).hexdigest()
        assert file_of(scaffold, github, "1.6", "windows/amd64", host) == "tool-win64.exe"
    with load_plugin(scaffold) as loaded:
        assert loaded.metadata.description == 'Says "hi" ]] {{ 1 }}'


def test_the_snapshot_of_a_large_upstream_is_small(new):
    others = [f"{{name}}-{{version}}-extension{number}-{'long' * 20}-linux-amd64" for number in range(400)]
    github = FakeGitHub()
    for minor in (2, 1):
        github.publish(f"v1.{minor}", [*LINUX, *others], checksums="checksums.txt")
    tests = read_tree(new(github, snapshot=True).path / "tests")
    assert sum(len(content) for name, content in tests.items() if name.startswith("snapshot")) < 50_000
    assert b"sha256" in tests["snapshot/cases.json"]


@needs_posix("a shell script that runs as a program")
@pytest.mark.parametrize(
    ("ending", "inside", "command"),
    [
        (".tar.gz", "{stem}/bin/tl", "tl"),
        (".tar.gz", "./{stem}/opt/{version}/tool", "tool"),
        (".zip", "{stem}", "tool"),
        (".gz", "", "tool"),
        ("", "", "tool"),
    ],
)
def test_the_program_runs_wherever_it_lies(new, ending, inside, command):
    names = [
        f"{{name}}-{{version}}-{system}-{arch}{ending}" for system in ("linux", "macos") for arch in ("x64", "arm64")
    ]
    github = FakeGitHub().publish("v2.0+1", names, inside=inside).publish("v1.0", names, inside=inside)
    plugin = new(github)
    for host, version in zip(HOSTS, ("1.0", "2.0+1"), strict=True):
        with create_workspace(plugin, host=host, http=github, commands=shell) as workspace:
            workspace.install(version)
            workspace.use(version)
            assert workspace.run([command]).stdout == f"tool {version}\n"


@windows_only
@pytest.mark.parametrize(
    ("ending", "inside"),
    [
        (".zip", "top/bin/tool.exe"),
        (".zip", "tool-1.0-windows.exe"),
        pytest.param(".exe.gz", "", marks=not_on_wine("PowerShell")),
        (".exe", ""),
    ],
)
def test_a_windows_program_runs_wherever_it_lies(new, ending, inside):
    # A copy of cmd.exe stands for the program.
    content = Path(os.environ["COMSPEC"]).read_bytes()
    if ending == ".zip":
        content = build_archive("a.zip", {inside: content}).data
    elif ending == ".exe.gz":
        content = gzip.compress(content)
    files = {f"tool-1.0-windows-{native_platform()[1]}{ending}": content}
    github = FakeGitHub().publish("v1.0", [], contents=files)
    plugin = new(github)
    for host in HOSTS:
        with create_workspace(plugin, host=host, http=github, commands=shell) as workspace:
            workspace.install("1.0")
            workspace.use("1.0")
            assert workspace.run(["tool", "/c", "echo", "ran"]).stdout == "ran\n"


def test_an_archive_without_permissions_gets_them(new):
    archive = build_archive("a.zip", {"tool": b"\x7fELF" + bytes(14) + b"\x3e\x00", "README": "text"})
    plugin = new(FakeGitHub().publish("v1.0", [], contents={"tool.zip": archive.data}))
    assert b"needs_chmod = true" in (plugin.path / "lib" / "config.lua").read_bytes()
    # Its name says nothing, so the program's first bytes do.
    assert tomllib.loads((plugin.path / "vfox-sdk.toml").read_text("utf-8"))["platforms"] == ["linux/amd64"]


def test_each_version_of_1200_is_listed_and_costs_two_requests_at_most(new):
    github = FakeGitHub()
    for number in range(1200, 0, -1):
        github.publish(f"go1.{number}", LINUX, version=f"1.{number}")
    plugin = new(github)
    for typed, version in {"latest": "1.1200", "1.500": "1.500", "1.3": "1.3"}.items():
        github.asked.clear()
        assert package(plugin, github, typed).version == version
        assert len(github.asked) <= 2
    with load_plugin(plugin, os="linux", arch="amd64", env={}, http=github) as loaded:
        assert [release.version for release in loaded.available()] == [f"1.{number}" for number in range(1200, 0, -1)]


def test_data_overrides_the_guesses(new):
    github = FakeGitHub().publish("agent/v9.0", LINUX)
    names = ["tool-linux-amd64.zip", "tool-linux-amd64-debug.zip", "sums"]
    github.publish("cli/v2.0", names, checksums="list", inside="a/b/c/program")
    data = {"asset_pattern": "tool-{os}-{arch}-debug.{ext}", "executable": "tl", "checksums": "list"}
    data["linux/arm64"] = "tool-linux-amd64.zip"
    plugin = new(github, data={**data, "tag_pattern": "cli/v{version}", "description": "Mine", "plugin_repo": "me/it"})
    assert file_of(plugin, github) == "tool-linux-amd64-debug.zip"
    assert file_of(plugin, github, platform="linux/arm64") == "tool-linux-amd64.zip"
    assert package(plugin, github).sha256
    assert b'executable = "tl"' in (plugin.path / "lib" / "config.lua").read_bytes()
    with load_plugin(plugin) as loaded:
        assert loaded.metadata.description == "Mine"
        assert loaded.metadata.homepage == "https://github.com/me/it"


def test_the_names_of_an_upstream_stay_text(new):
    name = 'tool-linux-amd64-"]]\\\n{{ 1 }}{os}%1*é'
    github = FakeGitHub().publish('x"\\ \x1b$a-1.0', [], contents={name: b"program"}, version="1.0")
    plugin = new(github, snapshot=True)
    assert "\x1b" not in "".join(plugin.notes)
    assert package(plugin, github).url == github.releases[0]["assets"][0]["browser_download_url"]
    assert yaml.safe_load((plugin.path / ".github" / "workflows" / "test.yml").read_bytes())


def test_a_list_that_lacks_a_file_does_not_block_it(new):
    github = FakeGitHub().publish("v1.0", SIX_FILES[:3], contents={"checksums.txt": b"0" * 64 + b"  other.zip\n"})
    assert package(new(github), github).checksum is None


def test_a_list_with_sizes_is_read_by_new_and_by_the_plugin(new):
    lines = "".join(f"{digit * 64} 1024 {name}\n" for digit, name in (("1", "tool-linux-amd64"), ("2", "other")))
    github = FakeGitHub().publish("v1.0", LINUX, contents={"checksums.txt": lines.encode()})
    assert package(new(github), github).sha256 == "1" * 64


def test_a_fresh_plugin_and_check_agree_on_what_is_a_prerelease(new):
    github = FakeGitHub().publish("v2.0.0-head", LINUX).publish("v1.0.0", LINUX)
    plugin = new(github)
    assert package(plugin, github).version == "1.0.0"
    assert list(check_plugin(plugin, http=github, hosts=["vfox"])) == []


def test_it_says_where_the_latest_version_does_not_install(new):
    github = FakeGitHub().publish("v1.0", LINUX, contents={"tool-linux-amd64.sha256": b"in no known form"})
    (note,) = (note for note in new(github, snapshot=True).notes if "does not install on linux/amd64" in note)
    assert note.endswith("it has no checksum for tool-linux-amd64")


def test_a_release_without_the_file_names_the_nearest(new):
    github = FakeGitHub().publish("v1.1", SIX_FILES).publish("v1.0", SIX_FILES[:1])
    with pytest.raises(LuaError, match=r"the nearest names are tool_1\.0_linux_amd64"):
        package(new(github), github, "1.0", "linux/arm64")


def refuse_connection(request):
    raise TransportError("connection refused")


@pytest.mark.parametrize(
    ("http", "words"),
    [
        (FakeGitHub("other/repo"), "acme/tool was not found"),
        (FakeGitHub(), "has no releases"),
        (
            FakeGitHub().publish("v1.0", ["tool_1.0_amd64.deb", "tool-1.0-src.tar.gz"]),
            "no usable file.* tool_1.0_amd64.deb",
        ),
        (FakeGitHub().publish("v1.0", ["aa-linux-amd64", "bb-linux-amd64"]), "aa, bb; choose with --data executable"),
        (lambda _: Response(403, "", {"X-RateLimit-Remaining": "0"}), "rate limit is used up.*GITHUB_TOKEN"),
        (lambda _: Response(403, "You have exceeded a secondary rate limit"), "rate limit is used up"),
        (lambda _: Response(503), "HTTP 503"),
        (lambda _: Response(200, "<html>"), "is not JSON"),
        (lambda _: Response(200, '{"message": "moved"}'), "did not answer as GitHub's API does"),
        (refuse_connection, "cannot reach GitHub.*connection refused"),
    ],
)
def test_a_failure_is_explained_and_leaves_nothing(new, tmp_path, http, words):
    with pytest.raises((InputError, TransportError), match=words):
        new(FakeGitHub(), http=http)
    assert list(tmp_path.iterdir()) == []


def test_an_outage_of_the_downloads_leaves_nothing(new, tmp_path):
    github = FakeGitHub().publish("v1.0")
    with pytest.raises(TransportError, match=r"cannot download .*HTTP 502"):
        new(github, http=lambda request: Response(502) if "/download/" in request.url else github(request))
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"upstream": "https://gitlab.example/a/b"}, "has no repository a/b in the API of GitLab, Forgejo or GitHub"),
        ({"upstream": "a/.."}, "is no GitHub repository"),
        ({"template": "json-index"}, "can't be used with the template json-index"),
        ({"data": {"colour": "red"}}, "no question 'colour'"),
        ({"data": {"tag_pattern": "x{version}"}}, "has a tag like x"),
    ],
)
def test_bad_arguments(new, options, words):
    with pytest.raises(InputError, match=words):
        new(FakeGitHub().publish("v1.0"), **options)


def test_the_command_sends_the_token_to_the_api_alone_and_stores_it_nowhere(server, tmp_path):
    FakeGitHub(origin=server.url).publish("v1.0", SIX_FILES[:1], checksums="checksums.txt").serve_on(server)
    env = {"GITHUB_API_URL": server.url, "GITHUB_TOKEN": "very-secret"}
    done = cli("new", tmp_path / "vfox-tool", "--from", "acme/tool", env=env)
    assert done.returncode == 0, done.stderr
    assert "linux/amd64    tool_1.0_linux_amd64.tar.gz  checksums.txt" in done.stdout
    assert {path.split("/")[1] for _, path, headers in server.seen if "Authorization" in headers} == {"repos"}
    assert not any(b"very-secret" in content for content in read_tree(tmp_path).values())


@needs_posix("a pseudo-terminal")
def test_on_a_terminal_it_asks_for_the_upstream_and_where_it_is_unsure(server, tmp_path):
    names = ["tool-linux-amd64-cuda", "tool-linux-amd64-rocm", "tool-darwin-amd64"]
    github = FakeGitHub(origin=server.url).publish("v1.0", names).serve_on(server)
    keyboard, terminal = os.openpty()
    os.write(keyboard, b"acme/tool\n2\n1\n")
    env = environment(GITHUB_API_URL=server.url)
    done = subprocess.run([*CLI, "new", tmp_path / "tool"], stdin=terminal, capture_output=True, env=env, timeout=100)
    os.close(keyboard)
    os.close(terminal)
    assert done.returncode == 0, done.stderr
    assert file_of(tmp_path / "tool", github) == "tool-linux-amd64-rocm"
    assert file_of(tmp_path / "tool", github, platform="darwin/arm64") == "tool-darwin-amd64"
