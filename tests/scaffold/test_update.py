import os
import re
import shutil
import tarfile
from pathlib import Path

import pytest
from support import KINDS, ROOT, cli, commit_all, git, needs, needs_symlinks, read_tree, write_tree

from vfox_sdk import (
    InputError,
    VfoxSdkError,
    check_plugin,
    create_plugin,
    load_plugin,
    replay,
    run_tests,
    update_plugin,
)

# The templates of version 0.1.0 in sdk/, and a plugin of each kind that it generated in plugins/.
FIRST_RELEASE = Path(__file__).parent / "golden" / "release-0.1.0.tar.xz"


def copy_templates(sdk):
    shutil.copytree(ROOT / "templates", sdk / "templates")
    shutil.copy(ROOT / "copier.yml", sdk)


def publish(sdk):
    """Commits the SDK, and gives it as a source."""
    return f"git+{sdk.as_uri()}@{commit_all(sdk)}"


def append(path, text):
    path.write_bytes(path.read_bytes() + text)


def files_of(plugin):
    return {name: content for name, content in read_tree(plugin).items() if not name.startswith(".git/")}


@pytest.fixture
def sdk(tmp_path):
    copy_templates(tmp_path / "sdk")
    return tmp_path / "sdk"


@pytest.fixture
def plugin(tmp_path, sdk):
    """A generated plugin, in a folder of a larger repository that is yet to be made."""
    data = {"description": "{{ 1 }} é"}
    return create_plugin(
        tmp_path / "work" / "vfox-demo", template="json-index", data=data, sdk_source=publish(sdk)
    ).path


@needs("git")
def test_update_keeps_a_local_edit(plugin, sdk):
    net = plugin / "lib" / "net.lua"
    # As git on Windows would check one out, and as PowerShell would save the other.
    net.write_bytes((b"-- mine\n" + net.read_bytes()).replace(b"\n", b"\r\n"))
    answers = plugin / ".copier-answers.yml"
    answers.write_bytes(answers.read_text("utf-8").replace("\n", "\r\n").encode("utf-16"))
    (plugin / ".gitattributes").unlink()
    commit_all(plugin)
    before = files_of(plugin)
    append(sdk / "templates" / "plugin" / "lib" / "net.lua", b"-- theirs\n")
    source = publish(sdk)

    assert update_plugin(plugin, sdk_source=source) == ()
    changed = {name for name, content in files_of(plugin).items() if content != before.get(name)}
    assert changed == {"lib/net.lua", ".copier-answers.yml"}
    assert net.read_bytes() == before["lib/net.lua"] + b"-- theirs\r\n"
    with pytest.raises(VfoxSdkError, match="dirty"):
        update_plugin(plugin, sdk_source=source)


@needs("git")
def test_an_update_to_the_same_revision_changes_nothing(plugin, sdk):
    commit_all(plugin)
    source = f"git+{sdk.as_uri()}@{git(sdk, 'rev-parse', 'HEAD').strip()}"
    assert cli("update", plugin, "--sdk-source", source).stdout == "Already up to date.\n"
    assert not git(plugin, "status", "--porcelain")


@needs("git")
def test_a_conflict_is_named_and_left_unmerged(plugin, sdk):
    append(plugin / "lib" / "net.lua", b"-- mine\n")
    commit_all(plugin.parent)
    append(sdk / "templates" / "plugin" / "lib" / "net.lua", b"-- theirs\n")

    done = cli("update", plugin, "--sdk-source", publish(sdk))
    assert done.returncode == 1
    assert "resolve in lib/net.lua" in done.stderr
    assert b"<<<<<<<" in (plugin / "lib" / "net.lua").read_bytes()
    assert "UU vfox-demo/lib/net.lua" in git(plugin, "status", "--porcelain")


@needs("git")
def test_what_git_cannot_restore_stays(plugin, sdk):
    ignored = [".luarc.json", "lib/config.lua", "lib/versions.lua", "lib/net.lua.rej", "types/mine.lua", "lib/new.lua"]
    mine = dict.fromkeys([*ignored, "lib/vendor/cloned.lua"], "mine")
    write_tree(plugin, mine | {".gitignore": "\n".join([*ignored, "lib/vendor"])})
    commit_all(plugin)
    for flag, name in (("--assume-unchanged", "lib/net.lua"), ("--skip-worktree", "stylua.toml")):
        git(plugin, "update-index", flag, name)
        append(plugin / name, b"\n\n")
    before = files_of(plugin)

    templates = sdk / "templates" / "plugin"
    shutil.rmtree(templates / "types")
    write_tree(templates, dict.fromkeys(["lib/versions.lua", "lib/net.lua", "lib/new.lua", "stylua.toml"], "theirs"))
    git(plugin / "lib" / "vendor", "init")
    # As in a hook of git's.
    in_hook = {"GIT_DIR": plugin / ".git", "GIT_INDEX_FILE": plugin / ".git" / "index"}
    done = cli("update", plugin, "--sdk-source", publish(sdk), env=in_hook)

    assert done.returncode == 0, done.stderr
    assert git(plugin, "diff", "--staged") == ""
    assert git(plugin, "rev-list", "--count", "HEAD") == "1"
    after = files_of(plugin)
    for name in [*mine, "lib/net.lua", "stylua.toml"]:
        assert after[name] == before[name], name
    assert "kept    lib/versions.lua" in done.stdout
    assert os.listdir(plugin / "types") == ["mine.lua"]


@needs_symlinks
@needs("git")
def test_nothing_is_written_through_a_link(plugin, sdk, tmp_path):
    outside = write_tree(tmp_path / "outside", {"net.lua": "mine"})
    (plugin / "lib" / "net.lua").unlink()
    (plugin / "lib" / "net.lua").symlink_to(outside / "net.lua")
    shutil.rmtree(plugin / "types")
    (plugin / "types").symlink_to(outside)
    commit_all(plugin)
    write_tree(sdk / "templates" / "plugin", {"lib/net.lua": "theirs", "types/new.lua": "theirs"})

    update_plugin(plugin, sdk_source=publish(sdk))
    assert read_tree(outside) == {"net.lua": b"mine"}


@needs("git")
def test_update_needs_the_plugin_in_git(plugin):
    with pytest.raises(InputError, match=r"only in a git repository.*run `git init`"):
        update_plugin(plugin)
    commit_all(write_tree(plugin.parent, {".gitignore": "vfox-demo"}))
    with pytest.raises(InputError, match="git does not have"):
        update_plugin(plugin)


@pytest.mark.parametrize(
    ("answers", "words"),
    [(None, "cannot read"), ("a: [", "not valid YAML"), ("", "does not hold"), ("name: x", "_src_path")],
)
def test_update_needs_answers(tmp_path, answers, words):
    with pytest.raises(InputError, match=words):
        update_plugin(write_tree(tmp_path, {} if answers is None else {".copier-answers.yml": answers}))


@pytest.fixture(scope="module")
def first_release(tmp_path_factory):
    """Its plugins, made to point at a repository that has its templates and then today's. Gives them and the source."""
    folder = tmp_path_factory.mktemp("first-release")
    with tarfile.open(FIRST_RELEASE) as archive:
        write_tree(folder, {member.name: archive.extractfile(member).read() for member in archive if member.isfile()})
    sdk = folder / "sdk"
    revision = commit_all(sdk)
    for answers in folder.glob("plugins/*/*/.copier-answers.yml"):
        text = re.sub("_src_path: .*", f"_src_path: git+{sdk.as_uri()}", answers.read_text("utf-8"))
        answers.write_text(re.sub("_commit: .*", f"_commit: '{revision}'", text), "utf-8")
    shutil.rmtree(sdk / "templates")
    copy_templates(write_tree(sdk, {"CHANGELOG.md": "A later version"}))
    return folder / "plugins", publish(sdk)


@pytest.mark.parametrize("kind", KINDS)
@needs("git")
def test_a_fitted_plugin_of_the_first_release_updates(first_release, kind):
    plugins, source = first_release
    plugin = plugins / kind / "vfox-demo"
    config, recording = plugin / "lib" / "config.lua", plugin / "tests" / "fixtures" / "recording.json"
    fitted = re.sub(rb'.*"windows/arm64".*\n', b"", config.read_bytes())
    config.write_bytes(fitted.replace(b'os = "darwin", arch = "arm64"', b'os = "darwin", arch = "amd64"'))
    commit_all(plugin)

    def packages():
        found = []
        for system, arch in [("linux", "arm64"), ("darwin", "arm64"), ("windows", "amd64")]:
            with load_plugin(plugin, os=system, arch=arch, env={}, http=replay(recording)) as loaded:
                found += [loaded.pre_install(version) for version in ("latest", "1.2", "2.0.0-rc.1")]
        return found

    before = packages()
    assert update_plugin(plugin, sdk_source=source) == ()
    assert packages() == before
    assert [result.error for result in run_tests(plugin).failures] == []
    assert check_plugin(plugin, replay=recording, mise=True).passed
