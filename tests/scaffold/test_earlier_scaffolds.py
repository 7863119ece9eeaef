"""Plugins that earlier releases generated still run, and `update` brings them to today's form."""

import re
import shutil
import tarfile
import tomllib
from pathlib import Path

import pytest
from publishing import append, copy_templates, files_of, publish
from support import KINDS, commit_all, needs, write_tree

from vfox_sdk import check_plugin, create_plugin, load_plugin, replay, run_tests, update_plugin
from vfox_sdk.plugin.settings import read_settings

pytestmark = needs("git")

# Each has a release's templates in sdk/, and in plugins/ what it generated. The later one has snapshots in Lua.
GOLDEN = Path(__file__).parent / "golden"
FIRST, SECOND = "release-0.1.0", "release-with-mise"


@pytest.fixture(scope="module")
def earlier(tmp_path_factory):
    """Gives a copy of a release's plugin, and the source of a repository with its templates and then today's."""
    folder = tmp_path_factory.mktemp("earlier")
    sdk, revisions = folder / "sdk", {}
    for release in (FIRST, SECOND):
        with tarfile.open(GOLDEN / f"{release}.tar.xz") as archive:
            files = {member.name: archive.extractfile(member).read() for member in archive if member.isfile()}
        write_tree(folder / release, files)
        shutil.copytree(folder / release / "sdk" / "templates", sdk / "templates")
        revisions[release] = commit_all(sdk)
        shutil.rmtree(sdk / "templates")
    copy_templates(sdk)
    source = publish(sdk)

    def copy(release, kind):
        target = tmp_path_factory.mktemp("plugin") / "vfox-demo"
        answers = shutil.copytree(folder / release / "plugins" / kind / "vfox-demo", target) / ".copier-answers.yml"
        text = re.sub("_src_path: .*", f"_src_path: git+{sdk.as_uri()}", answers.read_text("utf-8"))
        answers.write_text(re.sub("_commit: .*", f"_commit: '{revisions[release]}'", text), "utf-8")
        return target, source

    return copy


def failures(plugin):
    return [result.error for result in run_tests(plugin).failures]


def settings_of(plugin):
    return tomllib.loads((plugin / "vfox-sdk.toml").read_text("utf-8"))


def declare_one_platform(plugin):
    """Each costs time in `check` and in a snapshot."""
    file = plugin / "vfox-sdk.toml"
    rest = re.sub(r"(?m)^platforms = \[[^]]*\]", "", file.read_text("utf-8") if file.exists() else "")
    file.write_text('platforms = ["linux/amd64"]\n' + rest, "utf-8")


def edit(path, old, new):
    assert old in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(old, new))


@pytest.mark.parametrize("kind", ["from", "init"])
def test_its_tests_and_its_snapshot_in_lua_still_pass(earlier, kind):
    plugin, _ = earlier(SECOND, kind)
    report = run_tests(plugin, hosts=["vfox"])
    assert "snapshot_test.lua" in [Path(result.path).name for result in report]
    assert report.passed


@pytest.mark.parametrize(("release", "kind"), [*((FIRST, kind) for kind in KINDS), (SECOND, "html-index")])
def test_a_fitted_plugin_chooses_the_same_files_after_an_update(earlier, release, kind):
    plugin, source = earlier(release, kind)
    config, recording = plugin / "lib" / "config.lua", plugin / "tests" / "fixtures" / "recording.json"
    config.write_bytes(re.sub(rb'.*"windows/arm64".*\n', b"", config.read_bytes()))
    edit(config, b'os = "darwin", arch = "arm64"', b'os = "darwin", arch = "amd64"')
    declare_one_platform(plugin)
    commit_all(plugin)

    def packages():
        with load_plugin(plugin, host="vfox", os="darwin", arch="arm64", env={}, http=replay(recording)) as loaded:
            return [loaded.pre_install(version) for version in ("latest", "1.2", "2.0.0-rc.1")]

    before = packages()
    assert update_plugin(plugin, sdk_source=source) == ()
    assert packages() == before
    assert failures(plugin) == []
    assert check_plugin(plugin, replay=recording, hosts=["vfox"], versions=1).passed


@pytest.mark.parametrize(("release", "kind"), [(FIRST, "json-index"), (SECOND, "mise-backend"), (SECOND, "mise-env")])
def test_an_update_leaves_the_files_of_a_new_plugin(earlier, tmp_path, release, kind):
    plugin, source = earlier(release, kind)
    commit_all(plugin)
    update_plugin(plugin, sdk_source=source)
    fresh = create_plugin(tmp_path / "vfox-demo", template=kind).path
    assert files_of(plugin).keys() == files_of(fresh).keys()
    assert settings_of(plugin) == settings_of(fresh)


def test_the_owners_edits_come_along(earlier):
    plugin, source = earlier(SECOND, "json-index")
    edit(
        plugin / "hooks" / "env_keys.lua", b"(ctx.path) } }", b'(ctx.path) }, { key = "DEMO_HOME", value = ctx.path } }'
    )
    edit(plugin / "lib" / "net.lua", b"local net = {}\n", b"local net = {}\nnet.mine = true\n")
    append(plugin / "vfox-sdk.toml", b'command = ["demo", "version"]\n')
    mine = {
        "README.md": b"# All my own words\n",
        "lib/extra.lua": b'return require("shell")\n',
        "tests/mine_test.lua": b'dofile((debug.getinfo(1, "S").source:gsub("[^/\\\\]+$", "made_up.lua")))\nrequire("extra")\n',
    }
    commit_all(write_tree(plugin, mine))

    update = update_plugin(plugin, sdk_source=source)
    after = files_of(plugin)
    assert update.conflicts == ()
    assert b"DEMO_HOME" in after["hooks/env_keys.lua"]
    assert b"net.mine = true" in after["lib/net.lua"]
    assert {name: after[name] for name in mine} == mine
    assert read_settings(str(plugin)).command == ("demo", "version")
    assert "lib/net.lua" in read_settings(str(plugin)).exclude
    assert update.kept.keys() == {"README.md", "lib/shell.lua", "lib/platform.lua", "tests/made_up.lua"}
    assert failures(plugin) == []


def test_an_edit_to_a_file_that_the_templates_dropped_is_not_lost(earlier):
    plugin, source = earlier(SECOND, "json-index")
    append(plugin / "lib" / "versions.lua", b"-- mine\n")
    append(plugin / "tests" / "net_test.lua", b"-- mine\n")
    commit_all(plugin)

    update = update_plugin(plugin, sdk_source=source)
    assert update.conflicts == ("lib/versions.lua",)
    assert b"-- mine\n=======\n" in (plugin / "lib" / "versions.lua").read_bytes()
    assert (plugin / "tests" / "net_test.lua").read_bytes().endswith(b"-- mine\n")


def test_the_snapshot_is_taken_again_where_the_code_changed(earlier):
    plugin, source = earlier(SECOND, "from")
    declare_one_platform(plugin)
    commit_all(plugin)
    update = update_plugin(plugin, sdk_source=source)
    assert "tests/snapshot_test.lua" in update.removed
    assert "tests/snapshot/cases.json" in update.changed
    assert len(files_of(plugin)) <= 30
    assert failures(plugin) == []


def test_an_adopted_plugin_keeps_its_code_and_its_snapshot(earlier):
    plugin, source = earlier(SECOND, "init")
    commit_all(plugin)
    update = update_plugin(plugin, sdk_source=source)
    assert [name for name in update.removed if not name.startswith("types/")] == []
    assert "types/vfox.lua" in update.changed
    assert failures(plugin) == []
