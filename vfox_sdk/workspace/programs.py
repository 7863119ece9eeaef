"""Run a program in the environment of an installed version."""

import os
import shutil
import subprocess
from collections.abc import Mapping, Sequence

from attrs import frozen

from ..model.errors import InputError, RunError, os_cause
from ..model.secrets import Secrets, redact_headers
from ..system.commands import quote_command
from ..system.processes import run_process

_SHOWN_OUTPUT = 4000


@frozen
class Output:
    stdout: str
    stderr: str


class Environment(dict[str, str]):
    """Variables by name, with a `repr` that shows no credential."""

    def __repr__(self) -> str:
        return repr(redact_headers(self))


def run_program(args: Sequence[str | os.PathLike[str]], env: Mapping[str, str], cwd: str, timeout: float) -> Output:
    if isinstance(args, str) or not args:
        raise InputError("give the program and its arguments as a list, since there is no shell")
    command, secrets = tuple(os.fspath(arg) for arg in args), Secrets()
    secrets.learn_named(env)

    def failure(problem: str, status: int | None = None, stdout: str = "", stderr: str = "") -> RunError:
        printed = (
            f"\n{name}: {text[-_SHOWN_OUTPUT:].rstrip()}"
            for name, text in (("stdout", stdout), ("stderr", stderr))
            if text
        )
        return RunError(
            secrets.mask(f"`{quote_command(command)}` {problem}{''.join(printed)}"), command, status, stdout, stderr
        )

    try:
        given = os.path.join(cwd, command[0]) if os.path.dirname(command[0]) else command[0]
        program = shutil.which(given, path=env.get("PATH", ""))
        if program is None and shutil.which(given, os.F_OK, env.get("PATH", "")):
            raise PermissionError(f"{command[0]} is not executable; a bare download needs `chmod +x` in PostInstall")
        if program is None:
            raise FileNotFoundError(f"no executable {command[0]} on the PATH")
        finished = run_process([program, *command[1:]], env=env, cwd=cwd, timeout=timeout)
    except (OSError, ValueError) as error:
        raise failure(f"could not start: {os_cause(error)}") from error
    stdout, stderr = (
        data.decode(errors="replace").replace("\r\n", "\n") for data in (finished.stdout, finished.stderr)
    )
    if finished.status is None:
        raise failure(f"timed out after {timeout:g}s", None, stdout, stderr) from subprocess.TimeoutExpired(
            command[0], timeout
        )
    if finished.status:
        problem = f"exited with status {finished.status}"
        raise failure(problem, finished.status, stdout, stderr) from subprocess.CalledProcessError(
            finished.status, command[0]
        )
    return Output(stdout, stderr)
