"""The exit status and the messages when the streams are closed or a signal arrives, and shell completion."""

import os
import signal
import subprocess

import pytest
from support import (
    CLI,
    LOAD,
    SAMPLE,
    cli,
    ends,
    environment,
    eventually,
    needs_posix,
    not_on_wine,
    sleeper_line,
    windows_only,
    write_tree,
)

NOISY = """function PLUGIN:Available()
    print("noise")
    assert(io.read() == nil)
    assert(os.execute("echo out && echo err >&2") == 0)
    return { { version = "1.0.0" } }
end"""
STATUSES = {
    "help": (["--help"], 0),
    "usage": (["plugin", "nonsense"], 1),
    "run": (["plugin", "run", ".", "Available"], 0),
    "run-fails": (["plugin", "run", ".", "Missing"], 1),
    "test": (["plugin", "test", ".", "-k", "good"], 0),
    "test-fails": (["plugin", "test", ".", "--jobs", "2"], 1),
    "check": (["plugin", "check", SAMPLE, "--offline"], 0),
    "smoke-fails": (["plugin", "smoke", ".", "--version", "9", "--", "missing-program"], 1),
    "new": (["new", "vfox-demo", "--defaults"], 0),
}


@needs_posix("a shell that can close a stream")
@pytest.mark.parametrize("case", STATUSES)
def test_closed_streams_change_no_status(make_plugin, case):
    args, status = STATUSES[case]
    path = make_plugin(NOISY, {"tests/good_test.lua": LOAD + "print(1)", "tests/bad_test.lua": "error('no')"})
    done = cli(*args, command=["sh", "-c", '"$@" <&- >&- 2>&-', "sh", *CLI], cwd=path)
    assert done.returncode == status


@windows_only
@pytest.mark.parametrize("case", ["run", "run-fails", "test-fails", "new"])
def test_a_process_without_streams_has_the_same_status(make_plugin, case):
    args, status = STATUSES[case]
    path = make_plugin(NOISY, {"tests/good_test.lua": LOAD + "print(1)", "tests/bad_test.lua": "error('no')"})
    done = subprocess.run([*CLI, *args], cwd=path, creationflags=subprocess.DETACHED_PROCESS, timeout=100)
    assert done.returncode == status


@needs_posix("a shell that can close a stream")
def test_a_closed_stream_leaves_the_other_as_it_is(make_plugin):
    args = ["plugin", "run", make_plugin(NOISY), "Available", "--json"]
    assert cli(*args, command=["sh", "-c", '"$@" >&-', "sh", *CLI]).stderr == "noise\nout\nerr\n"
    assert cli(*args, command=["sh", "-c", '"$@" 2>&-', "sh", *CLI]).stdout == cli(*args).stdout


@pytest.mark.parametrize(
    ("stream", "args"), [("stdout", ["--help"]), ("stderr", ["nonsense"]), ("stderr", ["plugin", "test", "missing"])]
)
def test_a_pipe_that_nobody_reads_gives_141(stream, args):
    reader, writer = os.pipe()
    os.close(reader)
    streams = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, stream: writer}
    done = subprocess.run([*CLI, *args], **streams)
    os.close(writer)
    assert done.returncode == 141


def start_smoke_with_a_command(make_plugin, tmp_path, **options):
    """Gives the running CLI, and the id of its command's child."""
    pid_file = tmp_path / "pid"
    path = make_plugin(f"function PLUGIN:Available() os.execute([==[{sleeper_line(pid_file)}]==]) end")
    env = environment(TMPDIR=write_tree(tmp_path / "temp", {}))
    process = subprocess.Popen([*CLI, "plugin", "smoke", path], env=env, stdout=subprocess.DEVNULL, **options)
    assert eventually(pid_file.exists)
    return process, pid_file.read_text()


def test_a_command_ends_when_the_cli_is_killed(make_plugin, tmp_path):
    process, grandchild = start_smoke_with_a_command(make_plugin, tmp_path)
    process.kill()
    process.wait()
    assert ends(grandchild)


@needs_posix("SIGHUP")
@pytest.mark.skipif(os.name == "posix" and signal.getsignal(signal.SIGHUP) == signal.SIG_IGN, reason="under nohup")
def test_a_hangup_leaves_nothing(make_plugin, tmp_path):
    process, grandchild = start_smoke_with_a_command(make_plugin, tmp_path)
    process.send_signal(signal.SIGHUP)
    assert process.wait() == 130
    assert ends(grandchild)
    assert list((tmp_path / "temp").iterdir()) == []


@windows_only
@not_on_wine("a console that sends Ctrl-Break")
def test_ctrl_break_leaves_nothing(make_plugin, tmp_path):
    options = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}
    process, grandchild = start_smoke_with_a_command(make_plugin, tmp_path, **options)
    try:
        process.send_signal(signal.CTRL_BREAK_EVENT)
        assert process.wait(20) == 130
    finally:
        process.kill()
    assert ends(grandchild)
    assert list((tmp_path / "temp").iterdir()) == []


def test_the_completion_script():
    done = cli(env={"_VFOX_SDK_COMPLETE": "zsh_source"})
    assert done.returncode == 0
    assert "_VFOX_SDK_COMPLETE=zsh_complete vfox-sdk" in done.stdout


@pytest.mark.parametrize(
    ("typed", "offered"),
    [("plugin ch", "plain,check"), ("plugin run --os w", "plain,windows"), ("plugin test --replay up", "file,up")],
)
def test_completing(typed, offered):
    env = {"_VFOX_SDK_COMPLETE": "bash_complete", "COMP_WORDS": f"vfox-sdk {typed}", "COMP_CWORD": len(typed.split())}
    assert cli(env=env).stdout.split() == [offered]


@pytest.mark.parametrize("instruction", ["tcsh_source", "bash_complete"])
def test_a_wrong_instruction_for_completion(instruction):
    done = cli(env={"_VFOX_SDK_COMPLETE": instruction})
    assert done.returncode == 1
    assert f"bash_source, zsh_source or fish_source, not '{instruction}'" in done.stderr


@pytest.mark.parametrize(
    ("args", "words"),
    [
        (["run", "PreInstall", "1.2.3"], "a version goes after --version"),
        (["test", "tests/use_test.lua"], "pass --file tests/use_test.lua"),
        (["test", "--host", "vfox", "--fail-under", "nan"], "under nan%"),
        (["run", "Available", "--offline", "--option", "n=" + "9" * 5000], "gets no options"),
    ],
    ids=["version", "file", "nan", "long number"],
)
def test_a_slip_on_the_command_line(args, words):
    done = cli("plugin", *args, cwd=SAMPLE)
    assert done.returncode == 1
    assert words in done.stderr
