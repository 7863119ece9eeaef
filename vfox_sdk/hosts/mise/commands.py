"""The Python side of `commands.lua`.

mise has two environments. Its own is what `env.setenv` changes and `io.popen` sees. A hook gets a copy of the one that
mise started with, and the variables of its options; `os.getenv` and all other commands see that.
"""

import math
from collections.abc import Mapping
from typing import Any
from weakref import WeakKeyDictionary

from ...lua.vm import PartServices, Raise, Vm
from ...model.text import to_bytes
from ...system.programs.commands import Command, CommandKind, CommandResult
from ...system.programs.environment import variable_name
from ...system.system import System

# What `env.setenv` has set. It outlives the VM of one hook, so it is kept with the system.
_OWN_VARIABLES: WeakKeyDictionary[System, dict[str, str]] = WeakKeyDictionary()

_FUNCTIONS = {"execute": "os.execute", "popen": "io.popen", "exec": "cmd.exec", "stream": "cmd.stream"}


def forget_own_variables(system: System) -> None:
    """Drop what `env.setenv` has set, as the end of mise's process does."""
    _OWN_VARIABLES.pop(system, None)


class Services(PartServices):
    """What `commands.lua` asks of Python."""

    def __init__(self, vm: Vm) -> None:
        super().__init__(vm)
        self._own_variables = _OWN_VARIABLES.setdefault(self.system, {})
        self._hook_variables: Mapping[str, str | None] = {}

    def begin_hook(self, variables: Mapping[str, str | None] | None) -> None:
        """Set what the hook's environment adds or removes. With None, the hook has no copy, and uses mise's own."""
        self._hook_variables = self._own_variables if variables is None else variables

    def getenv(self, name: str) -> str | None:
        """`os.getenv`, which unlike vfox's tells an empty variable from none."""
        if variable_name(name) in self._hook_variables:
            value = self._hook_variables[variable_name(name)]
            self.system.variables_read[name] = value or ""
            return value
        value = self.system.getenv(name)
        return value if variable_name(name) in self.system.env else None

    def setenv(self, name: str, value: str) -> None:
        """`env.setenv`."""
        self._own_variables[variable_name(name)] = value

    def popen(self, line: str, stdin: str) -> bytes:
        """What a command prints. C Lua runs it in a plain shell, and hides its status."""
        result = self._run(line, "popen", self._own_variables, stdin=to_bytes(stdin))
        self.system.output(result.stderr)
        return result.stdout

    def execute(self, line: str) -> int:
        """`os.execute`."""
        return self._shown(self._run(line, "execute", self._hook_variables, errexit=True, empty_stdin=True))

    def exec(self, line: str, cwd: str | None, variables: dict[str, str], timeout: float | None) -> str:
        """`cmd.exec`."""
        result = self._run_with_options(line, "exec", cwd, variables, timeout)
        if result.status:
            ending = f"exit status: {result.status}" if result.status > 0 else "signal"
            raise Raise(f"Command failed with status {ending}: {result.stderr.decode(errors='replace')}", "module")
        return result.stdout.decode(errors="replace")

    def stream(self, line: str, cwd: str | None, variables: dict[str, str], timeout: float | None) -> int:
        """`cmd.stream`."""
        return self._shown(self._run_with_options(line, "stream", cwd, variables, timeout))

    def _shown(self, result: CommandResult) -> int:
        """A real command has shown its output itself, and a stand-in has not."""
        self.system.output(result.stdout + result.stderr)
        return result.status

    def _run_with_options(
        self, line: str, kind: CommandKind, cwd: str | None, variables: dict[str, str], timeout: float | None
    ) -> CommandResult:
        added = {**self._hook_variables, **{variable_name(name): value for name, value in variables.items()}}
        result = self._run(line, kind, added, errexit=True, cwd=cwd, timeout=timeout)
        if result.timed_out:
            raise Raise(f"Command timed out after {timeout or 0:g}s: {line}", "module")
        return result

    def _run(
        self,
        line: str,
        kind: CommandKind,
        variables: Mapping[str, str | None],
        timeout: float | None = None,
        **options: Any,
    ) -> CommandResult:
        seconds = min(timeout or math.inf, self.system.deadline.remaining)
        env = {name: value for name, value in {**self.system.env, **variables}.items() if value is not None}
        command = Command(line, kind, env, timeout=seconds, **options)
        result = self.system.execute(command)
        if result is None:
            advice = "replace it with a stub in a Lua test, or pass commands= from Python"
            raise Raise(f"{_FUNCTIONS[kind]} is disabled; {advice}", "module")
        if result.start_error and kind != "popen":
            where = "" if command.cwd is None else f" (in the folder {command.cwd!r})"
            raise Raise(f"Failed to execute command: {result.start_error}{where}", "module")
        return result
