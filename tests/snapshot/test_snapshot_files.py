"""Which files a snapshot writes, and when it writes none."""

import json
import os
import shutil

import pytest
from snapshot_support import AVAILABLE, CASES, INDEX, RECORDING, replace_in, upstream, write_plugin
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
    assert lines[2] == "@@ install 2.0.0"
    assert [line[0] for line in lines if "{{install}}/" in line] == ["-", "+"] * 2


@pytest.mark.parametrize("name", [CASES, RECORDING, "tests/snapshot"])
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
    assert "no checksum for 1.0.0" in (plugin / CASES).read_text()


def test_a_server_may_choke_on_a_made_up_version(plugin):
    snapshot = snapshot_plugin(plugin, http=upstream(routes={"https://dist.test/987.65.43/sum": Response(500)}))
    assert snapshot.notes == ("left out PreInstall 987.65.43 on linux/amd64: the upstream did not answer it: HTTP 500",)


def test_a_plugin_that_does_not_load(tmp_path):
    with pytest.raises(PluginError, match=r"does not load: hooks/env_keys\.lua:1.*plugin check"):
        snapshot_plugin(write_plugin(tmp_path, env_keys="function"), http=upstream())


@pytest.mark.parametrize("hook", ["available", "pre_install", "env_keys"])
def test_a_hook_that_crashes_everywhere_leaves_the_old_snapshot(plugin, hook):
    replace_in(plugin / f"hooks/{hook}.lua", "    return ", "    print(#nil)\n    return ")
    before = read_tree(plugin)
    with pytest.raises(PluginError, match=f"crashes for every user: hooks/{hook}.lua"):
        snapshot_plugin(plugin, http=upstream())
    assert read_tree(plugin) == before


def test_a_hook_may_not_lose_its_last_good_case(plugin):
    replace_in(plugin / "hooks/env_keys.lua", "    return ", '    error("broken")\n    return ')
    with pytest.raises(PluginError, match=r"EnvKeys would lose its last good case on vfox: .*broken"):
        snapshot_plugin(plugin, http=upstream())


def test_only_what_the_recording_lacks_is_fetched(plugin):
    replace_in(plugin / "hooks/pre_install.lua", '"/sum"', '"/sha256"')
    with pytest.raises(UnmatchedError, match="--fetch-missing"):
        snapshot_plugin(plugin, replay=plugin / RECORDING)
    snapshot_plugin(plugin, http=Router({"*/sha256": "5" * 64}), fetch_missing=True)
    assert run_tests(plugin).passed
    assert "/sum" not in (plugin / RECORDING).read_text()


def size(folder):
    return sum(map(len, read_tree(folder / "tests").values()))


def test_a_long_list_is_cut_down_each_time(tmp_path):
    http = upstream(MANY, notes="x" * 300)
    snapshot_plugin(write_plugin(tmp_path), http=http)
    assert size(tmp_path) < 20_000
    assert '"install 2100.0"' in (tmp_path / CASES).read_text()
    assert '"install 1.0"' in (tmp_path / CASES).read_text()
    assert snapshot_plugin(tmp_path, http=http).changes == ()
    assert snapshot_plugin(tmp_path, replay=tmp_path / RECORDING).changes == ()


def lister(folder, body):
    """A plugin whose list is `found` after `body`, in which `get` gives the index with a query."""
    available = f"""function PLUGIN:Available()
        local found = {{}}
        local function get(query) return require("http").get({{ url = "{INDEX}?" .. query }}).body end
        {body}
        return found
    end"""
    pre_install = "function PLUGIN:PreInstall(ctx) return { version = ctx.version } end"
    write_plugin(folder, available=available, pre_install=pre_install)
    return write_tree(folder, {"vfox-sdk.toml": 'hosts = ["vfox"]\nplatforms = ["linux/amd64", "darwin/arm64"]'})


@pytest.mark.parametrize(
    "entry",
    [
        pytest.param("<tr>\n<td>NOTES</td>\n<td>'N.0'</td></tr>", id="a table"),
        pytest.param("<sdk><file>NOTES</file><file/><name>'N.0'</name></sdk>", id="XML in one line"),
        pytest.param("\n- notes: NOTES\n  version: 'N.0'", id="YAML"),
        pytest.param("""{"notes": "NOTES", "name": "'N.0'"},""", id="JSON in a script"),
        pytest.param("'N.0' needs 1.0 NOTES\n", id="lines that all name the oldest"),
        pytest.param("'1.0-bN' NOTES\n", id="builds of one version"),
    ],
)
def test_a_long_text_keeps_whole_entries(tmp_path, entry):
    entries = {n: entry.replace("NOTES", f"note-{n}-{'x' * 200}").replace("N", str(n)) for n in range(200, 0, -1)}
    reading = """for version in get(""):gmatch("'(.-)'") do table.insert(found, { version = version }) end"""
    snapshot_plugin(lister(tmp_path, reading), lambda _: Response(200, "".join(entries.values())))
    assert size(tmp_path) < 12_000
    kept = "".join(json.loads((tmp_path / RECORDING).read_bytes())["exchanges"][0]["body"])
    assert entries[200] + entries[199] + entries[198] in kept
    assert entries[1] in kept


def test_the_list_of_each_platform_is_cut_down(tmp_path):
    def http(request):
        return Response(200, "".join(f"{version}.{len(request.url)}\n" for version in MANY))

    reading = 'for version in get(RUNTIME.osType):gmatch("%S+") do table.insert(found, { version = version }) end'
    snapshot_plugin(lister(tmp_path, reading), http)
    assert size(tmp_path) < 12_000


def test_full_pages_lose_their_prose(tmp_path):
    def http(request):
        page = MANY[::-1][int(request.url[-1]) * 20 : 50][:20]
        return Response(200, json.dumps([{"version": version, "body": "word " * 400} for version in page]))

    reading = """for number = 0, 9 do
        local page = require("json").decode(get(number))
        for _, release in ipairs(page) do table.insert(found, 1, { version = release.version }) end
        if #page < 20 then break end end"""
    snapshot_plugin(lister(tmp_path, reading), http)
    assert size(tmp_path) < 25_000
    assert '"install 50.0"' in (tmp_path / CASES).read_text()


def test_a_list_stays_whole_if_the_plugin_needs_that(tmp_path):
    write_plugin(
        tmp_path, available=AVAILABLE.replace("return found", 'return #found == 100 and found or error("short")')
    )
    snapshot_plugin(tmp_path, http=upstream(MANY[:100], notes="x" * 100))
    assert f'"{MANY[42]}"' in (tmp_path / CASES).read_text()


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("[", "not valid JSON"),
        ('{"format": 1}', "lacks the key"),
        ('{"format": 9}', "newer format 9"),
        ('{"format": 1, "hooks": {}, "cases": []}', "has no cases"),
        (
            '{"format": 1, "hooks": {"vfox": []}, "cases": [{"name": "", "on": ["linux/amd64"], "given": {"version": 1}, "calls": {}}]}',
            "wrong type",
        ),
    ],
)
def test_damaged_cases_are_named(plugin, content, words):
    (plugin / CASES).write_text(content)
    with pytest.raises(InputError, match=words):
        run_tests(plugin)


def test_a_file_of_cases_that_was_emptied_is_replaced(plugin):
    (plugin / CASES).write_text("")
    assert kinds(snapshot_plugin(plugin, http=upstream())) == {CASES: "changed"}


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
    assert first.stdout.startswith(f"created {CASES}\n")
    assert '"options": {"jobs": 2}' in (tmp_path / CASES).read_text()

    server.routes["/releases"] = (500, "", {})
    failed = cli(*arguments, **options)
    assert failed.returncode == 1
    assert "No snapshot was written." in failed.stderr

    assert cli(*arguments, "--replay", RECORDING, **options).stdout.endswith("Nothing changed.\n")
