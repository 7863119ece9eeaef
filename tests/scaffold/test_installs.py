"""A generated plugin installs real archives, and its first answer for the PATH is right."""

import os
import shutil
from pathlib import Path

import pytest
from fake_github import FakeGitHub
from support import needs_posix, program

from vfox_sdk import Sdk, StepError, build_archive, create_plugin, create_workspace, load_plugin, shell
from vfox_sdk.model.platform import native_platform

SYSTEM, ARCH = native_platform()
ARCHIVE = f"demo-1.0-{SYSTEM}-{ARCH}.{'zip' if SYSTEM == 'windows' else 'tar.gz'}"


@pytest.fixture(scope="module")
def generated_plugin(tmp_path_factory):
    return create_plugin(tmp_path_factory.mktemp("new") / "vfox-demo").path


@pytest.fixture
def with_paths(generated_plugin, tmp_path):
    """Gives a copy of the plugin whose config has these `paths`."""

    def copy(*paths):
        plugin = shutil.copytree(generated_plugin, tmp_path / "vfox-demo")
        config = plugin / "lib" / "config.lua"
        listed = ", ".join(f'"{path}"' for path in paths)
        config.write_text(config.read_text("utf-8").replace("paths = {}", f"paths = {{ {listed} }}"), "utf-8")
        return plugin

    return copy


def upstream(files):
    return FakeGitHub("example/demo").publish("v1.0", [], contents={ARCHIVE: build_archive(ARCHIVE, files).data})


def first_path(plugin, link, **platform):
    """What a first `vfox use` gets, when nothing is at the link yet."""
    with load_plugin(plugin, host="vfox", **platform) as loaded:
        (variable,) = loaded.env_keys(Sdk(name="demo", version="1.0", path=str(link)))
    return Path(variable.value)


@pytest.mark.parametrize(
    ("paths", "folder"),
    [
        pytest.param(["{stem}/{executable}"], "", id="top"),
        pytest.param(["demo-{version}/bin/demo"], "bin", id="bin"),
        pytest.param(["top/{os}/libexec/demo"], "linux/libexec", id="deep"),
    ],
)
def test_the_config_tells_the_folder_before_the_link_exists(with_paths, tmp_path, paths, folder):
    assert first_path(with_paths(*paths), tmp_path / "link", os="linux", arch="amd64") == tmp_path / "link" / folder


@pytest.mark.parametrize(
    ("paths", "inside"),
    [
        pytest.param([], "top/demo", id="top"),
        pytest.param([], "top/bin/demo", id="bin"),
        pytest.param(["top/{version}/demo"], "top/1.0/demo", id="folder of the version"),
        pytest.param(["top/demo", "top/it's/demo"], "top/it's/demo", id="layout of an older release"),
    ],
)
def test_the_first_path_runs_the_program_wherever_it_was(with_paths, tmp_path, paths, inside):
    plugin = with_paths(*paths)
    with create_workspace(plugin, host="vfox", http=upstream(program(inside, "hello")), commands=shell) as workspace:
        installed = workspace.install("1.0")
        folder = first_path(plugin, tmp_path / "link").relative_to(tmp_path / "link")
        found = shutil.which("demo", path=os.path.join(installed.path, folder))
        assert workspace.run([found, "you"]).stdout == "hello you\n"


@needs_posix("links")
def test_the_programs_beside_one_at_the_top_are_on_the_same_path_before_and_after(generated_plugin):
    http = upstream(program("top/demo", "hello") | program("top/other", "bye"))
    with create_workspace(generated_plugin, host="vfox", http=http, commands=shell) as workspace:
        workspace.install("1.0")
        workspace.use("1.0")
        assert [Path(variable.value).name for variable in workspace.variables] == ["bin"]
        assert workspace.run(["other", "you"]).stdout == "bye you\n"


@pytest.mark.parametrize("host", ["vfox", "mise"])
def test_an_archive_without_the_program_is_refused(generated_plugin, host):
    http = upstream({"top/README.md": "Sources only"})
    refusal = pytest.raises(StepError, match=f"{ARCHIVE} has no demo; see `executable` and `paths`")
    with create_workspace(generated_plugin, host=host, http=http) as workspace, refusal:
        workspace.install("1.0")
