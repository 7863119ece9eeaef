"""`new --from` on each kind of upstream, and what its plugin does when a forge refuses or is slow."""

import json
import re
import subprocess
from urllib.parse import urlsplit

import pytest
from fake_forges import FakeDownloads, FakeForgejo, FakeGitLab, serve
from fake_github import FakeGitHub
from support import Server, needs, needs_posix, read_tree

from vfox_sdk import (
    InputError,
    LuaError,
    Response,
    TransportError,
    check_plugin,
    create_plugin,
    create_workspace,
    load_plugin,
    run_tests,
    shell,
)
from vfox_sdk.model.platform import native_platform
from vfox_sdk.scaffold.inference.forges import places_of

HOSTS = ["vfox", "mise"]
LINUX = ["tool-linux-amd64"]
TOKENS = {"GITHUB_TOKEN": "of-github", "GITLAB_TOKEN": "of-gitlab", "CODEBERG_TOKEN": "of-codeberg"}
NATIVE = "tool-{{version}}-{}-{}.tar.gz".format(*native_platform())


@pytest.fixture(autouse=True)
def no_settings_from_outside(monkeypatch):
    for name in ("GITHUB_API_URL", *TOKENS):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def new(tmp_path, monkeypatch):
    """Generates a plugin without its snapshot, which would take most of the time."""
    monkeypatch.setattr("vfox_sdk.scaffold.first_snapshot.take_first_snapshot", lambda *_: [])
    return lambda http, upstream="acme/tool", **options: create_plugin(
        tmp_path / "vfox-tool", upstream=upstream, http=http, **options
    )


def loaded(plugin, http, host="vfox", env=None):
    return load_plugin(plugin, host=host, os="linux", arch="amd64", env=env or {}, http=http)


def listed(*args, **options):
    with loaded(*args, **options) as plugin:
        return [release.version for release in plugin.available()]


def package(plugin, http, version="latest", **options):
    with loaded(plugin, http, **options) as opened:
        return opened.pre_install(version)


def noting_logins(http, logins):
    """Notes each host that gets an Authorization header, with its value."""

    def answer(request):
        if login := request.headers.get("Authorization"):
            logins.add((urlsplit(request.url).hostname, login))
        return http(request)

    return answer


@pytest.fixture(scope="module", params=["github", "gitlab", "forgejo", "download"])
def from_loopback(request, tmp_path_factory):
    """A plugin whose upstream is a loopback server."""
    server = Server()
    kind = {"gitlab": FakeGitLab, "forgejo": FakeForgejo}.get(request.param, FakeGitHub)
    forge, options = kind(origin=server.url), {}
    if request.param == "download":
        http = FakeDownloads(forge, origin=server.url)
        options = {"download": f"{server.url}/{NATIVE.format(version='1.1.0')}"}
        http.publish("v1.1.0", [NATIVE], checksums=".sha256").publish("v1.0.0", [NATIVE], checksums=".sha256")
    else:
        http = forge.publish("v1.1.0", [NATIVE], checksums="checksums.txt").publish("v1.0.0", [NATIVE])
    serve(server, http)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GITHUB_API_URL", server.url if kind is FakeGitHub else "")
        patch.setattr("vfox_sdk.scaffold.inference.downloads._SECONDS_BETWEEN_GUESSES", 0)
        address = getattr(forge, "address", forge.repo)
        plugin = create_plugin(tmp_path_factory.mktemp("new") / "vfox-tool", upstream=address, **options)
    yield plugin
    server.stop()


def test_it_passes_its_tests_unedited(from_loopback):
    assert [result.error for result in run_tests(from_loopback).failures] == []


def test_check_finds_nothing_in_it(from_loopback):
    report = check_plugin(from_loopback, replay=from_loopback.path / "tests" / "snapshot" / "recording.json")
    assert list(report) == []
    assert report.passed


def test_it_is_small(from_loopback):
    files = read_tree(from_loopback.path)
    lua = [content for name, content in files.items() if re.fullmatch(r"(?!types/|tests/snapshot).*\.lua", name)]
    assert len(files) <= 30
    assert sum(content.count(b"\n") for content in lua) <= 1300


@needs("stylua")
def test_its_library_is_formatted(from_loopback):
    done = subprocess.run(["stylua", "--check", "lib"], cwd=from_loopback, capture_output=True, text=True)
    assert done.stdout == ""


@needs_posix("a shell script that runs as a program")
@pytest.mark.parametrize("host", [pytest.param(host, marks=needs(host)) for host in HOSTS])
def test_it_installs_and_runs_on_the_real_host(from_loopback, host):
    with create_workspace(from_loopback, host=host, real_host=True) as workspace:
        workspace.install("latest")
        workspace.use("1.1.0")
        assert workspace.run(["tool"]).stdout == "tool 1.1.0\n"


@pytest.mark.parametrize(
    ("address", "api", "name"),
    [
        ("https://gitlab.com/a/b/c/-/releases/v1", "https://gitlab.com/api/v4", "a/b/c"),
        ("git@gitlab.com:a/b.git", "https://gitlab.com/api/v4", "a/b"),
        ("Codeberg.org/a/b/releases/", "https://codeberg.org/api/v1", "a/b"),
        ("ssh://git@codeberg.org:22/a/b.git", "https://codeberg.org/api/v1", "a/b"),
        ("https://me:secret@www.github.com/a/b?tab=readme", "https://api.github.com", "a/b"),
    ],
)
def test_the_ways_to_write_an_address(address, api, name):
    assert [(place.api, place.name) for place in places_of(address)] == [(api, name)]


@pytest.mark.parametrize(
    ("forge", "login"),
    [
        pytest.param(FakeGitLab(), ("gitlab.com", "Bearer of-gitlab"), id="gitlab.com"),
        pytest.param(FakeForgejo(), ("codeberg.org", "Bearer of-codeberg"), id="codeberg.org"),
        pytest.param(FakeForgejo(origin="https://git.my-corp.test"), ("git.my-corp.test", "Bearer own"), id="own"),
    ],
)
def test_each_page_is_read_and_a_token_goes_only_to_its_own_forge(new, monkeypatch, forge, login):
    env, logins = {**TOKENS, "FORGE_TOKEN_GIT_MY__CORP_TEST": "own"}, set()
    for name, value in env.items():
        monkeypatch.setenv(name, value)
    for minor in range(5, 0, -1):
        forge.publish(f"cli/v1.{minor}", LINUX, version=f"1.{minor}")
    http = noting_logins(forge, logins)
    plugin = new(http, forge.address)
    assert logins == {login}
    logins.clear()
    assert listed(plugin, http, env=env) == ["1.5", "1.4", "1.3", "1.2", "1.1"]
    assert logins == {login}
    forge.asked.clear()
    assert package(plugin, http, "1.1").version == "1.1"
    assert len(forge.asked) == 2


def test_on_gitlab_a_label_names_a_file_whose_address_does_not(new):
    gitlab = FakeGitLab().publish("v2.0", LINUX, draft=True).publish("v1.0", ["download"])
    gitlab.releases[1]["assets"][0]["label"] = "tool linux/amd64"
    assert package(new(gitlab, gitlab.address), gitlab).url.endswith("/v1.0/download")


def behind_allow_list(github, *, is_public=True):
    def answer(request):
        if request.headers.get("Authorization"):
            return Response(403, json.dumps({"message": "The organization has an IP allow list enabled"}))
        return github(request) if is_public else Response(404)

    return answer


def test_an_allow_list_is_passed_without_the_token(new, monkeypatch):
    monkeypatch.setenv("GITHUB_TOKEN", "of-github")
    github = FakeGitHub().publish("v1.0", LINUX)
    with pytest.raises(TransportError, match="has an IP allow list"):
        new(behind_allow_list(github, is_public=False))
    plugin = new(behind_allow_list(github))
    for host in HOSTS:
        assert listed(plugin, behind_allow_list(github), host, TOKENS) == ["1.0"]
        with pytest.raises(LuaError, match="has an IP allow list"):
            listed(plugin, behind_allow_list(github, is_public=False), host, TOKENS)


def test_pages_that_time_out_are_taken_smaller_or_by_tag(new):
    github = FakeGitHub()
    for minor in range(30, 0, -1):
        github.publish(f"v1.{minor}", LINUX)

    def giving_up_on(pattern):
        return lambda request: Response(504) if re.search(pattern, request.url) else github(request)

    plugin = new(giving_up_on("per_page=100"))
    assert b"page_size = 25," in (plugin.path / "lib" / "config.lua").read_bytes()
    for host in HOSTS:
        assert len(listed(plugin, giving_up_on("per_page=(100|25)"), host)) == 30
        assert package(plugin, giving_up_on("per_page"), "1.2", host=host).version == "1.2"


def test_a_passing_failure_is_tried_again(new):
    github, seen = FakeGitHub().publish("v1.0", LINUX, checksums="checksums.txt"), set()

    def failing_once(request):
        is_first = request.url not in seen
        seen.add(request.url)
        return Response(503) if is_first else github(request)

    plugin = new(failing_once)
    seen.clear()
    assert package(plugin, failing_once).sha256


def test_github_enterprise_gets_its_own_token_alone(new, monkeypatch):
    monkeypatch.setenv("GITHUB_API_URL", "https://ghe.test")
    github, logins = FakeGitHub(origin="https://ghe.test").publish("v1.0", LINUX), set()
    plugin = new(github)
    package(plugin, noting_logins(github, logins), env=TOKENS)
    assert logins == set()
    package(plugin, noting_logins(github, logins), env={**TOKENS, "FORGE_TOKEN_GHE_TEST": "own"})
    assert logins == {("ghe.test", "Bearer own")}
    assert "FORGE_TOKEN_GHE_TEST" in (plugin.path / "README.md").read_text("utf-8")


def test_files_that_need_a_login_are_refused(new, monkeypatch):
    github = FakeGitHub(origin="https://ghe.test").publish("v1.0", LINUX)
    monkeypatch.setenv("GITHUB_API_URL", "https://ghe.test")
    monkeypatch.setenv("GITHUB_TOKEN", "of-github")
    about = Response(200, json.dumps({"full_name": "acme/tool", "private": True}))
    with pytest.raises(InputError, match="need a login, since it is private"):
        new(lambda request: about if request.url == github.api else github(request))
    with pytest.raises(InputError, match="need a login"):
        new(lambda request: Response(200, "<html>Sign in") if "/download/" in request.url else github(request))


def test_a_server_that_refuses_every_request_is_not_taken_for_gitlab(new):
    with pytest.raises(TransportError, match=r"ghe\.test answered HTTP 401 \(Log in\); check FORGE_TOKEN_GHE_TEST"):
        new(lambda _: Response(401, '{"message": "Log in"}'), upstream="https://ghe.test/acme/tool")


@pytest.mark.parametrize(
    ("glibc", "musl", "elsewhere"),
    [
        pytest.param("tool-linux-x64", "tool-linux-x64-musl", "tool-linux-x64", id="musl is a variant"),
        pytest.param(*(f"tool-x86_64-unknown-linux-{libc}" for libc in ("gnu", "musl", "musl")), id="musl is static"),
    ],
)
def test_mise_takes_the_build_for_its_c_library(new, glibc, musl, elsewhere):
    github = FakeGitHub().publish("v1.0", [glibc, musl])
    plugin = new(github)
    assert package(plugin, github, host="mise", env={"MISE_LIBC": "gnu"}).url.endswith("/" + glibc)
    assert package(plugin, github, host="mise", env={"MISE_LIBC": "musl"}).url.endswith("/" + musl)
    assert package(plugin, github, host="vfox").url.endswith("/" + elsewhere)


def test_a_repository_without_files_suggests_a_link_and_asks_for_one(new, monkeypatch):
    http = FakeDownloads(FakeGitHub()).publish("v1.0", ["{version}/tool-linux-amd64"])
    with pytest.raises(InputError, match="add --download with the URL of one"):
        new(http)
    monkeypatch.setattr("vfox_sdk.scaffold.terminal.has_terminal", lambda: True)
    monkeypatch.setattr("vfox_sdk.scaffold.terminal.ask_text", lambda question: "https://dl.test/1.0/tool-linux-amd64")
    assert package(new(http, defaults=False), http).url == "https://dl.test/1.0/tool-linux-amd64"


def test_a_plugin_from_a_link_lists_tags_and_asks_what_is_published(new):
    gitlab = FakeGitLab()
    files = FakeDownloads(gitlab, missing=Response(403, "<Error>AccessDenied</Error>"))
    files.publish("weekly.2012").publish("weekly.2011").publish("v2.1.0")
    files.publish("v2.0.0", ["dist/v2.0/tool-{version}-linux-amd64"], checksums=".sha1").publish("v1.9.0")
    files.publish("v1.8.0", ["dist/v1.8/tool-{version}-linux-amd64"])

    def http(request):
        return Response(200, "[]") if "/releases" in request.url else files(request)

    plugin = new(http, gitlab.address, download="https://dl.test/dist/v2.0/tool-2.0.0-linux-amd64")
    assert listed(plugin, http) == ["2.0.0", "1.9.0", "1.8.0"]
    assert package(plugin, http, "2").sha1
    assert package(plugin, http, "1", host="mise").url == "https://dl.test/dist/v1.8/tool-1.8.0-linux-amd64"
    with pytest.raises(LuaError, match="missing, or has no checksum for tool-2"):
        package(plugin, lambda request: files.missing if request.url.endswith(".sha1") else http(request))
    with pytest.raises(LuaError, match=r"1\.9\.0 has no download for linux/amd64"):
        package(plugin, http, "1.9.0")

    def with_mirror(request):
        url = request.url.replace("dl.test", "gone.test").replace("mirror.test/tools/", "dl.test/dist/")
        return http(type(request)(request.method, url))

    mirrored = package(plugin, with_mirror, env={"VFOX_TOOL_MIRROR": "https://mirror.test/tools"})
    assert mirrored.url == "https://mirror.test/tools/v2.0/tool-2.0.0-linux-amd64"


@needs_posix("a shell script that runs as a program")
@pytest.mark.parametrize("ending", ["", ".tar.gz"], ids=["bare", "an archive"])
def test_a_link_without_an_ending_installs(new, ending):
    files = FakeDownloads(FakeGitHub()).publish("v1.0", [f"blob{ending}"])
    target = "https://dl.test/1a2b3c" if not ending else "https://dl.test/1.0/linux-x64/stable"
    files.files[target] = files.files[f"https://dl.test/blob{ending}"]

    def http(request):
        is_redirected = not ending and request.url.endswith("/1.0/linux-x64/stable")
        return Response(302, "", {"Location": target}) if is_redirected else files(request)

    plugin = new(http, download="https://dl.test/1.0/linux-x64/stable")
    config = plugin.path / "lib" / "config.lua"
    config.write_text(config.read_text("utf-8").replace("linux/amd64", str(native_platform())), "utf-8")
    for host in HOSTS:
        with create_workspace(plugin, host=host, http=http, commands=shell) as workspace:
            workspace.install("1.0")
            workspace.use("1.0")
            assert workspace.run(["tool"]).stdout == "tool 1.0\n"
