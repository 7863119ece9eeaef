"""The record of what a plugin did. Nothing in it changes, and nothing in it is masked: use `Observations.redact`."""

import re
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any, Literal, NamedTuple

from attrs import field, frozen

from ...hosts import Host
from ...model.errors import LuaError, LuaErrorKind, VfoxSdkError
from ...model.hooks import PluginKind
from ...model.platform import Platform
from ...model.results import Metadata, Package
from ...system.commands import Command
from ...system.http import Request, Response
from .sources import Sources
from .trial import INSTALL_HOOKS, Place, Stage, Trial

NOT_FOUND = (404, 410)
# No plugin supports it. One that refuses it before its first request checks the platform before its first request.
CONTROL_PLATFORM = Platform("plan9", "amd64")

_LONGEST_PROBLEM = 200


@frozen(kw_only=True)
class Exchange:
    """One request and its answer. Each step of a redirect, and each retry, is one."""

    request: Request
    # Its body is bytes. With no response, `failure` says why.
    response: Response | None = None
    failure: str = ""
    place: Place | None = None
    while_loading: bool = False
    follows_redirect: bool = False
    # Whether the answer is a made-up download.
    is_stand_in: bool = False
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
    """A command that the plugin asked for, and the made-up result that it got."""

    command: Command
    status: int
    stdout: bytes
    # The plugin's frames, innermost first.
    stack: tuple[Place, ...]
    # Whether it only asks which system this is, so that its result is the true one for the platform.
    is_known: bool

    @property
    def has_output(self) -> bool:
        """Whether the plugin is given what it prints."""
        return self.command.kind in ("popen", "exec")

    @property
    def place(self) -> Place | None:
        """The line that ran it."""
        return self.stack[0] if self.stack else None


@frozen(kw_only=True, eq=False, slots=False)
class Call(Trial):
    """A trial, and what came of it."""

    # The healthy call that this one repeats under other conditions, if it does.
    baseline: "Call | None" = field(default=None, repr=False)
    # The temporary folder, now gone, under which lie all paths of the context, `HOME` and `TMPDIR`.
    root: str = ""
    # As `plugin run` takes it.
    context: Mapping[str, Any] = field(factory=dict)
    # Typed as the hook's `Hook.result`, or `Metadata` if the plugin only loaded.
    result: Any = field(default=None, repr=False)
    # Each key that the hook set, by a path such as "addition[].url": "blank", "function" or "value".
    result_keys: Mapping[str, str] = field(factory=dict, repr=False)
    error: VfoxSdkError | None = None
    error_place: Place | None = None
    # Where the hook is defined. It is None if the plugin did not load.
    definition: Place | None = None
    exchanges: tuple[Exchange, ...] = ()
    commands: tuple[CommandRun, ...] = ()
    variables_read: Mapping[str, str] = field(factory=dict, repr=False)
    # The files and folders that it wrote, each by the last part of its path.
    written_names: frozenset[str] = field(default=frozenset(), repr=False)
    # What the hook used that was made up or missing, such as "the output of `ls`". Its outcome may rest on that.
    guess: str = ""
    has_read_excerpt: bool = False
    # Only for the call that only loads: the hooks that the plugin has and the host calls, and the globals that exist.
    definitions: Mapping[str, Place] = field(factory=dict, repr=False)
    global_names: frozenset[str] = field(default=frozenset(), repr=False)

    @property
    def error_kind(self) -> LuaErrorKind | None:
        """How its Lua failed, if it did."""
        return self.error.kind if isinstance(self.error, LuaError) else None

    @property
    def problem(self) -> str:
        """The first line of the error, without the hook's name and the place."""
        first_line = str(self.error or "").strip().partition("\n")[0]
        words = re.sub(r"^(\w+: )?(\S.*?\.lua:\d+: )?", "", first_line).rstrip(":")
        return words if len(words) <= _LONGEST_PROBLEM else words[:_LONGEST_PROBLEM].rsplit(" ", 1)[0] + " ..."

    @cached_property
    def versions(self) -> tuple[str, ...]:
        """What a listing hook gave, with the host's newest first."""
        if self.result and self.hook == "BackendListVersions":
            return tuple(reversed(self.result.versions))
        return tuple(release.version for release in self.result or ()) if self.hook == "Available" else ()

    @property
    def installs(self) -> bool:
        """Whether an install hook gave something to install, or installed it."""
        if self.hook == "PreInstall":
            return isinstance(self.result, Package) and bool(self.result.version)
        return self.hook in INSTALL_HOOKS and not self.error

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
    def unrecorded(self) -> Exchange | None:
        """The request that ended the call for want of a recorded answer."""
        return next((each for each in self.exchanges if each.is_unrecorded), None)

    @property
    def failed_exchanges(self) -> list[Exchange]:
        """The requests whose last attempt failed."""
        last_attempts = {(each.request.method, each.request.url): each for each in self.exchanges}
        return [each for each in last_attempts.values() if each.problem]

    @property
    def outage(self) -> Exchange | None:
        """The first request that failed for another cause than that there is no such file."""
        return next((each for each in self.failed_exchanges if each.status not in NOT_FOUND), None)

    @property
    def is_conclusive(self) -> bool:
        """Whether a user would get the same outcome: the upstream answered, and nothing that matters was made up."""
        return not self.outage and not self.guess

    @property
    def is_refusal(self) -> bool:
        """Whether the plugin chose to fail, as it does on a platform that it does not support."""
        return self.error_kind in ("raised", "exit") and self.is_conclusive


# A URL that the plugin gave, or our guess at that of something which it passed over.
Sought = Literal["download", "native build", "checksum"]


class Probe(NamedTuple):
    """What a HEAD request for a download got, after redirects."""

    # The call whose result or download named the URL.
    call: Call
    url: str
    # It is 0 with no response, and then `failure` says why.
    status: int
    failure: str = ""
    # The line that downloads it, if the plugin does that itself.
    place: Place | None = None
    looks_for: Sought = "download"
    # Whether the answer is a web page, as some servers give for any path.
    is_page: bool = False
    # If the plugin downloads it itself and it is missing: the same call, with nothing in place of what is missing.
    without_it: Call | None = None


Support = Literal["supported", "refused", "unknown"]


@frozen(kw_only=True, eq=False)
class HostRecord:
    """All that the plugin did on one host."""

    host: Host = field(repr=lambda host: host.name)
    kind: PluginKind
    platforms: tuple[Platform, ...]
    # The call that only loaded the plugin. It is the first of `calls` too.
    loading: Call
    calls: tuple[Call, ...] = field(repr=False)
    probes: tuple[Probe, ...] = field(default=(), repr=False)
    # Why a stage that was asked for did not make all its calls.
    unfinished: Mapping[Stage, str] = field(factory=dict)

    @property
    def definitions(self) -> Mapping[str, Place]:
        """The hooks that the plugin has and the host calls."""
        return self.loading.definitions

    @property
    def metadata(self) -> Metadata | None:
        """The `PLUGIN` table, if the plugin loads."""
        metadata: Metadata | None = self.loading.result
        return metadata

    def calls_in(self, *stages: Stage) -> list[Call]:
        """The calls of these stages, in the order in which they were planned."""
        return [call for call in self.calls if call.stage in stages]

    def support(self, platform: Platform) -> Support:
        """Whether the plugin installs anything on a platform, or refuses it while it does not refuse them all."""
        calls = [call for call in self.calls_in("install") if call.platform == platform]
        if any(call.installs for call in calls):
            return "supported"
        if any(call.outage for call in calls) and self._refuses(CONTROL_PLATFORM):
            # With no upstream, it has at least passed the plugin's test of the platform.
            return "supported"
        is_refused = self._refuses(platform) and not all(map(self._refuses, self.platforms))
        return "refused" if is_refused else "unknown"

    def _refuses(self, platform: Platform) -> bool:
        for stage in ("listing", "install"):
            calls = [call for call in self.calls if call.stage == stage and call.platform == platform]
            if calls and all(call.is_refusal for call in calls):
                return True
        return False


@frozen(kw_only=True, eq=False)
class Observations:
    """What `observe` gives."""

    directory: str
    sources: Sources = field(repr=False)
    # One for each host, in the order in which they were given.
    records: tuple[HostRecord, ...]
    # The platforms that must work. With none, the plugin may refuse any.
    declared_platforms: tuple[Platform, ...]
    is_offline: bool
    # Masks each secret that the plugin was given, read or sent.
    redact: Callable[[str], str] = field(repr=False)
