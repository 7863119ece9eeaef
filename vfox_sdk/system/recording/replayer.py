"""The transport that answers from a recording."""

from collections import Counter
from collections.abc import Iterator
from copy import copy
from pathlib import Path

from ...model.errors import TransportError
from ..http import FinalRefusal, Headers, Refusal, Request, Response
from ..standins import unmatched
from .catalog import Catalog, Key, Traits, key_of
from .echoes import restore_echoes
from .storage import Exchange, Storage


class Replayer:
    """Gives the recorded answers to each request in turn, and the last one from then on."""

    is_repeatable = True

    def __init__(self, path: Path) -> None:
        self._storage = Storage(path)
        exchanges = self._storage.read()
        for exchange in exchanges:
            if exchange.body_file:
                self._storage.check_side_file(exchange.body_file)
        self._catalog = Catalog(exchanges)
        self._times_asked: Counter[tuple[Key, Traits | None]] = Counter()

    def from_the_start(self) -> "Replayer":
        """A replay of the same recording, of which nothing was asked yet."""
        fresh = copy(self)
        fresh._times_asked = Counter()
        return fresh

    def __call__(self, request: Request) -> Response:
        match = self._catalog.find(request)
        if match is None:
            raise unmatched(
                f"the recording {self._storage.path} has no answer to",
                key_of(request.method, request.url).without_credentials,
                (key.without_credentials for key in self._catalog.variants),
            )
        turn = self._times_asked[match.key, match.variant]
        self._times_asked[match.key, match.variant] += 1
        exchange = match.answers[min(turn, len(match.answers) - 1)]
        if not exchange.status:
            raise _failure(exchange)
        headers = [(name, restore_echoes(value, request)) for name, value in Headers(exchange.headers).lines()]
        return Response(exchange.status, self._body(exchange, request), headers, content_length=exchange.content_length)

    def _body(self, exchange: Exchange, request: Request) -> Iterator[bytes]:
        if exchange.body_file:
            yield from self._storage.side_file_chunks(exchange.body_file)
        yield restore_echoes("".join(exchange.body), request).encode(errors="replace")
        if exchange.error:
            raise _failure(exchange)


def _failure(exchange: Exchange) -> TransportError:
    return FinalRefusal(exchange.error) if exchange.final else Refusal(exchange.error)
