"""One call of a hook: what it asked for, what it gave, and its verdict. Nothing in it is masked."""

import re
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, Literal, NamedTuple

from attrs import field, frozen

from ..model.errors import LuaError, LuaErrorKind, VfoxSdkError
from ..model.results import EnvVar, Package
from ..system.programs.commands import Command
from ..system.web.http import Request, Response
from .commands import fetched_urls, only_looks_for_a_program
from .trial import INSTALL_HOOKS, Guess, Place, Trial

NOT_FOUND = (404, 410)

_LONGEST_PROBLEM = 200

# "finished": it reached its end. "refused": the plugin chose to fail, as it does on a platform that it does not serve.
# "failed": it failed in any other way, as it would for a user. "stopped": it could not go on for want of a real answer.
Verdict = Literal["finished", "refused", "failed", "stopped"]


class Want(NamedTuple):
    """Something that a call asked for, and that was made up or missing."""

    kind: Literal[
        "upstream", "recording", "command", "download", "file", "project", "variable", "option", "tool", "hook"
    ]
    # A request, a command's line, or the name of a file, a variable, an option or an earlier hook.
    name: str = ""
    # The plugin's frames when it asked, innermost first.
    stack: tuple[Place, ...] = ()

    @property
    def is_telling_output(self) -> bool:
        """Whether it is a command's output that says more than that a program exists."""
        return self.kind == "command" and not only_looks_for_a_program(self.name)


@frozen(kw_only=True)
class Exchange:
    """One request and its answer. Each step of a redirect, and each retry, is one."""

    request: Request
    # Its body is bytes, and that of a package is left out. With no response, `failure` says why.
    response: Response | None = None
    failure: str = ""
    place: Place | None = None
    while_loading: bool = False
    follows_redirect: bool = False
    # Whether it downloads a package, which only a real trial asks the upstream for.
    is_package: bool = False
    # Whether the recording, or the caller's stand-in, lacks the request. That ends the call.
    is_unrecorded: bool = False

    @property
    def status(self) -> int:
        """The status code, or 0 with no response."""
        return self.response.status_code if self.response else 0

    @property
    def problem(self) -> str:
        """What is wrong with the answer, if anything is."""
        return f"HTTP {self.status}" if self.status >= 400 else self.failure


@frozen(kw_only=True)
class CommandRun:
    """A command that the plugin asked for, and the result that it got."""

    command: Command
    status: int
    stdout: bytes
    # The plugin's frames, innermost first.
    stack: tuple[Place, ...]
    # Whether it only asks which system this is.
    is_known: bool
    # The path that it needs in a real package and that does not exist there, for which it was made to fail.
    absent_path: str | None = None
    # The variables that were set for it, and the files that the call had written and that its line names.
    variables: Mapping[str, str] = field(factory=dict, repr=False)
    files: Mapping[str, bytes | str] = field(factory=dict, repr=False)

    @property
    def has_output(self) -> bool:
        """Whether the plugin is given what it prints."""
        return self.command.kind in ("popen", "exec")

    @property
    def downloads(self) -> list[str]:
        """The URLs that it fetches with a plain request."""
        return fetched_urls(self.command.line)

    @property
    def place(self) -> Place | None:
        """The line that ran it."""
        return self.stack[0] if self.stack else None


@frozen(kw_only=True, eq=False, slots=False)
class Call(Trial):
    """A call in a trial's life. As a trial, it is that life up to its own `hook`."""

    verdict: Verdict = "finished"
    # What it was stopped for, if it was.
    want: Want | None = None
    # The healthy call that this one repeats under other conditions, if it does.
    baseline: "Call | None" = field(default=None, repr=False)
    # How often the host has called the hook before in this life.
    turn: int = 0
    # The temporary folder, now gone, under which lie all paths of the context and `HOME`.
    root: str = ""
    # As `plugin run` takes it.
    context: Mapping[str, Any] = field(factory=dict)
    # Typed as the hook's `Hook.result`, or `Metadata` if the plugin only loaded.
    result: Any = field(default=None, repr=False)
    # Each key that the hook set, by a path such as "addition[].url": "blank", "function" or "value".
    result_keys: Mapping[str, str] = field(factory=dict, repr=False)
    error: VfoxSdkError | None = None
    error_place: Place | None = None
    # Why the host could not go on with what the hook gave, if it could not.
    rejection: str = ""
    # Where the hook is defined. It is None if the plugin did not load.
    definition: Place | None = None
    exchanges: tuple[Exchange, ...] = ()
    commands: tuple[CommandRun, ...] = ()
    printed: bytes = field(default=b"", repr=False)
    variables_read: Mapping[str, str] = field(factory=dict, repr=False)
    # The real paths of the files that it read, if it is an env hook.
    files_fetched: tuple[str, ...] = ()
    # What is at each path that it wrote, removed or moved: a short file's content, or words such as "a folder".
    changed_files: Mapping[str, bytes | str] = field(factory=dict, repr=False)
    # All that it lacked, in order. Only `observe` reads this: the verdict says whether any of it mattered.
    wants: tuple[Want, ...] = field(default=(), repr=False)
    has_read_excerpt: bool = False
    # Only for the call that only loads: the hooks that the plugin has and the host calls, and the globals that exist,
    # with the members of the host's tables and modules, as in `http.get`.
    definitions: Mapping[str, Place] = field(factory=dict, repr=False)
    global_names: frozenset[str] = field(default=frozenset(), repr=False)

    @property
    def guess(self) -> Guess:
        """How the answers that were made up for it look."""
        return self.guesses.get(self.hook, Guess())

    @property
    def error_kind(self) -> LuaErrorKind | None:
        """How its Lua failed, if it did."""
        return self.error.kind if isinstance(self.error, LuaError) else None

    @property
    def has_crashed(self) -> bool:
        """Whether it failed by a fault in its Lua."""
        return self.verdict == "failed" and self.error_kind in ("crash", "missing", "abort")

    @property
    def error_words(self) -> str:
        """The first line of the error, without the hook's name and the place."""
        first_line = str(self.error or "").strip().partition("\n")[0]
        return re.sub(r"^(\w+: )?(\S.*?\.lua:\d+: )?", "", first_line).rstrip(":")

    @property
    def problem(self) -> str:
        """The same, cut short."""
        words = self.error_words
        return words if len(words) <= _LONGEST_PROBLEM else words[:_LONGEST_PROBLEM].rsplit(" ", 1)[0] + " ..."

    @cached_property
    def versions(self) -> tuple[str, ...]:
        """What a listing hook that finished gave, with the host's newest first."""
        if self.verdict != "finished" or not self.result:
            return ()
        if self.hook == "BackendListVersions":
            return tuple(reversed(self.result.versions))
        return tuple(release.version for release in self.result) if self.hook == "Available" else ()

    @property
    def sets(self) -> Sequence[EnvVar]:
        """The variables that the hook sets, if it is one that does."""
        if not self.result:
            return ()
        if self.hook == "MisePath":
            return [EnvVar("PATH", folder) for folder in self.result]
        if self.hook == "BackendExecEnv":
            return tuple(self.result.env_vars)
        return tuple(self.result) if self.hook in ("EnvKeys", "MiseEnv") else ()

    @property
    def installs(self) -> bool:
        """Whether an install hook gave something to install, or installed it."""
        if self.hook not in INSTALL_HOOKS or self.verdict != "finished":
            return False
        return self.hook != "PreInstall" or bool(self.result and self.result.version)

    @property
    def downloads(self) -> list[Package]:
        """The package that PreInstall gave and its additions, less those with nothing to download."""
        packages = (self.result, *self.result.addition) if isinstance(self.result, Package) else ()
        return [package for package in packages if package.url.startswith(("http://", "https://"))]

    @property
    def urls(self) -> list[str]:
        """Each URL that it asked for, and then each that it gave to download."""
        return [each.request.url for each in self.exchanges] + [package.url for package in self.downloads]

    @property
    def failed_exchanges(self) -> list[Exchange]:
        """The requests whose last attempt failed."""
        last_attempts = {(each.request.method, each.request.url): each for each in self.exchanges}
        return [each for each in last_attempts.values() if each.problem]

    @property
    def missing_files(self) -> list[str]:
        """The names of the files that it looked for where a package or a command leaves some, and did not find."""
        return [want.name for want in self.wants if want.kind == "file"]

    @property
    def has_failing_command(self) -> bool:
        """Whether a command was made to fail."""
        return bool(self.failing_command) or self.guess.commands == "failing"
