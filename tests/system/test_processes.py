"""Nothing of a child outlives its run, or us."""

import os
import subprocess
import sys

import pytest
from support import ends, eventually, is_running, sleeper_line

from vfox_sdk.system.programs.process_trees import ProcessTree
from vfox_sdk.system.programs.processes import run_process


def starting_a_sleeper(pid_file, *, wait=True):
    """The arguments of a program that has a sleeping descendant."""
    code = "import subprocess, sys; subprocess.call(sys.argv[1], shell=True)"
    return [sys.executable, "-S", "-c", code, sleeper_line(pid_file, wait=wait)]


def test_a_program_leaves_nothing_in_the_background(tmp_path):
    assert run_process(starting_a_sleeper(tmp_path / "pid", wait=False), env=os.environ, timeout=60).status == 0
    assert ends((tmp_path / "pid").read_text())


def test_kill_ends_the_descendants(tmp_path):
    pid_file = tmp_path / "pid"
    with ProcessTree(starting_a_sleeper(pid_file)) as child:
        assert eventually(pid_file.exists)
        assert is_running(pid_file.read_text())
        child.kill()
    assert ends(pid_file.read_text())


def test_a_tree_ends_when_its_parent_is_killed(tmp_path):
    pid_file = tmp_path / "pid"
    code = (
        "import sys; from vfox_sdk.system.programs.process_trees import ProcessTree; ProcessTree(sys.argv[1:]).wait()"
    )
    with subprocess.Popen([sys.executable, "-c", code, *starting_a_sleeper(pid_file)]) as parent:
        assert eventually(pid_file.exists)
        parent.kill()
    assert ends(pid_file.read_text())


def test_a_missing_program_raises():
    with pytest.raises(FileNotFoundError):
        ProcessTree(["no-such-program-anywhere"])
