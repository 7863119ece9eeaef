"""Deadlines, limits, signals and unusual surroundings."""

import gc
import io
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time

import pytest
from selectolax.lexbor import LexborHTMLParser
from support import (
    CLI,
    LOAD,
    PLAIN_PLUGIN,
    SAMPLE,
    cli,
    ends,
    environment,
    eventually,
    needs_posix,
    sleeper_line,
    write_tree,
)

from vfox_sdk import DeadlineError, LimitError, LuaError, Response, load_plugin, run_tests, shell
from vfox_sdk.model import limits
from vfox_sdk.system import deadline

BACKTRACKING = '("a"):rep(200):find(("a-"):rep(20) .. "b")'


@pytest.mark.parametrize(
    "code",
    [
        "while true do end",
        "::again:: goto again",
        "while true do pcall(function() while true do end end) end",
        "xpcall(function() error() end, function() while true do end end)",
        "xpcall(function() while true do end end, function() while true do end end)",
        "while true do coroutine.resume(coroutine.create(function() while true do end end)) end",
        "table.sort({ 1, 2 }, function() while true do end end)",
        '("a"):gsub(".", function() while true do end end)',
        "load(function() while true do end end)",
        "tostring(setmetatable({}, { __tostring = function() while true do end end }))",
        "local function again() return again() end again()",
    ],
)
def test_the_deadline_stops(make_plugin, code):
    with load_plugin(make_plugin(f"function PLUGIN:PreUse() {code} end"), timeout=0.15) as plugin:
        with pytest.raises(DeadlineError, match="deadline exceeded"):
            plugin.pre_use("")
        assert plugin.available()


@pytest.mark.parametrize("function", ["os.execute", "io.popen"])
def test_the_deadline_ends_a_command_and_its_children(lua, tmp_path, monkeypatch, function):
    pid_file = tmp_path / "pid"
    # How long two programs take to start depends on the system, so the time runs out when they have.
    monkeypatch.setattr(deadline, "monotonic", lambda: 1000.0 if pid_file.exists() else 0.0)
    with pytest.raises(DeadlineError):
        lua(f"{function}([==[{sleeper_line(pid_file)}]==])", commands=shell, env=None)
    assert ends(pid_file.read_text())


PAST_A_LIMIT = {
    "memory": ("local s = 'x' while true do pcall(function() s = s .. s end) end", "more memory than the limit"),
    "memory-in-python": (
        "local t = {} for i = 1, 1e9 do t[i] = require('json').decode('[' .. ('[],'):rep(1e4) .. '1]') end",
        "more memory",
    ),
    "huge-repeat": ("local s = ('x'):rep(1e12)", "more memory"),
    "stack": ("local t = {} t[1] = function() return 1 + t[1]() end t[1]()", "stack overflow"),
    "c-stack": ("local t = {} t[1] = function() ('a'):gsub('.', t[1]) end t[1]()", "stack overflow"),
    "source": ("x = " + "(" * 5000 + "1" + ")" * 5000, "nested deeper than the limit"),
    "source-size": ("--" + "x" * limits.SOURCE_SIZE, "larger than the limit"),
    "json": ("assert(require('json').decode(('['):rep(1e5)))", "nested deeper than the limit"),
    "json-encode": ("local t = {} for i = 1, 1e4 do t = { t } end assert(require('json').encode(t))", "nested deeper"),
    "html": ("require('html').parse(('<div>'):rep(1e5))", "nested deeper than the limit"),
    "cycle": (
        "local t = {} t[1], t.x = t, t function PLUGIN:PreInstall() return { addition = t } end plugin:PreInstall({})",
        "addition",
    ),
    "handler": ("require('http').get({ url = 'http://a.test' })", "deadline exceeded"),
}


@pytest.mark.parametrize("name", PAST_A_LIMIT)
def test_a_limit_fails_its_file_and_the_next_one_runs(make_plugin, monkeypatch, name):
    monkeypatch.setattr(limits, "VM_MEMORY", 96 * limits.MIB)
    code, words = PAST_A_LIMIT[name]
    load = 'local plugin = require("vfox.test").load({ http = function() while true do end end });\n'
    first, second = run_tests(
        make_plugin(files={"tests/a_test.lua": load + code, "tests/b_test.lua": LOAD}),
        timeout=0.2 if name == "handler" else 30,
    )
    assert words in first.error
    assert second.passed


def test_what_is_below_the_limits_works(lua):
    assert lua("return " + "(" * 80 + "1" + ")" * 80) == "1"
    assert lua("return #" + "{ b = 1, a = " * 40 + "1" + "}" * 40) == "0"
    assert lua("return " + " + ".join(["1"] * 5000)) == "5000"
    assert (
        lua("return #require('html').parse(('<p>x<br>'):rep(1e4) .. ('<i>'):rep(2000)):find('body'):html()") == "144000"
    )
    with pytest.raises(LuaError, match=r"main\.lua"):
        lua("local " + ", ".join(f"v{i}" for i in range(300)))


def test_a_file_too_large_to_read_at_once(lua, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "BODY_SIZE", 1000)
    write_tree(tmp_path, {"big": "x" * 2000})
    with pytest.raises(LimitError, match="one read of a file"):
        lua(f'io.open([[{tmp_path / "big"}]]):read("*a")')


@pytest.mark.parametrize(
    ("make", "kind"),
    [(f"assert(io.open([[{__file__}]]))", io.BufferedReader), ('require("html").parse("<p>" .. i)', LexborHTMLParser)],
    ids=["files", "pages"],
)
def test_what_a_hook_drops_is_freed_while_it_runs(lua, make, kind):
    def count_alive(_=None):
        gc.collect()
        return Response(200, str(sum(type(each) is kind for each in gc.get_objects())))

    ask = 'return require("http").get({ url = "https://a.test/" }).body'
    before = int(count_alive().body)
    kept = int(lua(f"local all = {{}} for i = 1, 50 do all[i] = {make} end {ask}", http=count_alive))
    dropped = int(lua(f"for i = 1, 3000 do local _ = {make} end {ask}", http=count_alive))
    assert kept - before >= 50
    assert dropped - before < 500


def test_a_deadline_at_any_instruction_is_a_deadline(make_plugin):
    """Lua looks at the deadline every 1,000 instructions, and so at times while the call is already ending."""
    path = make_plugin("""function PLUGIN:PreUse(ctx)
        for _ = 1, tonumber(ctx.version) do end
        require("http").get({ url = "https://a.test/" })
    end""")

    def abort(_):
        raise DeadlineError("deadline exceeded")

    with load_plugin(path, http=abort) as plugin:
        for instructions in range(0, 2000, 3):
            with pytest.raises(DeadlineError):
                plugin.pre_use(str(instructions))


@pytest.mark.parametrize("host", ["vfox", "mise"])
def test_a_backtracking_pattern_fails_its_file_alone(tmp_path, host):
    shutil.copytree(SAMPLE, tmp_path / "plugin", ignore=shutil.ignore_patterns("tests"))
    tests = {"tests/a_test.lua": LOAD + f"local _ = {BACKTRACKING}", "tests/b_test.lua": LOAD}
    options = ["--host", host, "--timeout", "200ms", "--jobs", "1", "--junit", tmp_path / "junit.xml"]
    done = cli("plugin", "test", write_tree(tmp_path / "plugin", tests), *options)
    assert done.stdout == "FAIL tests/a_test.lua\nPASS tests/b_test.lua\n"
    assert "deadline exceeded in code that can't be interrupted" in done.stderr
    assert 'failures="1"' in (tmp_path / "junit.xml").read_text()


def test_a_library_call_gives_up_on_a_backtracking_pattern_and_says_so(make_plugin):
    # The stuck thread lasts as long as its process, so that must not be ours.
    script = """if True:
        import sys, vfox_sdk
        with vfox_sdk.load_plugin(sys.argv[1], timeout=0.2) as plugin:
            try:
                plugin.pre_use("")
            except vfox_sdk.DeadlineError as error:
                print(error)
            print(plugin.available()[0].version)"""
    path = make_plugin(f"function PLUGIN:PreUse() return {BACKTRACKING} end")
    message, later_result = cli(path, command=[sys.executable, "-c", script]).stdout.splitlines()
    assert "a core stays busy" in message
    assert message.endswith("main.lua:5")
    assert later_result == "1.0.0"


def test_a_backtracking_pattern_ends_a_command_by_name(make_plugin):
    tests = {"tests/a_test.lua": LOAD + "plugin:PreUse({})", "tests/b_test.lua": LOAD}
    path = make_plugin(f"function PLUGIN:PreUse() return {BACKTRACKING} end", tests)
    tested = cli("plugin", "test", path, "--timeout", "500ms", "--jobs", "2", "--coverage")
    assert tested.returncode == 1
    assert tested.stdout.startswith("FAIL tests/a_test.lua\nPASS tests/b_test.lua\n")
    assert "tests/a_test.lua: deadline exceeded" in tested.stderr
    assert "main.lua:5" in cli("plugin", "run", path, "PreUse", "--timeout", "200ms").stderr


@needs_posix("SIGINT for a process group")
@pytest.mark.parametrize(
    ("args", "busy"),
    [
        (["test", ".", "--junit", "out/junit.xml"], "while true do end"),
        (["test", ".", "--jobs", "2"], f"local _ = {BACKTRACKING}"),
        (["smoke", "."], f"local _ = {BACKTRACKING}"),
        (["smoke", "."], "os.execute('sleep 60')"),
    ],
)
def test_ctrl_c_leaves_nothing(make_plugin, tmp_path, args, busy):
    test = LOAD + "plugin:Available({})"
    path = make_plugin(
        f'function PLUGIN:Available() io.open("started", "w"):close() {busy} end',
        {"tests/a_test.lua": test, "tests/b_test.lua": LOAD + "while true do end"},
    )
    temp = write_tree(tmp_path / "temp", {})
    process = subprocess.Popen(
        [*CLI, "plugin", *args], cwd=path, env=environment(TMPDIR=temp), stderr=subprocess.PIPE, start_new_session=True
    )
    assert eventually((path / "started").exists)
    time.sleep(0.1)
    children = subprocess.run(["pgrep", "-P", str(process.pid)], capture_output=True, text=True).stdout.split()
    # A terminal sends it to the whole group.
    os.killpg(process.pid, signal.SIGINT)
    assert process.communicate(timeout=20)[1] == b""
    assert process.returncode == 130
    assert all(map(ends, children))
    assert [*temp.iterdir(), *path.glob("out/*")] == []


def test_a_closed_pipe_ends_it_quietly(make_plugin):
    path = make_plugin(files={f"tests/{i}_test.lua": LOAD for i in range(3)})
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*CLI, "plugin", "test", path], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert done.returncode == 141
    assert done.stderr == b""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_an_input_file_as_people_save_it(make_plugin, tmp_path, encoding):
    (tmp_path / "in.json").write_bytes('{\r\n"version": "é"\r\n}\r\n'.encode(encoding))
    done = cli("plugin", "run", make_plugin(), "PreInstall", "--json", "--input-file", tmp_path / "in.json")
    assert json.loads(done.stdout)["version"] == "é"


@pytest.mark.parametrize(
    ("args", "words"),
    [
        # A command line on Windows has room for 32,767 characters.
        (["--input", "[" * 30_000], "JSON"),
        (["--timeout", "soon"], "not a duration"),
        (["--record", "a", "--offline"], "--offline"),
    ],
    ids=["deep", "duration", "record"],
)
def test_bad_options(make_plugin, args, words):
    done = cli("plugin", "run", make_plugin(), "Available", *args)
    assert done.returncode == 1
    assert words in done.stderr


@pytest.mark.parametrize(
    ("folder", "can_require"),
    [("a b%20é", True), pytest.param("a?b", False, marks=needs_posix("`?` in a file's name")), ("a;b", False)],
)
def test_odd_folders_in_the_c_locale(tmp_path, folder, can_require):
    """vfox puts the folder into package.path, where `?` and `;` mean something."""
    files = {
        "main.lua": PLAIN_PLUGIN,
        "u.lua": "",
        "tests/é_test.lua": LOAD + 'print("é")',
        "tests/u_test.lua": LOAD + 'require("u")',
    }
    path = write_tree(tmp_path / folder, files)
    for each in (path, path / "tests"):
        each.chmod(0o555)
    done = cli("plugin", "test", path, env={"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"})
    assert done.stdout == f"{'PASS' if can_require else 'FAIL'} tests/u_test.lua\nPASS tests/é_test.lua\n"
    assert done.stderr.endswith("é\n" if can_require else "failed\n")


def test_coverage_in_the_c_locale(tmp_path):
    files = {"main.lua": PLAIN_PLUGIN, "ü.lua": "local a = 1\nerror('no')", "tests/a_test.lua": LOAD + 'require("ü")'}
    path = write_tree(tmp_path / "é", files)
    locale = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    done = cli("plugin", "test", path, "--lcov", tmp_path / "lcov.info", env=locale)
    assert re.search(r"ü\.lua +2/2 100", done.stdout)
    assert "  ü.lua:2: error('no')" in done.stderr
    assert f"SF:{path / 'ü.lua'}\n" in (tmp_path / "lcov.info").read_text("utf-8")
