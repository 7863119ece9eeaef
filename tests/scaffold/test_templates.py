"""The plugins that `new` generates offline."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest
from fake_github import FakeGitHub
from support import KINDS, needs, not_on_wine, program, write_tree

from vfox_sdk import (
    Router,
    StepError,
    build_archive,
    check_plugin,
    create_plugin,
    create_workspace,
    load_plugin,
    run_tests,
    shell,
    snapshot_plugin,
)
from vfox_sdk.model.platform import native_platform

ALL_KINDS = [*KINDS, "mise-backend", "mise-env"]
DIGEST = "ab" * 32
# The Lua tests of the generated library, and the kind of plugin that each runs in.
LIBRARY = Path(__file__).parent / "library"
LIBRARY_TESTS = {
    "github-releases": "checksums github hooks net program releases",
    "json-index": "json_index",
    "html-index": "html_index",
    "mise-backend": "backend",
    "mise-env": "env",
}


@pytest.fixture(scope="module")
def plugins(tmp_path_factory):
    """A plugin of each kind, with the default answers. Tests must not change them."""
    return {kind: create_plugin(tmp_path_factory.mktemp("new") / "demo", template=kind).path for kind in ALL_KINDS}


@pytest.mark.parametrize("kind", ALL_KINDS)
def test_it_passes_its_own_tests(plugins, kind):
    assert [result.error for result in run_tests(plugins[kind]).failures] == []


@pytest.mark.parametrize("kind", ALL_KINDS)
def test_it_has_no_finding(plugins, kind):
    recording = plugins[kind] / "tests" / "fixtures" / "recording.json"
    # Under Wine on a busy machine, the backend's lives outlast the default timeout.
    checked = check_plugin(plugins[kind], replay=recording if recording.exists() else None, timeout=180)
    assert list(checked) == []
    assert checked.incomplete == ()
    assert checked.passed


@pytest.mark.parametrize("kind", LIBRARY_TESTS)
def test_the_library(plugins, kind, tmp_path):
    plugin = shutil.copytree(plugins[kind], tmp_path / "demo")
    for name in ["made_up", *(f"{subject}_test" for subject in LIBRARY_TESTS[kind].split())]:
        shutil.copy(LIBRARY / f"{name}.lua", plugin / "tests")
    assert [result.error for result in run_tests(plugin).failures] == []


@needs("actionlint")
@needs("stylua")
@needs("lua-language-server")
@pytest.mark.parametrize("kind", ALL_KINDS)
def test_linters_accept_it(plugins, kind, tmp_path):
    for command in (
        ["actionlint", *map(str, (plugins[kind] / ".github" / "workflows").iterdir())],
        ["stylua", "--check", "."],
        ["lua-language-server", "--check=.", "--checklevel=Warning", f"--logpath={tmp_path}", f"--metapath={tmp_path}"],
    ):
        done = subprocess.run(command, cwd=plugins[kind], capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr


def test_after_the_config_is_fitted_one_snapshot_makes_it_green(plugins, tmp_path):
    plugin = shutil.copytree(plugins["github-releases"], tmp_path / "demo")
    config = plugin / "lib" / "config.lua"
    fitted = config.read_text("utf-8").partition("    platforms = {")[0]
    config.write_text(fitted + 'platforms = { ["linux/amd64"] = { "tool-linux64" } } }', "utf-8")
    write_tree(plugin, {"vfox-sdk.toml": 'hosts = ["mise"]\nplatforms = ["linux/amd64"]'})

    github = FakeGitHub("example/demo").publish("go1.2", ["tool-linux64"], checksums="SHASUMS256.txt")
    snapshot_plugin(plugin, http=github)
    assert run_tests(plugin).passed
    assert check_plugin(plugin, replay=plugin / "tests" / "snapshot" / "recording.json").passed


# The configs are those of docs/templates.md.
INDEXES = {
    "terraform": (
        """index = { list = "versions", files = "builds", folder = "{version}/", more_files = { "terraform_{version}_SHA256SUMS" } },
        asset_pattern = "terraform_{version}_{os}_{arch}.zip", platforms = { ["darwin/arm64"] = { os = "darwin", arch = "arm64" } },""",
        {"versions": {"1.9.0": {"builds": [{"url": "https://a.test/1.9.0/terraform_1.9.0_darwin_arm64.zip"}]}}},
        "1.9.0/terraform_1.9.0_darwin_arm64.zip",
        "1.9.0/terraform_1.9.0_SHA256SUMS",
    ),
    "node": (
        """index = { folder = "v{version}/", more_files = { "SHASUMS256.txt" } },
        platforms = { ["darwin/arm64"] = { "node-v{version}-darwin-arm64.tar.gz", label = "osx-arm64-tar" } },""",
        [{"version": "v22.1.0", "files": ["src"], "lts": False}, {"version": "v20.1.0", "files": ["osx-arm64-tar"]}],
        "v20.1.0/node-v20.1.0-darwin-arm64.tar.gz",
        "v20.1.0/SHASUMS256.txt",
    ),
}


@pytest.mark.parametrize("tool", INDEXES)
def test_the_config_alone_fits_a_well_known_index(plugins, tmp_path, tool):
    fields, index, download, checksums = INDEXES[tool]
    plugin = shutil.copytree(plugins["json-index"], tmp_path / tool)
    write_tree(
        plugin, {"lib/config.lua": f'return {{ url = "https://a.test/index.json", mirror_variable = "M", {fields} }}'}
    )
    routes = {"*/index.json": json.dumps(index), f"https://a.test/{checksums}": f"{DIGEST}  {download.split('/')[1]}"}
    with load_plugin(plugin, os="darwin", arch="arm64", env={}, http=Router(routes)) as loaded:
        package = loaded.pre_install("latest")
    assert package.url == f"https://a.test/{download}"
    assert package.sha256 == DIGEST


@not_on_wine("a certutil that hashes files")
def test_the_backend_installs_only_what_it_has_verified(plugins):
    system, arch = native_platform()
    ending = "zip" if system == "windows" else "tar.gz"
    archive = build_archive(f"a.{ending}", program("top/bin/hello", "hello"))
    index = [
        {"version": version, "files": [{"url": f"hello-{version}-{system}-{arch}.{ending}", "sha256": digest}]}
        for version, digest in (("1.0", DIGEST), ("2.0", archive.sha256))
    ]
    http = Router({"https://example.com/hello/index.json": json.dumps(index), f"*.{ending}": archive})
    with create_workspace(plugins["mise-backend"], http=http, commands=shell) as workspace:
        with pytest.raises(StepError, match="does not have the published sha256 checksum"):
            workspace.install("1.0", tool="hello")
        workspace.install("latest", tool="hello")
        workspace.use("2.0", tool="hello")
        assert workspace.run(["hello", "you"]).stdout == "hello you\n"
