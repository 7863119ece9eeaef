"""Everything outside the VM that one plugin can reach, and the log of what it asked for."""

import os
import re
import sys
from collections import ChainMap, deque
from collections.abc import Callable, Mapping
from contextlib import suppress
from itertools import groupby
from typing import TYPE_CHECKING, Any, Literal

from ..model import limits
from ..model.errors import InputError, UnmatchedError, VfoxSdkError
from ..model.secrets import Secrets
from ..model.text import to_bytes, to_text
from .deadline import Deadline
from .disk.files import Files
from .disk.folders import make_temporary_folder, remove_tree
from .programs.environment import variable_name
from .web.http import Request, Response, Transport, file_chunks, learn_credentials

if TYPE_CHECKING:
    # A Lua test runs no command, and making these classes would slow its start.
    from .origins import EnvHook, Origin
    from .programs.commands import Command, CommandResult, Commands
    from .recording.session import Session
    from .web.network import Network

_ACTIVITY_KEPT = 100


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
    """Left out, `http` is the real network, `env` the real environment, and commands are refused.

    `trace` is called with one masked line for each request and command, as it ends. Systems that share `secrets`
    each mask what the others have seen, once those are closed.
    """

    def __init__(
        self,
        *,
        http: Transport | None = None,
        commands: "Commands | None" = None,
        env: Mapping[str, str] | None = None,
        files: Files | None = None,
        output: Callable[[bytes], object] = write_to_stderr,
        trace: Callable[[str], object] | None = None,
        secrets: Secrets | None = None,
    ) -> None:
        self.http: Transport = self._use_network if http is None else http
        self.run_command = commands
        self.env = {variable_name(name): str(value) for name, value in (os.environ if env is None else env).items()}
        self._first_env = dict(self.env)
        self.files = files or Files()
        self._output = output
        self.trace = trace
        self.deadline = Deadline()
        self.requests: list[Request] = []
        self.commands: list[Command] = []
        # The real paths of the files that env hooks have read.
        self.files_fetched: list[str] = []
        self.variables_read: dict[str, str] = {}
        # Set by a recording that follows this system.
        self.session: Session | None = None
        self._network: Network | None = None
        self._temporary = ""
        self._activity: deque[tuple[str, str]] = deque(maxlen=_ACTIVITY_KEPT)
        self._secrets = secrets or Secrets()
        self._shares_secrets = secrets is not None
        self._secret_options: dict[str, str] = {}
        # The call that is running, if it is an env hook's. All that it fetches is secret.
        self.env_hook: EnvHook | None = None
        self._requests_learned = 0

    def _use_network(self, request: Request) -> Response:
        if self._network is None:
            from .web.network import Network

            self._network = Network(ChainMap(self.env, os.environ))
        return self._network(request)

    def close(self) -> None:
        """Close the connections to the real network, and remove what `own_folder` or a replay made."""
        if self.session:
            self.session.close()
        if self._network:
            self._network.close()
        if self._shares_secrets:
            self._catch_up()
        if self._temporary:
            remove_tree(self._temporary)

    def own_folder(self, name: str) -> str:
        """A folder that no other plugin has, and that lasts as long as this system does."""
        if not (self.files.temp_dir or self._temporary):
            self._temporary = make_temporary_folder()
        folder = os.path.join(self.files.temp_dir or self._temporary, name)
        self.files.make_folders(folder)
        return folder

    def output(self, data: bytes) -> None:
        """Show what a plugin prints, without the values that an env hook has fetched."""
        self._output(to_bytes(self._secrets.hide_fetched(to_text(data))) if self.env_hook else data)

    def work_in(self, folder: str) -> None:
        """Make this absolute path the plugin's working folder, for files and commands. Our process keeps its own."""
        self.files.working_folder = folder
        if "PWD" in self.env:
            self.env["PWD"] = folder

    def getenv(self, name: str) -> str:
        """A variable's value, or "". Reading it tells us that the plugin may hold it."""
        value = self.variables_read[name] = self.env.get(variable_name(name), "")
        return value

    def temp_dir(self) -> str:
        """The folder for the plugin's temporary files."""
        import tempfile

        return self.files.temp_dir or self.env.get("TMP" if os.name == "nt" else "TMPDIR") or tempfile.gettempdir()

    def run(self, line: str, kind: Literal["execute", "popen"], stdin: bytes = b"") -> "CommandResult | None":
        """Run a command, or give None where commands are refused."""
        from .programs.commands import Command

        return self.execute(Command(line, kind, dict(self.env), stdin, timeout=self.deadline.remaining))

    def execute(self, command: "Command") -> "CommandResult | None":
        """Log a command and give its result, or None where commands are refused."""
        from attrs import evolve

        from .programs.commands import CommandResult

        if folder := self.files.working_folder:
            command = evolve(command, cwd=folder if command.cwd is None else os.path.join(folder, command.cwd))
        if self.env_hook:
            command = evolve(command, origin=self.next_origin())
        self.commands.append(command)
        asked = f"$ {command.line}"
        if self.run_command is None:
            self.note_activity(asked, "refused")
            return None
        try:
            result: object = self.run_command(command)
        except VfoxSdkError as error:
            self.note_failure(asked, error)
            raise
        if not isinstance(result, CommandResult):
            raise InputError(f"the command handler must return a CommandResult, not {type(result).__name__}")
        given = to_text(command.stdin), self.variables_set_for(command)
        self._secrets.learn_command(command.line, *given, [to_text(result.stdout)])
        self.note_fetched(result.stdout)
        self.note_fetched(result.stderr)
        self.note_activity(asked, f"exit status {result.status}")
        self.deadline.check()
        return result

    def digest(self, path: str, algorithm: str) -> str:
        """A file's checksum. A replay gives that of the package which the file stands for."""
        import hashlib

        real = self.files.for_reading(path)
        if recorded := self.session and self.session.digest(real, algorithm):
            return recorded
        digest = hashlib.new(algorithm, usedforsecurity=False)
        for chunk in file_chunks(real):
            digest.update(chunk)
            self.deadline.check()
        return digest.hexdigest()

    def unpack(self, path: str, folder: str, way: str, unpack: Callable[[str, str, Deadline], bool]) -> bool:
        """Call `unpack` with the real paths, and give whether it takes the file for an archive.

        A replay lays down the outline that it has for this `way`, which names the function in words.
        """
        real = self.files.for_reading(path)
        if self.session:
            return self.session.unpack(real, folder, way, lambda file, target: unpack(file, target, self.deadline))
        return unpack(real, self.files.for_writing(folder), self.deadline)

    def begin_call(self) -> None:
        """Forget the activity of earlier calls."""
        self._activity.clear()

    def note_activity(self, asked: str, outcome: str) -> None:
        """Keep a request or a command, with what came of it, for `trace` and `recent_activity`."""
        self._activity.append((asked, outcome))
        if self.trace:
            self.trace(self._activity_line(asked, outcome))

    def note_failure(self, asked: str, error: VfoxSdkError) -> None:
        """Keep a request or a command that ended in an error, and mask in the error what only we know to be secret."""
        error.args = (self.redact(str(error)),)
        self.note_activity(asked, "no answer" if isinstance(error, UnmatchedError) else f"failed: {error}")

    def recent_activity(self, count: int = 5) -> list[str]:
        """One masked line for each of the last requests and commands since `begin_call`, oldest first.

        A run of equal ones, as retries make, is one line.
        """
        runs = [(asked, outcome, len(list(run))) for (asked, outcome), run in groupby(self._activity)]
        return [
            self._activity_line(asked, outcome if times == 1 else f"{outcome} ({times} times)")
            for asked, outcome, times in runs[max(len(runs) - count, 0) :]
        ]

    def _activity_line(self, asked: str, outcome: str) -> str:
        # A line break or a terminal's escape code in a URL or a command must not break the line.
        return re.sub(r"[\x00-\x1f\x7f]+", " ", self.redact(f"{asked} -> {outcome}"))

    def learn_secrets(self, variables: Mapping[str, str]) -> None:
        """Mask the credentials among these variables from now on."""
        self._secrets.learn_named(variables)

    def learn_options(self, options: Mapping[str, Any]) -> None:
        """Mask the credentials among a hook's options from now on."""
        if options:
            from ..model.secret_options import secret_options

            self._secret_options |= secret_options(options)

    @property
    def variables_held(self) -> dict[str, str]:
        """The variables that the plugin has read, and its secret options as if they were variables too."""
        return self.variables_read | self._secret_options

    def variables_set_for(self, command: "Command") -> dict[str, str]:
        """The variables of a command that the plugin has set, for it or before it."""
        return dict(sorted(command.env.items() - self._first_env.items()))

    def next_origin(self) -> "Origin | None":
        """The mark for a request or a command, if an env hook makes it."""
        return self.env_hook.next_origin() if self.env_hook else None

    def note_fetched(self, data: bytes) -> None:
        """Keep what the plugin got from outside. If an env hook got it, its values are masked from now on."""
        if self.env_hook and data:
            self._secrets.learn_fetched(to_text(data), self.env_hook.shown)

    def note_file_read(self, real: str) -> None:
        """What an env hook reads from a file is as secret as what it fetches."""
        if self.env_hook and os.path.isfile(real):
            self.files_fetched.append(real)
            with suppress(OSError), open(real, "rb") as file:
                self.note_fetched(file.read(limits.MIB))

    def redact(self, text: str) -> str:
        """Mask every credential that the plugin has read, sent or fetched, and all that looks like one."""
        self._catch_up()
        return self._secrets.redact(text)

    def _catch_up(self) -> None:
        self._secrets.learn_named(self.variables_held)
        for request in self.requests[self._requests_learned :]:
            learn_credentials(self._secrets, request)
        self._requests_learned = len(self.requests)
        for command in self.commands[-1:]:
            # It may have got no answer.
            self._secrets.learn_sent(command.line)
