"""The command seam: a function from a command line to its result."""

import os
import re
import sys
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Literal

from attrs import field, frozen

from ...model.errors import os_cause
from ...model.secrets import redact
from ...model.text import for_system, to_bytes

if TYPE_CHECKING:
    from ..origins import Origin

CommandKind = Literal["execute", "popen", "exec", "stream"]

# The status of a command that has none of its own, since a signal or its time limit ended it.
KILLED = -1


@frozen(repr=False)
class Command:
    """A line that a plugin hands to the shell.

    | `kind` | The plugin called | Its output | Its input |
    |---|---|---|---|
    | `execute` | `os.execute` | is shown | is ours, unless `empty_stdin` |
    | `stream` | mise's `cmd.stream` | is shown | is ours, unless `empty_stdin` |
    | `popen` | `io.popen` | is captured | is `stdin` |
    | `exec` | mise's `cmd.exec` | is captured | is `stdin` |

    `errexit` asks for mise's shell, which stops at the first command of the line that fails. `timeout` is in seconds.
    """

    line: str
    kind: CommandKind = "execute"
    env: Mapping[str, str] = field(factory=dict, eq=False)
    stdin: bytes = b""
    cwd: str | None = field(default=None, kw_only=True)
    timeout: float = field(default=60.0, eq=False, kw_only=True)
    errexit: bool = field(default=False, eq=False, kw_only=True)
    empty_stdin: bool = field(default=False, eq=False, kw_only=True)
    # Set if an env hook runs it, since all that it gives is then secret.
    origin: "Origin | None" = field(default=None, eq=False, kw_only=True)

    def __repr__(self) -> str:
        line = self.origin.hide(self.line) if self.origin else self.line
        return f"Command(line={redact(line)!r}, kind={self.kind!r}, cwd={self.cwd!r})"

    def __str__(self) -> str:
        return self.line


@frozen
class CommandResult:
    """How a command ended, and its output if that was captured.

    The status is -1 after a signal, and with `timed_out`. It is 1 with `start_error`, which says why the shell could
    not start.
    """

    status: int = 0
    stdout: bytes = field(default=b"", converter=to_bytes)
    stderr: bytes = field(default=b"", converter=to_bytes)
    timed_out: bool = field(default=False, kw_only=True)
    start_error: str | None = field(default=None, kw_only=True)


Commands = Callable[[Command], CommandResult]


def shell(command: Command) -> CommandResult:
    """Run a command for real, in the system's shell. What it leaves in the background lives on, as on the hosts."""
    from .processes import run_process

    is_captured = command.kind in ("popen", "exec")
    try:
        finished = run_process(
            _shell_invocation(command),
            env=command.env,
            timeout=command.timeout,
            cwd=None if command.cwd is None else for_system(command.cwd),
            stdin=command.stdin if is_captured or command.empty_stdin else None,
            capture=is_captured,
            keep_background=True,
        )
    except (OSError, ValueError) as error:
        return CommandResult(1, start_error=os_cause(error))
    if finished.status is None:
        return CommandResult(KILLED, finished.stdout, finished.stderr, timed_out=True)
    return CommandResult(max(finished.status, KILLED), finished.stdout, finished.stderr)


def _shell_invocation(command: Command) -> str | list[str]:
    line = for_system(command.line)
    if sys.platform != "win32":
        # mise looks its shell up on the command's own PATH, so a PATH without one fails there.
        return ["sh", "-o", "errexit", "-c", line] if command.errexit else ["/bin/sh", "-c", line]
    # One string, since cmd.exe does not understand the escapes that a list of arguments would get. mise adds a pair
    # of quotes for /s to take off. vfox adds none, so there cmd.exe may take off the line's own.
    if command.errexit:
        return f'"{windows_shell()}" /d /s /c "{line}"'
    return f'"{windows_shell()}" /d /c {line}'


def windows_shell() -> str:
    """The path of cmd.exe."""
    fallback = os.path.join(os.environ.get("SYSTEMROOT", r"C:\Windows"), "System32", "cmd.exe")
    return os.environ.get("COMSPEC", "").strip('"') or fallback


def quote_command(args: Iterable[str]) -> str:
    """A line that a person can paste into this system's shell: `sh`, or cmd.exe on Windows."""
    if sys.platform == "win32":
        return " ".join(map(_quote_for_cmd, args))
    import shlex

    return shlex.join(args)


def _quote_for_cmd(argument: str) -> str:
    """Quote for two readers: first cmd.exe, and then the program, which splits its own command line."""
    if re.fullmatch(r"[\w@+:./\\-]+", argument):
        return argument
    # Backslashes are special only before a quote. A doubled quote is a literal one that keeps cmd.exe inside the
    # string. A percent sign can be escaped only outside the string.
    pieces = [re.sub(r'(\\+)(?="|\Z)', r"\1\1", piece).replace('"', '""') for piece in argument.split("%")]
    return "^%".join(f'"{piece}"' for piece in pieces)
