"""Real mise, isolated and on a loopback server: the templates work there, and each `--mise` rule tells the truth."""

import subprocess

import pytest
from faulty import CASES, ROUTES, SOUND
from support import KINDS, PLAIN_PLUGIN, environment, needs, posix_only, serve_upstream, write_tree

from vfox_sdk import build_archive, create_plugin

pytestmark = [needs("mise"), posix_only]


@pytest.fixture
def mise(tmp_path, server):
    folders = {
        name: tmp_path / name
        for name in ("HOME", "MISE_DATA_DIR", "MISE_CACHE_DIR", "MISE_CONFIG_DIR", "MISE_STATE_DIR")
    }
    settings = {
        "CI": 1,
        "MISE_USE_VERSIONS_HOST": 0,
        "MISE_YES": 1,
        "MISE_FETCH_REMOTE_VERSIONS_CACHE": "0s",
        "MISE_HTTP_RETRIES": 0,
    }
    env = environment(**folders, **settings, VFOX_DEMO_MIRROR=server.url)

    def run(*args):
        return subprocess.run(
            ["mise", *args], cwd=write_tree(folders["HOME"], {}), env=env, capture_output=True, text=True, timeout=60
        )

    return run


@pytest.mark.parametrize("kind", KINDS)
def test_a_generated_plugin_lists_installs_and_runs(mise, server, tmp_path, kind):
    plugin = create_plugin(tmp_path / "vfox-demo", template=kind, data=serve_upstream(server, kind))
    mise("plugins", "link", "demo", plugin.path)
    assert mise("ls-remote", "demo").stdout == "1.2.0\n"
    assert mise("install", "demo@1.2.0").returncode == 0
    assert mise("exec", "demo@1.2.0", "--", "demo", "hi").stdout == "demo 1.2.0 says hi\n"
    server.routes.clear()
    mise("cache", "clear")
    assert "HTTP 404" in mise("ls-remote", "demo").stderr


@pytest.fixture
def works_as_on_vfox(mise, server, tmp_path):
    def run(changes):
        archive = build_archive("a.tar.gz", {"top/bin/demo": ""}).data
        server.routes |= {path: (200, response.read(), response.headers) for path, response in ROUTES.items()}
        server.routes |= {"/demo-2.0.0.tar.gz": archive}
        files = {name: text.replace("https://a.test", server.url) for name, text in (SOUND | changes).items() if text}
        mise("plugins", "link", "demo", write_tree(tmp_path / "plugin", files))
        listed = mise("ls-remote", "demo").stdout.split()
        return listed[-1:] in (["2.0.0"], ["1.0"]) and mise("install", "demo@2.0.0").returncode == 0

    return run


BREAKING = [
    *CASES["mise-missing"][0],
    *CASES["mise-pcall-http"][0],
    *CASES["mise-differs"][0],
    *CASES["mise-package"][0][:4],
    {**dict.fromkeys(SOUND), "main.lua": PLAIN_PLUGIN.replace("1.0.0", "1.0")},
]
HARMLESS = [changes for rule, (_, near_misses) in CASES.items() if rule.startswith("mise") for changes in near_misses]


@pytest.mark.parametrize("changes", BREAKING)
def test_what_breaks_on_mise(works_as_on_vfox, changes):
    assert not works_as_on_vfox(changes)


@pytest.mark.parametrize("changes", HARMLESS)
def test_the_near_misses_work_on_mise(works_as_on_vfox, changes):
    assert works_as_on_vfox(changes)


def test_what_mise_ignores(works_as_on_vfox, mise, server, tmp_path):
    """Each of these hooks would fail on vfox, and vfox would send the header and fetch the addition."""
    pre_use, pre_uninstall, root_path, _ = CASES["mise-ignored"][0]
    pre_install = CASES["mise-package"][0][5]["hooks/pre_install.lua"].replace(
        "addition", 'headers = { ["X-Key"] = "k" }, addition'
    )
    legacy = """function PLUGIN:ParseLegacyFile(ctx)
        return { version = ctx.strategy == nil and #ctx.getInstalledVersions() == 3 and "2.0.0" or "1.9.0" } end"""
    metadata = SOUND["metadata.lua"] + 'PLUGIN.legacyFilenames = { ".demo-version" }'
    changes = {"hooks/pre_install.lua": pre_install, "hooks/parse_legacy_file.lua": legacy, "metadata.lua": metadata}
    assert works_as_on_vfox(pre_use | pre_uninstall | root_path | changes)
    assert [path for _, path, headers in server.seen if path == "/extra" or "X-Key" in headers] == []
    write_tree(tmp_path / "HOME", {".demo-version": "1"})
    mise("settings", "add", "idiomatic_version_file_enable_tools", "demo")
    assert mise("current", "demo").stdout == "2.0.0\n"
    assert [mise(*args).returncode for args in (["env", "demo@2.0.0"], ["uninstall", "demo@2.0.0"])] == [0, 0]
