"""Which files a snapshot writes, and when it writes none."""

import os
import shutil

import pytest
from snapshot_support import AVAILABLE, INDEX, RECORDING, TEST, replace_in, upstream, write_plugin
from support import SAMPLE, cli, read_tree, write_tree

from vfox_sdk import (
    InputError,
    PluginError,
    Response,
    Router,
    TransportError,
    UnmatchedError,
    run_tests,
    snapshot_plugin,
    unreachable,
)

SUM = "https://dist.test/1.0.0/sum"
MANY = [f"{number}.0" for number in range(2100, 0, -1)]


@pytest.fixture(scope="module")
def taken(tmp_path_factory):
    folder = write_plugin(tmp_path_factory.mktemp("taken"))
    snapshot_plugin(folder, http=upstream())
    return folder


@pytest.fixture
def plugin(taken, tmp_path):
    return shutil.copytree(taken, tmp_path, dirs_exist_ok=True)


def kinds(snapshot):
    return {change.path: change.kind for change in snapshot.changes}


def test_nothing_changes_twice(plugin):
    before = read_tree(plugin)
    assert snapshot_plugin(plugin, http=upstream()).changes == ()
    assert snapshot_plugin(plugin, replay=plugin / RECORDING).changes == ()
    assert read_tree(plugin) == before


def test_what_no_call_sees_is_no_change(plugin):
    assert snapshot_plugin(plugin, http=upstream(downloads=7)).changes == ()


def test_a_damaged_recording_is_replaced(plugin):
    (plugin / RECORDING).write_text("<<<<<<< HEAD")
    assert kinds(snapshot_plugin(plugin, http=upstream())) == {RECORDING: "changed"}


def test_a_change_is_shown_under_its_case(plugin):
    replace_in(plugin / "hooks/env_keys.lua", "/bin", "/sbin")
    (change,) = snapshot_plugin(plugin, http=upstream()).changes
    lines = change.diff.splitlines()
    assert lines[2] == "@@ EnvKeys 2.0.0"
    assert [line[0] for line in lines if "<install>/" in line] == ["-", "+"]


def test_a_long_list_has_one_file_while_it_is_needed(plugin):
    write_tree(plugin, {"tests/snapshot/notes.txt": "mine", "tests/snapshot/copy.lua": (plugin / TEST).read_bytes()})
    long_list = "tests/snapshot/list-1.lua"
    assert kinds(snapshot_plugin(plugin, http=upstream(MANY)))[long_list] == "created"
    assert run_tests(plugin).passed

    changes = snapshot_plugin(plugin, http=upstream(["3001.0", *MANY])).changes
    (diff,) = (change.diff for change in changes if change.path == long_list)
    assert diff.splitlines()[3:] == ['+    { version = "3001.0" },']

    assert kinds(snapshot_plugin(plugin, http=upstream())) == {
        TEST: "changed",
        RECORDING: "changed",
        long_list: "removed",
    }


@pytest.mark.parametrize("name", [TEST, RECORDING, "tests/snapshot/support/runner.lua", "tests/snapshot"])
def test_a_file_of_the_users_is_not_replaced(tmp_path, name):
    before = read_tree(write_tree(write_plugin(tmp_path), {name: "mine"}))
    with pytest.raises(InputError, match=r"did not write|is not a directory"):
        snapshot_plugin(tmp_path, http=upstream())
    assert read_tree(tmp_path) == before


@pytest.mark.parametrize(
    ("http", "error", "words"),
    [
        (unreachable, TransportError, f"did not answer GET {INDEX}"),
        (upstream(routes={INDEX: Response(503)}), TransportError, "HTTP 503"),
        (upstream(routes={INDEX: Response(404)}), PluginError, "lists no version"),
        (upstream(routes={INDEX: Response(200, "<html>Log in</html>")}), PluginError, "lists no version"),
        (upstream(routes={INDEX: Response(200, "[{")}), PluginError, "crashes.*plugin check"),
        (upstream([]), PluginError, "lists no version"),
        (upstream(routes={SUM: unreachable}), TransportError, SUM),
        (upstream(routes={SUM: Response(403)}), TransportError, "HTTP 403"),
        (upstream(routes={"https://dist.test/987.65.43/sum": Response(429)}), TransportError, "HTTP 429, a rate limit"),
        (upstream(routes={SUM: Router({INDEX: "[]"})}), UnmatchedError, SUM),
    ],
)
def test_a_failing_upstream_leaves_the_old_snapshot(plugin, http, error, words):
    before = read_tree(plugin)
    with pytest.raises(error, match=words):
        snapshot_plugin(plugin, http=http)
    assert read_tree(plugin) == before


def test_an_outage_after_a_command_is_one_too(tmp_path):
    write_plugin(
        tmp_path, available=AVAILABLE.replace("    local response", '    io.popen("gh"):read()\n local response')
    )
    with pytest.raises(TransportError):
        snapshot_plugin(tmp_path, http=unreachable)
    assert not (tmp_path / "tests").exists()


def test_a_file_that_a_bucket_lacks_is_no_outage(plugin):
    snapshot_plugin(plugin, http=upstream(routes={SUM: Response(403, "<Code>AccessDenied</Code>")}))
    assert "no checksum for 1.0.0" in (plugin / TEST).read_text()


def test_a_server_may_choke_on_a_made_up_version(plugin):
    snapshot = snapshot_plugin(plugin, http=upstream(routes={"https://dist.test/987.65.43/sum": Response(500)}))
    assert snapshot.notes == ("left out PreInstall 987.65.43 on linux/amd64: the upstream did not answer it: HTTP 500",)


def test_a_plugin_that_does_not_load(tmp_path):
    with pytest.raises(PluginError, match=r"does not load: hooks/env_keys\.lua:1.*plugin check"):
        snapshot_plugin(write_plugin(tmp_path, env_keys="function"), http=upstream())


def test_a_test_that_fails_is_not_written(tmp_path):
    # This count outlives a reload, and the test makes the calls in another order than that in which it learns them.
    hook = """local kept = getmetatable("")
kept.loads = (kept.loads or 0) + 1
function PLUGIN:EnvKeys() return { { key = "LOADS", value = kept.loads } } end"""
    with pytest.raises(PluginError, match="the test fails on mise"):
        snapshot_plugin(write_plugin(tmp_path, ["mise"], env_keys=hook), http=upstream())
    assert not (tmp_path / "tests").exists()


def test_a_failed_write_is_undone(plugin, monkeypatch):
    before, replace = read_tree(plugin), os.replace

    def replace_on_a_full_disk(source, target):
        if os.path.realpath(target) == os.path.realpath(plugin / RECORDING):
            raise OSError(28, "No space left on device")
        replace(source, target)

    monkeypatch.setattr(os, "replace", replace_on_a_full_disk)
    with pytest.raises(InputError, match=r"cannot write .*recording\.json"):
        snapshot_plugin(plugin, http=upstream(MANY[-50:]))
    assert read_tree(plugin) == before


def test_the_command(tmp_path, server):
    write_tree(tmp_path, {name: text for name, text in read_tree(SAMPLE).items() if not name.startswith("tests/")})
    server.routes["/releases"] = '{"versions": ["1.2.3"]}'
    arguments = ("plugin", "snapshot", "--host", "vfox", "--env", "VFOX_SAMPLE_MIRROR", "--option", "jobs=2")
    options = {"env": {"VFOX_SAMPLE_MIRROR": server.url}, "cwd": tmp_path}

    first = cli(*arguments, **options)
    assert first.returncode == 0, first.stderr
    assert first.stdout.startswith(f"created {TEST}\n")
    assert "options = { jobs = 2 }" in (tmp_path / TEST).read_text()

    server.routes["/releases"] = (500, "", {})
    failed = cli(*arguments, **options)
    assert failed.returncode == 1
    assert "No snapshot was written." in failed.stderr

    assert cli(*arguments, "--replay", RECORDING, **options).stdout.endswith("Nothing changed.\n")
