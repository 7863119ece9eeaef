import os
import shutil

import pytest
from publishing import append, copy_templates, files_of, publish
from support import cli, commit_all, git, needs, needs_symlinks, read_tree, write_tree

from vfox_sdk import InputError, VfoxSdkError, create_plugin, update_plugin


def template(sdk, name):
    (found,) = (sdk / "templates" / "plugin").glob(f"{name}*")
    return found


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
    append(template(sdk, "lib/net.lua"), b"-- theirs\n")
    source = publish(sdk)

    assert update_plugin(plugin, sdk_source=source) == ()
    changed = {name for name, content in files_of(plugin).items() if content != before.get(name)}
    assert changed == {"lib/net.lua", ".copier-answers.yml"}
    assert net.read_bytes() == before["lib/net.lua"] + b"-- theirs\r\n"
    with pytest.raises(VfoxSdkError, match="dirty"):
        update_plugin(plugin, sdk_source=source)


@needs("git")
def test_edits_survive_the_users_ignore_rules_and_any_encoding(plugin, sdk, tmp_path, monkeypatch):
    write_tree(
        tmp_path, {"ignore": "lib/\n", "gitconfig": f"[core]\nexcludesFile = {(tmp_path / 'ignore').as_posix()}\n"}
    )
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "gitconfig"))
    append(plugin / ".gitignore", b"!lib/\n")
    encodings = {
        "lib/net.lua": "utf-8",
        "lib/download.lua": "utf-8-sig",
        "README.md": "utf-16",
        "stylua.toml": "cp1252",
    }
    texts = {name: "-- Zoë's\n" + (plugin / name).read_text("utf-8") for name in encodings}
    commit_all(write_tree(plugin, {name: text.encode(encodings[name]) for name, text in texts.items()}))
    for name in encodings:
        append(template(sdk, name), b"-- theirs\n")

    assert update_plugin(plugin, sdk_source=publish(sdk)).conflicts == ()
    for name, text in texts.items():
        assert (plugin / name).read_bytes() == f"{text}-- theirs\n".encode(encodings[name]), name


@needs("git")
def test_an_answer_can_be_changed(plugin, sdk):
    commit_all(plugin)
    source = f"git+{sdk.as_uri()}@HEAD"
    with pytest.raises(InputError, match="has no answer 'colour'"):
        update_plugin(plugin, data={"colour": "red"}, sdk_source=source)

    assert "lib/program.lua" in update_plugin(plugin, data={"needs": "bare,tar"}, sdk_source=source).changed
    assert b"powershell" not in (plugin / "lib" / "program.lua").read_bytes()
    commit_all(plugin)
    update_plugin(plugin, data={"needs": "all"}, sdk_source=source)
    assert b"powershell" in (plugin / "lib" / "program.lua").read_bytes()


@needs("git")
def test_an_older_sdk_or_an_unknown_revision_is_refused(sdk, tmp_path):
    older = publish(sdk)
    plugin = create_plugin(
        tmp_path / "demo", template="mise-env", sdk_source=publish(write_tree(sdk, {"new": ""}))
    ).path
    commit_all(plugin)
    with pytest.raises(InputError, match="newer templates than this SDK's"):
        update_plugin(plugin, sdk_source=older)
    with pytest.raises(InputError, match="has no revision v9"):
        update_plugin(plugin, sdk_source=f"git+{sdk.as_uri()}@v9")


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
    append(template(sdk, "lib/net.lua"), b"-- theirs\n")

    done = cli("update", plugin, "--sdk-source", publish(sdk))
    assert done.returncode == 1
    assert "resolve in lib/net.lua" in done.stderr
    assert b"<<<<<<<" in (plugin / "lib" / "net.lua").read_bytes()
    assert "UU vfox-demo/lib/net.lua" in git(plugin, "status", "--porcelain")


@needs("git")
def test_what_git_cannot_restore_stays(plugin, sdk):
    ignored = [".luarc.json", "lib/config.lua", "lib/releases.lua", "lib/net.lua.rej", "types/mine.lua", "lib/new.lua"]
    mine = dict.fromkeys([*ignored, "lib/vendor/cloned.lua"], "mine")
    write_tree(plugin, mine | {".gitignore": "\n".join([*ignored, "lib/vendor"])})
    commit_all(plugin)
    for flag, name in (("--assume-unchanged", "lib/net.lua"), ("--skip-worktree", "stylua.toml")):
        git(plugin, "update-index", flag, name)
        append(plugin / name, b"\n\n")
    before = files_of(plugin)

    templates = sdk / "templates" / "plugin"
    shutil.rmtree(templates / "types")
    write_tree(templates, {"lib/new.lua": "theirs"})
    for name in ("lib/releases.lua", "lib/net.lua", "stylua.toml"):
        append(template(sdk, name), b"-- theirs\n")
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
    assert "kept    lib/releases.lua" in done.stdout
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
    write_tree(sdk / "templates" / "plugin", {"types/new.lua": "theirs"})
    append(template(sdk, "lib/net.lua"), b"-- theirs\n")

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
