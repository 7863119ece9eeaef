"""The command seam: a function from a command line to its result."""

import os
import sys
from collections.abc import Callable, Mapping
from typing import Literal

from attrs import field, frozen

from ..model.secrets import redact
from ..model.text import for_system, to_bytes


@frozen
class Command:
    """A call of `os.execute` or `io.popen`."""

    line: str = field(repr=lambda line: repr(redact(line)))
    kind: Literal["execute", "popen"] = "execute"
    env: Mapping[str, str] = field(factory=dict, eq=False, repr=False)
    stdin: bytes = field(default=b"", repr=False)
    timeout: float = field(default=60.0, eq=False, repr=False, kw_only=True)

    def __str__(self) -> str:
        return self.line


@frozen
class CommandResult:
    status: int = 0
    stdout: bytes = field(default=b"", converter=to_bytes)


Commands = Callable[[Command], CommandResult]


def shell(command: Command) -> CommandResult:
    """Run a command for real, in the system's shell."""
    from .processes import run_process

    if sys.platform == "win32":
        program = [os.path.join(os.environ.get("SYSTEMROOT", r"C:\Windows"), "System32", "cmd.exe"), "/c"]
    else:
        program = ["/bin/sh", "-c"]
    try:
        finished = run_process(
            [*program, for_system(command.line)],
            env=command.env,
            timeout=command.timeout,
            stdin=command.stdin,
            capture=command.kind == "popen",
            keep_background=True,
        )
    except (OSError, ValueError):
        return CommandResult(1)
    return CommandResult(-1 if finished.status is None else max(finished.status, -1), finished.stdout)
