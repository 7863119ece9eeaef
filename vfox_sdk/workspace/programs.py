"""Run a program in the environment of an installed version."""

import os
import shlex
import subprocess
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from attrs import frozen

from ..model.errors import InputError, RunError, os_cause
from ..model.secrets import Secrets, redact_headers
from ..model.text import StrPath
from ..system.disk.files import Files
from ..system.programs.commands import Command, CommandResult, quote_command
from ..system.programs.environment import child_environment
from ..system.programs.processes import Finished, run_process

if TYPE_CHECKING:
    from ..system.recording.session import Session

_SHOWN_OUTPUT = 4000


@frozen
class Output:
    """What a program printed, with its line ends as `\\n`."""

    stdout: str = ""
    stderr: str = ""


class Environment(dict[str, str]):
    """Variables by name, with a `repr` that shows no credential."""

    def __repr__(self) -> str:
        return repr(redact_headers(self))


def run_program(
    args: Sequence[StrPath], env: Mapping[str, str], cwd: str, timeout: float, session: "Session | None" = None
) -> Output:
    """Run a program from the `PATH` of `env` to its end. Any failure is a `RunError`."""
    if isinstance(args, str) or not args:
        raise InputError("give the program and its arguments as a list, since there is no shell")
    command = tuple(os.fspath(arg) for arg in args)
    name, *arguments = command
    try:
        found = [find_program(name, env, cwd, session.system.files if session else None), *arguments]
        if session and session.is_private(found[0]):
            finished = _run_in_session(session, found, env, cwd, timeout)
        else:
            finished = run_process(found, env=env, cwd=cwd, timeout=timeout)
    except (OSError, ValueError) as error:
        raise _failure(command, env, f"could not start: {os_cause(error)}", None, Output()) from error
    output = Output(_as_text(finished.stdout), _as_text(finished.stderr))
    if finished.status is None:
        timed_out = subprocess.TimeoutExpired(name, timeout)
        raise _failure(command, env, f"timed out after {timeout:g}s", None, output) from timed_out
    if finished.status:
        failed = subprocess.CalledProcessError(finished.status, name)
        raise _failure(command, env, f"exited with status {finished.status}", finished.status, output) from failed
    return output


def _run_in_session(session: "Session", args: list[str], env: Mapping[str, str], cwd: str, timeout: float) -> Finished:
    """A replay may have only the outline of an installed program, so what that prints is recorded too."""

    def run_really(_: Command) -> CommandResult:
        status, stdout, stderr = run_process(args, env=env, cwd=cwd, timeout=timeout)
        return CommandResult(status or 0, stdout, stderr, timed_out=status is None)

    # One spelling for all systems, in which the program's folder can be told.
    line = " ".join([args[0], *map(shlex.quote, args[1:])])
    session.hook = ""
    result = session.run_program(Command(line, "exec", cwd=cwd), run_really)
    return Finished(None if result.timed_out else result.status, result.stdout, result.stderr)


def find_program(name: str, env: Mapping[str, str], cwd: str, disk: Files | None = None) -> str:
    """The file that a shell in `cwd` would run for this name."""
    # On Windows, `shutil.which` looks in our own current folder first, and gives a path such as bin/tool no ending.
    folders = [cwd] if os.path.dirname(name) else filter(None, env.get("PATH", "").split(os.pathsep))
    candidates = (os.path.join(cwd, folder, file) for folder in folders for file in _file_names(name, env))
    files = list(filter(os.path.isfile, map((disk or Files()).for_reading, candidates)))
    for file in files:
        if os.access(file, os.X_OK):
            return file
    if files:
        raise PermissionError(f"{name} is not executable; a bare download needs `chmod +x` in PostInstall")
    raise FileNotFoundError(f"no executable {name} on the PATH")


def _file_names(name: str, env: Mapping[str, str]) -> list[str]:
    """The names that a program's file may have: on Windows, `tool` stands for `tool.exe`, `tool.cmd` and so on."""
    if os.name != "nt":
        return [name]
    listed = child_environment(env).get("PATHEXT") or ".com;.exe;.bat;.cmd"
    endings = tuple(filter(None, listed.lower().split(";")))
    return [name] if name.lower().endswith(endings) else [name + ending for ending in endings]


def _as_text(printed: bytes) -> str:
    return printed.decode(errors="replace").replace("\r\n", "\n")


def _failure(
    command: tuple[str, ...], env: Mapping[str, str], problem: str, status: int | None, output: Output
) -> RunError:
    secrets = Secrets()
    secrets.learn_named(env)
    lines = [f"`{quote_command(command)}` {problem}"]
    for stream, text in (("stdout", output.stdout), ("stderr", output.stderr)):
        if text:
            # Masked before it is cut, or the end of a credential would stay.
            lines.append(f"{stream}: {secrets.mask(text)[-_SHOWN_OUTPUT:].rstrip()}")
    return RunError(secrets.mask("\n".join(lines)), command, status, output.stdout, output.stderr)
