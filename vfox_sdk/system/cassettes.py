"""What other code needs to know of recordings, so that most runs never import `recording/`."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import TYPE_CHECKING, Self

from ..model.platform import Platform, choose_platform
from .web.http import Request, Response, Transport, offline

if TYPE_CHECKING:
    from .programs.commands import Commands
    from .recording.session import Session
    from .system import System


class Cassette(ABC):
    """A transport that records or replays. Attached to a system, it does so for commands and packages too."""

    # Whether its answers depend on nothing else, and asking changes nothing.
    is_repeatable = False
    # The platforms on which the commands that it can replay were recorded.
    platforms: tuple[Platform, ...] = ()
    # The variables that the plugin was given when a snapshot recorded it, masked.
    variables: Mapping[str, str] = {}

    @abstractmethod
    def __call__(self, request: Request) -> Response:
        """Answer one request."""

    @abstractmethod
    def from_the_start(self) -> Self:
        """A view of the same recording, in which each request gets its first answer again."""

    @abstractmethod
    def attach(self, system: "System", folders: Mapping[str, str], platform: Platform) -> "Session":
        """Follow a system's files, which must be final by now. `folders` has the names of `placeholders.py`."""


def connect(
    http: Transport | None, system: "System", folders: Mapping[str, str], platform: Platform, *, replays: bool = True
) -> None:
    """If `http` is a cassette, attach it: it records the system's commands, or with `replays` it answers them."""
    if isinstance(http, Cassette):
        known = {"home": system.env.get("HOME", ""), "temp": system.temp_dir(), **folders}
        session = http.attach(system, {name: folder for name, folder in known.items() if folder}, platform)
        system.run_command = session.commands(None if replays and http.platforms else system.run_command)


def replayed_platforms(http: Transport | None, commands: "Commands | None") -> tuple[Platform, ...]:
    """The platforms whose commands `http` will replay. It takes the place of the real shell, and not of a stand-in."""
    from .programs.commands import shell

    return http.platforms if isinstance(http, Cassette) and commands in (None, shell) else ()


def platform_for(system: str | None, arch: str | None, replayed: tuple[Platform, ...]) -> Platform:
    """The platform to pose as. Unless one is named, a replay is of the platform that its commands ran on."""
    chosen = choose_platform(system, arch)
    return chosen if system or arch or chosen in replayed or not replayed else replayed[0]


def from_the_start(transport: Transport) -> Transport:
    """The transport for one test file, mutant or call, whose answers must not depend on what ran before it."""
    return transport.from_the_start() if isinstance(transport, Cassette) else transport


def is_repeatable(transport: Transport) -> bool:
    """Whether its answers depend on nothing else, and asking changes nothing, so that a worker may use a copy of it."""
    return transport is offline or (isinstance(transport, Cassette) and transport.is_repeatable)
