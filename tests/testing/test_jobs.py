"""However many cores are at work, a run gives what one file after another gives."""

import json
import os
import re
import sqlite3
import subprocess
import sys
import threading

import pytest
from support import CLI, LOAD, cli, ends, environment, eventually, needs_posix, read_tree

from vfox_sdk import Response, Router, replay, run_tests

SLOW = "for _ = 1, 3e6 do end "
READ = 'local file = io.open("shared") print(file and file:read("*a")) if file then file:close() end '
APPEND = 'local file = io.open("shared", "a") file:write("x") file:close() '
GET = 'print(require("http").get({ url = "https://a.test/" }).status_code) '
SUITES = {
    "independent": [SLOW + "print(1)", "print(2) error('no')", "io.write(3)", SLOW + "print(4)"],
    "written, then read": [READ, SLOW + APPEND, READ, READ, APPEND, READ, READ],
    "read slowly, then written": [SLOW + READ, APPEND, READ],
    "removed": [APPEND, READ, SLOW + 'os.remove("shared")', READ, READ],
    "a temporary name passed on": [
        'local name = os.tmpname() io.open(name, "w"):close() local file = io.open("shared", "w") file:write(name) file:close()',
        'local file = io.open("shared") local name = file:read("*a") file:close() assert(os.remove(name))',
        'local file = io.open("shared") local name = file:read("*a") file:close() assert(not io.open(name)) os.remove("shared")',
    ],
    "a module written": [
        SLOW + 'local file = io.open("made.lua", "w") file:write("return 7") file:close()',
        'print(require("made"))',
    ],
    "input": [SLOW + "print(io.read())", "print(io.read())", "print(io.read())"],
}


def files_of(suite):
    return {f"tests/{number}_test.lua": LOAD + code for number, code in enumerate(suite)}


@pytest.mark.parametrize("name", SUITES)
def test_output_status_and_reports_are_those_of_one_job(make_plugin, tmp_path, name):
    (tmp_path / "input").write_text("one\ntwo\nthree\n")

    def run(jobs):
        plugin = make_plugin(files=files_of(SUITES[name]))
        with open(tmp_path / "input") as lines:
            options = ["--jobs", jobs, "--junit", "junit.xml", "--lcov", "lcov.info"]
            done = cli("plugin", "test", *options, cwd=plugin, stdin=lines)
        left = {path: re.sub(rb'time="[\d.]+"|SF:.*', b"", content) for path, content in read_tree(plugin).items()}
        return {"stdout": done.stdout, "stderr": done.stderr, "status": done.returncode, "files": left}

    serial = run(1)
    assert serial["stdout"].count("PASS") >= len(SUITES[name]) - (name == "independent")
    assert run(3) == serial


def test_fail_fast_lets_no_later_file_write(make_plugin, monkeypatch):
    plugin = make_plugin(files=files_of([SLOW + "error()", APPEND]))
    monkeypatch.chdir(plugin)
    assert len(run_tests(plugin, jobs=2, fail_fast=True).files) == 1
    assert not (plugin / "shared").exists()


def test_a_handler_runs_in_order_on_the_callers_thread(make_plugin, capfd):
    # SQLite refuses any other thread, and neither it nor a lambda can be pickled.
    database, router = sqlite3.connect(":memory:"), Router().get("*", Response(503), Response(404), Response(200))
    plugin = make_plugin(files=files_of([SLOW + GET, "", GET, "", GET]))
    assert run_tests(plugin, jobs=2, http=lambda request: database.execute("select 1") and router(request)).passed
    assert capfd.readouterr().err.split() == ["503", "404", "200"]
    database.close()


@pytest.mark.parametrize("jobs", [1, 2])
def test_each_file_replays_from_the_start(make_plugin, tmp_path, capfd, jobs):
    exchanges = [{"method": "GET", "url": "https://a.test/", "status": status} for status in (503, 200)]
    (tmp_path / "recording.json").write_text(json.dumps({"format": 1, "exchanges": exchanges}))
    run_tests(make_plugin(files=files_of([GET + GET, GET, GET])), http=replay(tmp_path / "recording.json"), jobs=jobs)
    assert capfd.readouterr().err.split() == ["503", "200", "503", "503"]


# Stands in for work that is too slow while it shares the cores: it goes on for as long as another worker is there.
WHILE_CROWDED = """local function read(path)
    local file = assert(io.open(path))
    local text = file:read("*a")
    file:close()
    return text
end
local parent = read("/proc/thread-self/status"):match("PPid:%s*(%d+)")
while read("/proc/" .. parent .. "/task/" .. parent .. "/children"):find("%d %d") do end
"""


@pytest.mark.skipif(
    sys.platform != "linux" or not os.path.exists("/proc/thread-self/children"), reason="needs Linux's list of children"
)
def test_a_timeout_does_not_depend_on_the_other_workers(make_plugin):
    plugin = make_plugin(files=files_of([WHILE_CROWDED, "", "while true do end"]))
    done = cli("plugin", "test", plugin, "--jobs", "3", "--timeout", "400ms")
    assert done.stdout == "PASS tests/0_test.lua\nPASS tests/1_test.lua\nFAIL tests/2_test.lua\n"
    assert "tests/2_test.lua: deadline exceeded after 0.4s" in done.stderr


def test_calls_from_several_threads_at_once(make_plugin):
    plugin, verdicts = make_plugin(files=files_of(["", "error()", ""])), []

    def run():
        verdicts.append([result.passed for result in run_tests(plugin, jobs=2)])

    threads = [threading.Thread(target=run) for _ in range(2)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert verdicts == [[True, False, True]] * 2


@needs_posix("signals")
@pytest.mark.parametrize("signal_name", ["SIGHUP", "SIGKILL"])
@pytest.mark.parametrize("how", ["the command", "a program with threads"])
def test_workers_end_with_their_parent(make_plugin, how, signal_name):
    import signal

    plugin = make_plugin(files=files_of(['local _ = ("a"):rep(200):find(("a-"):rep(20) .. "b")'] * 2))
    script = (
        "import threading, time, vfox_sdk; threading.Thread(target=time.sleep, args=[99], daemon=True).start(); "
        "vfox_sdk.run_tests('.', jobs=2)"
    )
    command = [*CLI, "plugin", "test", "--jobs", "2"] if how == "the command" else [sys.executable, "-c", script]
    with subprocess.Popen(command, cwd=plugin, env=environment()) as process:

        def workers():
            listing = subprocess.run(["pgrep", "-P", str(process.pid), "-f", "vfox_sdk"], capture_output=True)
            return listing.stdout.split()

        try:
            assert eventually(lambda: len(workers()) == 2)
            started = workers()
        finally:
            process.send_signal(getattr(signal, signal_name))
    assert all(map(ends, started))
