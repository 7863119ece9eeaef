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

def company(folder):
    mine = os.path.join(folder, str(os.getpid()))
    open(mine, "w").close()
    while len(os.listdir(folder)) < 2:
        time.sleep(0.01)
    return len(os.listdir(folder))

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
from vfox_sdk.system.parallel.workers import map_in_order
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


def test_slow_work_gets_workers_unasked(run):
    code = """import vfox_sdk.system.parallel.workers
vfox_sdk.system.parallel.workers.usable_cores = lambda: 2
print([pid == os.getpid() for pid in map_in_order(where, [0.25, 0, 0])][1:])"""
    assert run(code) == ["[False, False]"]


def test_the_work_goes_on_here_after_the_first_task_that_a_worker_refuses(run):
    code = """results = map_in_order(lambda task: "here", [0, "no number", 0, 99], 2, where)
print([result == "here" for result in results])"""
    assert run(code) == ["[False, True, True, True]"]


def test_a_task_that_timed_out_is_done_again_by_a_new_worker(run, tmp_path):
    folder = write_tree(tmp_path / "workers", {})
    code = f"print(list(map_in_order(company, [{str(folder)!r}] * 2, 2, timed_out=lambda seen: seen == 2))[0])"
    assert run(code) == ["3"]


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
