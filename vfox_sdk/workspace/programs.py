"""Run a program in the environment of an installed version."""

import os
import shutil
import subprocess
from collections.abc import Mapping, Sequence

from attrs import frozen

from ..model.errors import InputError, RunError, os_cause
from ..model.secrets import Secrets, redact_headers
from ..model.text import StrPath
from ..system.commands import quote_command
from ..system.processes import run_process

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


def run_program(args: Sequence[StrPath], env: Mapping[str, str], cwd: str, timeout: float) -> Output:
    """Run a program from the `PATH` of `env` to its end. Any failure is a `RunError`."""
    if isinstance(args, str) or not args:
        raise InputError("give the program and its arguments as a list, since there is no shell")
    command = tuple(os.fspath(arg) for arg in args)
    name, *arguments = command
    try:
        finished = run_process([_find_program(name, env, cwd), *arguments], env=env, cwd=cwd, timeout=timeout)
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


def _find_program(name: str, env: Mapping[str, str], cwd: str) -> str:
    given = os.path.join(cwd, name) if os.path.dirname(name) else name
    if program := shutil.which(given, path=env.get("PATH", "")):
        return program
    if shutil.which(given, os.F_OK, env.get("PATH", "")):
        raise PermissionError(f"{name} is not executable; a bare download needs `chmod +x` in PostInstall")
    raise FileNotFoundError(f"no executable {name} on the PATH")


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
