"""Real mise, isolated and on a loopback server: the templates and the example backend work there."""

import subprocess

import pytest
from support import KINDS, ROOT, environment, needs, needs_posix, program, serve_upstream, write_tree

from vfox_sdk import build_archive, create_plugin
from vfox_sdk.model.platform import native_platform

pytestmark = [needs("mise"), needs_posix("a shell script for a program")]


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


def test_the_example_backend_lists_installs_and_runs(mise, server, tmp_path):
    system, arch = native_platform()
    archive = build_archive("hello.tar.gz", program("top/bin/hello", "hello"))
    server.routes["/hello/versions.json"] = '["1.10.0", "1.2.0"]'
    server.routes[f"/hello/1.10.0-{system}-{arch}.tar.gz"] = archive.data
    settings = f'[tools]\n"toolbox:hello" = {{ version = "latest", registry = "{server.url}" }}\n'
    write_tree(tmp_path / "MISE_CONFIG_DIR", {"config.toml": settings})
    mise("plugins", "link", "toolbox", ROOT / "examples/plugins/backend")
    assert mise("ls-remote", "toolbox:hello").stdout == "1.2.0\n1.10.0\n"
    assert mise("install").returncode == 0
    assert mise("exec", "--", "hello", "you").stdout == "hello you\n"
