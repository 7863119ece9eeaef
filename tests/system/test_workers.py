"""The pool gives the results of a plain loop. Each script runs in a process of its own, with no `__main__` guard."""

import subprocess
import sys

import pytest
from support import ends, eventually, write_tree

JOBS = """
import os, time

def where(task):
    time.sleep(task)
    return os.getpid()

def stay(folder):
    open(os.path.join(folder, str(os.getpid())), "w").close()
    time.sleep(100)

def fragile(task):
    number, parent = task
    if number == 2 and os.getpid() != parent:
        os._exit(7)
    if number == 4:
        raise KeyError(number)
    return number
"""
OPENING = """
import os, threading, time
from jobs import *
from vfox_sdk.system.workers import end_workers_ahead, map_in_order
print("started")
"""
# A program with a thread of its own gets new Pythons as workers, as every program does on Windows and macOS.
THREAD = "threading.Thread(target=time.sleep, args=[99], daemon=True).start()\n"


@pytest.fixture(params=["", THREAD], ids=["alone", "with-a-thread"])
def run(request, tmp_path):
    def run_script(code):
        write_tree(tmp_path, {"jobs.py": JOBS, "script.py": OPENING + request.param + code})
        done = subprocess.run([sys.executable, "-W", "error", tmp_path / "script.py"], capture_output=True, text=True)
        assert done.stderr == ""
        assert done.stdout.startswith("started\n")
        return done.stdout.splitlines()[1:]

    return run_script


def test_workers_do_the_tasks(run):
    code = "pids = set(map_in_order(where, [0] * 500, 2))\nprint(len(pids))\nprint(os.getpid() in pids)"
    assert run(code) == ["2", "False"]


def test_slow_tasks_get_workers_unasked(run):
    code = """os.sched_getaffinity, os.cpu_count = lambda _: {0, 1}, lambda: 2
print([pid == os.getpid() for pid in map_in_order(where, [0.4, 0])])
print([pid == os.getpid() for pid in map_in_order(where, [0, 0.11, 0, 0, 0, 0])])"""
    assert run(code) == ["[True, False]", "[True, True, False, False, False, False]"]


def test_work_that_is_known_to_be_large_gets_workers_at_once(run):
    code = """os.sched_getaffinity, os.cpu_count = lambda _: {0, 1}, lambda: 2
print(os.getpid() in map_in_order(where, [0, 0], expected_seconds=1))"""
    assert run(code) == ["False"]


def test_a_job_in_its_turn_can_end_the_workers(run):
    code = """def here(task):
    end_workers_ahead()
    return os.getpid()
print([pid == os.getpid() for pid in map_in_order(here, [0, "no number", 99, 99], 2, where)])"""
    assert run(code) == ["[False, True, True, True]"]


def test_a_worker_that_dies_or_raises_changes_nothing(run):
    code = """try:
    for number in map_in_order(fragile, [(number, os.getpid()) for number in range(9)], 2):
        print(number)
except KeyError as error:
    print(repr(error))"""
    assert run(code) == ["0", "1", "2", "3", "KeyError(4)"]


def test_a_job_that_no_worker_can_load_is_still_done(run):
    code = """def double(number):
    return 2 * number
print(list(map_in_order(double, range(3), 2)))
print(list(map_in_order(lambda number: -number, range(3), 2)))"""
    assert run(code) == ["[0, 2, 4]", "[0, -1, -2]"]


def test_busy_workers_end_when_their_parent_is_killed(tmp_path):
    started = write_tree(tmp_path / "started", {})
    script = OPENING + THREAD + "list(map_in_order(stay, ['started'] * 2, 2))"
    write_tree(tmp_path, {"jobs.py": JOBS, "script.py": script})
    with subprocess.Popen([sys.executable, "script.py"], cwd=tmp_path, stdout=subprocess.DEVNULL) as parent:
        try:
            assert eventually(lambda: len(list(started.iterdir())) == 2)
        finally:
            parent.kill()
    assert all(ends(file.name) for file in started.iterdir())
