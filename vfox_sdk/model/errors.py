"""Every failure that the SDK reports."""

from typing import Literal

from .secrets import redact

LuaErrorKind = Literal["raised", "module", "missing", "crash", "exit", "abort"]


class VfoxSdkError(Exception):
    """The base of all our errors. Its message is fit to show, and holds no credential from a URL."""

    # If a call of the plugin failed: one masked line for each of its last requests and commands.
    activity: tuple[str, ...] = ()

    def __init__(self, message: str) -> None:
        super().__init__(redact(message))


class InputError(VfoxSdkError):
    """An argument, an option or a file that the caller gave can't be used."""


class PluginError(VfoxSdkError):
    """The plugin is not one that its host would accept, or lacks the hook that was called."""


class LuaError(PluginError):
    """Lua code did not compile, or raised an error. `kind` says how:

    - "raised": the plugin called `error` or `assert` with a message.
    - "module": a function of the host failed, as `fs.copy` does on a missing file.
    - "missing": `require` found no such module.
    - "crash": a fault in the code, such as a syntax error, indexing nil or a bad argument.
    - "exit": the plugin called `os.exit`.
    - "abort": the host itself would have crashed.
    """

    def __init__(
        self,
        message: str,
        file: str | None = None,
        line: int | None = None,
        traceback: str = "",
        kind: LuaErrorKind = "crash",
    ) -> None:
        super().__init__(message)
        self.kind = kind
        self.file = file
        self.line = line
        self.traceback = traceback


class ResultError(PluginError):
    """A hook's result, or the metadata, has the wrong shape. `path` leads to the field."""

    def __init__(self, message: str, path: str = "") -> None:
        super().__init__(message)
        self.path = path


class DeadlineError(VfoxSdkError):
    """A call took longer than its timeout."""


class LimitError(VfoxSdkError):
    """Input is past one of the stated limits."""


class TransportError(VfoxSdkError):
    """A request got no answer. Raise it in an HTTP handler, and the plugin sees a failed request."""


class UnmatchedError(VfoxSdkError):
    """A stand-in or a recording has no answer for a request or a command. The plugin can't catch it."""


class ArchiveError(VfoxSdkError):
    """An archive is damaged, of an unknown type, or reaches outside its folder."""


class StepError(VfoxSdkError):
    """A step of installing, using or uninstalling a version failed. `__cause__` is the original error."""

    def __init__(self, message: str, step: str = "") -> None:
        super().__init__(message)
        self.step = step


class RunError(VfoxSdkError):
    """A program could not start, failed or timed out. `status` is None unless it ended by itself."""

    def __init__(
        self, message: str, command: tuple[str, ...] = (), status: int | None = None, stdout: str = "", stderr: str = ""
    ) -> None:
        super().__init__(message)
        self.command = command
        self.status = status
        self.stdout = stdout
        self.stderr = stderr


def os_cause(error: OSError | ValueError) -> str:
    """The reason alone, worded as Go words it: `no such file or directory`."""
    reason = getattr(error, "strerror", None) or str(error)
    return reason[:1].lower() + reason[1:]
