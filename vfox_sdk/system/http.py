"""The HTTP seam: a transport is a function from one request to its response, and follows no redirect."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import lru_cache

from attrs import Factory, field, frozen

from ..model import limits
from ..model.errors import InputError, LimitError, TransportError
from ..model.secrets import redact, redact_headers
from ..model.text import to_bytes

HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)


@lru_cache(maxsize=512)
def _canonical_name(name: str) -> str:
    return "-".join(word.capitalize() for word in name.split("-")) if HEADER_NAME.fullmatch(name) else name


def canonical_headers(headers: Mapping[str, str] | Iterable[tuple[str, str]]) -> dict[str, str]:
    """Name headers as Go does, and keep the first value of each."""
    canonical: dict[str, str] = {}
    for name, value in headers.items() if isinstance(headers, Mapping) else headers:
        canonical.setdefault(_canonical_name(name), str(value))
    return canonical


def _as_body(body: str | bytes | Iterator[bytes]) -> bytes | Iterator[bytes]:
    if not isinstance(body, str | bytes | Iterator):
        raise InputError(f"a response body is text, bytes or an iterator of bytes, not {type(body).__name__}")
    return to_bytes(body) if isinstance(body, str) else body


@frozen
class Request:
    method: str
    url: str = field(repr=lambda url: repr(redact(url)))
    headers: Mapping[str, str] = field(factory=dict, hash=False, repr=lambda headers: repr(redact_headers(headers)))
    # Seconds that the whole exchange may take.
    timeout: float = field(default=30.0, eq=False, repr=False, kw_only=True)
    # Whether the body is bound for a file, and so may be of any size.
    download: bool = field(default=False, eq=False, repr=False, kw_only=True)


@frozen
class Response:
    """An answer. The body is text, bytes, or an iterator of bytes that can be read once."""

    status_code: int = 200
    body: bytes | Iterator[bytes] = field(default=b"", converter=_as_body, repr=False)
    headers: dict[str, str] = field(
        factory=dict, converter=canonical_headers, hash=False, repr=lambda headers: repr(redact_headers(headers))
    )
    content_length: int = field(
        default=Factory(lambda self: len(self.body) if isinstance(self.body, bytes) else -1, takes_self=True),
        kw_only=True,
    )

    def chunks(self, limit: int = limits.DOWNLOAD_SIZE) -> Iterator[bytes]:
        size = 0
        try:
            for chunk in [self.body] if isinstance(self.body, bytes) else self.body:
                size += len(chunk)
                if size > limit:
                    raise LimitError(f"the response body is larger than the limit of {limits.in_mib(limit)}")
                yield chunk
        finally:
            self.close()

    def read(self) -> bytes:
        return b"".join(self.chunks(limits.BODY_SIZE))

    def close(self) -> None:
        if close := getattr(self.body, "close", None):
            close()


Transport = Callable[[Request], Response]


def from_the_start(transport: Transport) -> Transport:
    """The transport for one test file, mutant or call, whose answers must not depend on what ran before it.

    A replay or a recorder gives a fresh view of itself, in which each request gets its first answer again. Any other
    transport is returned as it is.
    """
    restart: Callable[[], Transport] | None = getattr(transport, "from_the_start", None)
    return restart() if restart else transport


class Refusal(TransportError):
    """A failure whose cause reaches Lua exactly as vfox words it, while the message stays redacted."""

    def __init__(self, cause: str) -> None:
        super().__init__(cause)
        self.cause = cause


def cause_of(error: TransportError) -> str:
    return error.cause if isinstance(error, Refusal) else str(error)


def file_chunks(path: str | os.PathLike[str]) -> Iterator[bytes]:
    with open(path, "rb") as file:
        while chunk := file.read(limits.MIB):
            yield chunk


def offline(request: Request) -> Response:
    """The transport that refuses every request."""
    raise Refusal(f"HTTP is disabled offline: {request.method} {request.url}")
