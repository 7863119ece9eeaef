"""Real commands, in this system's shell."""

import json
import os
import subprocess
import sys

import pytest
from support import ends, is_running, needs_posix, not_on_wine, python_line, sleeper_line, windows_only

from vfox_sdk import Command, CommandResult, DeadlineError, LimitError, shell
from vfox_sdk.model import limits

SHOW_ARGUMENTS = "import json, sys; print(json.dumps(sys.argv[1:]))"


def captured(line, **options):
    return shell(Command(line, "exec", **{"env": os.environ, **options}))


@pytest.mark.parametrize("errexit", [False, True])
def test_a_result_has_the_status_and_both_outputs(errexit):
    line = python_line("import os; os.write(1, os.read(0, 9)); os.write(2, b'err'); os._exit(3)")
    assert captured(line, stdin=b"in", errexit=errexit) == CommandResult(3, "in", "err")


@pytest.mark.parametrize("kind", ["execute", "stream"])
def test_shown_output_goes_to_our_stderr(kind, capfd):
    assert shell(Command("echo shown", kind, empty_stdin=True)) == CommandResult(0)
    printed = capfd.readouterr()
    assert printed.out == ""
    assert printed.err.strip() == "shown"


@pytest.mark.parametrize(
    ("options", "expected"),
    [("'stream'", "typed"), ("'execute'", "typed"), ("'execute', empty_stdin=True", ""), ("'popen'", "")],
)
def test_who_gets_our_input(options, expected):
    line = python_line("import os; os.write(2, os.read(0, 9))")
    code = f"from vfox_sdk import Command, shell; print(shell(Command({line!r}, {options})).stderr.decode(), end='')"
    done = subprocess.run([sys.executable, "-c", code], input="typed", capture_output=True, text=True, check=True)
    assert done.stdout + done.stderr == expected


@needs_posix("sh")
def test_errexit_stops_at_the_first_failure():
    assert captured("false; echo on") == CommandResult(0, "on\n")
    assert captured("false; echo on", errexit=True) == CommandResult(1)


@needs_posix("sh")
def test_mises_shell_must_be_on_the_commands_own_path(tmp_path):
    env = {"PATH": str(tmp_path)}
    assert shell(Command("echo x", "exec", env, errexit=True)).start_error == "no such file or directory"
    assert shell(Command("echo x", "popen", env)).stdout == b"x\n"


@needs_posix("signals")
def test_a_signal_is_no_timeout():
    assert captured("kill -9 $$") == CommandResult(-1)


def test_the_folder(tmp_path):
    assert captured("echo x> made", cwd=str(tmp_path)).status == 0
    assert (tmp_path / "made").exists()


def test_a_command_that_cannot_start_says_why(tmp_path):
    result = captured("echo x", cwd=str(tmp_path / "missing"))
    assert result.status == 1
    assert "directory" in result.start_error
    assert "null" in captured("echo \0").start_error


@windows_only
@pytest.mark.parametrize("errexit", [False, True])
def test_cmd_gets_the_quotes_as_they_are(errexit):
    assert captured('echo "a b"', errexit=errexit).stdout == b'"a b"\r\n'


def test_a_program_starts_with_an_empty_environment(lua, monkeypatch):
    monkeypatch.setenv("OUTSIDE", "leak")
    line = python_line("import os, socket; socket.socket(); print(*os.environ)")
    names = lua(f"return io.popen([==[{line}]==]):read()", commands=shell, env={"Given": "1"}).upper().split()
    assert "GIVEN" in names
    assert "OUTSIDE" not in names
    assert ("SYSTEMROOT" in names) == (os.name == "nt")


@pytest.mark.parametrize(
    "arguments",
    [
        ["plain", "", "a b", "it's", "C:\\a b\\", "a&b|c>d", "$HOME `x` *", "é"],
        ['{"version": "1 & 2"}', 'a\\"b'],
        pytest.param(["%PATH%", "100%", "a^b"], marks=not_on_wine("cmd.exe's own rules for `%` and `^`")),
    ],
    ids=["words", "quotes", "percent"],
)
def test_a_quoted_command_keeps_its_arguments(arguments):
    assert json.loads(captured(python_line(SHOW_ARGUMENTS, *arguments), errexit=True).stdout) == arguments


def test_a_timeout_ends_the_whole_tree(tmp_path):
    pid_file, seconds = tmp_path / "pid", 0.25
    # A busy machine needs longer to start the grandchild.
    while not pid_file.exists():
        result = captured(sleeper_line(pid_file), timeout=(seconds := seconds * 2))
        assert result.timed_out
        assert result.status == -1
    assert ends(pid_file.read_text())


@pytest.mark.parametrize("function", ["os.execute", "io.popen"])
def test_a_hooks_deadline_ends_its_command(lua, function):
    line = python_line("import time; time.sleep(1000)")
    with pytest.raises(DeadlineError):
        lua(f"{function}([==[{line}]==])", commands=shell, timeout=0.2)


def test_what_a_finished_command_left_in_the_background_lives_on(tmp_path):
    assert captured(sleeper_line(tmp_path / "pid", wait=False)).status == 0
    pid = int((tmp_path / "pid").read_text())
    assert is_running(pid)
    os.kill(pid, 9)


def test_endless_output_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "BODY_SIZE", limits.MIB)
    with pytest.raises(LimitError, match="printed more than the limit of 1 MiB"):
        captured(python_line("import time; print('x' * 2_000_000, flush=True); time.sleep(1000)"))
