"""Everything outside the VM that one plugin can reach, and the log of what it asked for."""

import os
import sys
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Literal

from ..model.errors import InputError
from ..model.secrets import Secrets
from ..model.text import to_text
from .commands import Command, CommandResult, Commands
from .deadline import Deadline
from .environment import variable_name
from .files import Files
from .http import Request, Response, Transport

if TYPE_CHECKING:
    from .network import Network


def discard(data: bytes) -> None:
    """The output that shows nothing."""


def write_to_stderr(data: bytes) -> None:
    """The output that a person sees."""
    if buffer := getattr(sys.stderr, "buffer", None):
        buffer.write(data)
    else:
        sys.stderr.write(to_text(data))
    sys.stderr.flush()


class System:
    """Left out, `http` is the real network, `env` the real environment, and commands are refused."""

    def __init__(
        self,
        *,
        http: Transport | None = None,
        commands: Commands | None = None,
        env: Mapping[str, str] | None = None,
        files: Files | None = None,
        output: Callable[[bytes], object] = write_to_stderr,
    ) -> None:
        self.http: Transport = self._use_network if http is None else http
        self.run_command = commands
        self.env = {variable_name(name): str(value) for name, value in (os.environ if env is None else env).items()}
        self.files = files or Files()
        self.output = output
        self.deadline = Deadline()
        self.requests: list[Request] = []
        self.commands: list[Command] = []
        self.variables_read: dict[str, str] = {}
        self._network: Network | None = None

    def _use_network(self, request: Request) -> Response:
        if self._network is None:
            from .network import Network

            self._network = Network({**os.environ, **self.env})
        return self._network(request)

    def close(self) -> None:
        if self._network:
            self._network.close()

    def getenv(self, name: str) -> str:
        value = self.variables_read[name] = self.env.get(variable_name(name), "")
        return value

    def temp_dir(self) -> str:
        import tempfile

        return self.files.temp_dir or self.env.get("TMP" if os.name == "nt" else "TMPDIR") or tempfile.gettempdir()

    def run(self, line: str, kind: Literal["execute", "popen"], stdin: bytes = b"") -> CommandResult | None:
        """Run a command, or give None where commands are refused."""
        command = Command(line, kind, dict(self.env), stdin, timeout=self.deadline.remaining)
        self.commands.append(command)
        if self.run_command is None:
            return None
        result: object = self.run_command(command)
        if not isinstance(result, CommandResult):
            raise InputError(f"the command handler must return a CommandResult, not {type(result).__name__}")
        self.deadline.check()
        return result

    def redact(self, text: str) -> str:
        """Mask every credential that the plugin has read or sent."""
        secrets = Secrets()
        secrets.learn_named(self.variables_read)
        for request in set(self.requests):
            secrets.learn_named(request.headers)
            secrets.learn_url(request.url)
        return secrets.redact(text)
