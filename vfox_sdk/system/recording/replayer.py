"""The transport that answers from a recording."""

from collections import Counter
from collections.abc import Iterator, Mapping
from copy import copy
from typing import Self

from ...model.errors import TransportError, UnmatchedError
from ...model.platform import Platform
from ..cassettes import Cassette
from ..standins import unmatched
from ..system import System
from ..web.http import FinalRefusal, Headers, Refusal, Request, Response
from .catalog import Key, Traits, key_of
from .echoes import restore_echoes
from .library import Library
from .playback import Playback
from .steps import Exchange
from .storage import Recording


class Replayer(Cassette):
    """Gives the recorded answers to each request in turn, and the last one from then on."""

    is_repeatable = True

    def __init__(self, recording: Recording) -> None:
        self.recording, self.platforms = recording, recording.platforms
        self.variables = recording.variables
        self._library = Library(recording)
        self._times_asked: Counter[tuple[Key, Traits | None]] = Counter()

    def from_the_start(self) -> Self:
        fresh = copy(self)
        fresh._times_asked = Counter()
        return fresh

    def attach(self, system: System, folders: Mapping[str, str], platform: Platform) -> Playback:
        return Playback(system, folders, platform, self._library)

    def answers(self, request: Request) -> bool:
        """Whether the recording has a request. Asking this takes no turn."""
        return self._library.requests.find(request) is not None

    def used(self) -> Recording:
        """The part of the recording that this replay, or any view of it, has given in this process."""
        return self._library.used()

    def __call__(self, request: Request) -> Response:
        match = self._library.requests.find(request)
        if match is None:
            raise unmatched(
                f"{self.recording.name} has no answer to",
                key_of(request.method, request.url).without_credentials,
                (key.without_credentials for key in self._library.requests.variants),
            )
        turn = self._times_asked[match.key, match.variant]
        self._times_asked[match.key, match.variant] += 1
        exchange = match.answers[min(turn, len(match.answers) - 1)]
        self._library.used_exchanges.add(id(exchange))
        if not exchange.status:
            raise _failure(exchange)
        if not request.download and exchange.package:
            raise UnmatchedError(f"{self.recording.name} has only the checksums and the outline of {match.key.url}")
        headers = [(name, restore_echoes(value, request)) for name, value in Headers(exchange.headers).lines()]
        return Response(exchange.status, self._body(exchange, request), headers, content_length=exchange.content_length)

    def _body(self, exchange: Exchange, request: Request) -> Iterator[bytes]:
        if exchange.body_file:
            yield from self.recording.body_chunks(exchange.body_file)
        yield restore_echoes("".join(exchange.body), request).encode(errors="replace")
        if exchange.error:
            raise _failure(exchange)


def _failure(exchange: Exchange) -> TransportError:
    return FinalRefusal(exchange.error) if exchange.final else Refusal(exchange.error)
