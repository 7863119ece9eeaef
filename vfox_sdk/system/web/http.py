"""The HTTP seam: a transport is a function from one request to its response, and follows no redirect."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import lru_cache
from typing import TYPE_CHECKING

from attrs import Factory, field, frozen

from ...model import limits
from ...model.errors import InputError, LimitError, TransportError
from ...model.secrets import Secrets, redact_headers
from ...model.text import to_bytes

if TYPE_CHECKING:
    from ..origins import Origin

HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)

# A header that is repeated has a list of values, or several pairs.
HeaderInput = Mapping[str, str | list[str]] | Iterable[tuple[str, str]]


@lru_cache(maxsize=512)
def _canonical_name(name: str) -> str:
    return "-".join(word.capitalize() for word in name.split("-")) if HEADER_NAME.fullmatch(name) else name


def is_header_value(value: str) -> bool:
    """Whether text can be sent in a header: of the control characters, only a tab can."""
    return re.search(r"[\x00-\x08\x0a-\x1f\x7f]", value) is None


class Headers(dict[str, str]):
    """The first value of each header, under the name that Go gives it. `repeated` has every value of the repeated."""

    def __init__(self, given: HeaderInput = ()) -> None:
        super().__init__()
        self.repeated: dict[str, list[str]] = {}
        if isinstance(given, Headers):
            self.update(given)
            self.repeated = {name: list(values) for name, values in given.repeated.items() if name in given}
            return
        for name, values in given.items() if isinstance(given, Mapping) else given:
            for value in values if isinstance(values, list | tuple) else [values]:
                self._add(_canonical_name(name), str(value))

    def _add(self, name: str, value: str) -> None:
        if name in self:
            self.repeated.setdefault(name, [self[name]]).append(value)
        else:
            self[name] = value

    def lines(self) -> list[tuple[str, str]]:
        """Each name with each of its values."""
        return [(name, value) for name, first in self.items() for value in self.repeated.get(name, [first])]


def canonical_headers(headers: HeaderInput) -> dict[str, str]:
    """Name headers as Go does, and keep the first value of each."""
    return dict(Headers(headers))


def _as_body(body: str | bytes | Iterator[bytes]) -> bytes | Iterator[bytes]:
    if not isinstance(body, str | bytes | Iterator):
        raise InputError(f"a response body is text, bytes or an iterator of bytes, not {type(body).__name__}")
    return to_bytes(body) if isinstance(body, str) else body


@frozen(repr=False)
class Request:
    """What a plugin or its host asks of a transport."""

    method: str
    url: str
    headers: Mapping[str, str] = field(factory=dict, hash=False)
    # Seconds that the whole exchange may take.
    timeout: float = field(default=30.0, eq=False, kw_only=True)
    # Seconds until the answer's headers must have come, if that is sooner.
    header_timeout: float | None = field(default=None, eq=False, kw_only=True)
    # Seconds to wait before a retry is sent. Only the real network waits.
    delay: float = field(default=0.0, eq=False, kw_only=True)
    # Whether every known compression is undone. If not, gzip is asked for and undone unless the headers say otherwise.
    decompress: bool = field(default=False, eq=False, kw_only=True)
    # The variables that the plugin has read, some of which may be credentials that it sends.
    variables: Mapping[str, str] = field(factory=dict, eq=False, kw_only=True)
    # Whether the body is bound for a file, and so may be of any size.
    download: bool = field(default=False, eq=False, kw_only=True)
    # Set if an env hook asks, since the answer is then secret.
    origin: "Origin | None" = field(default=None, eq=False, kw_only=True)

    def __repr__(self) -> str:
        secrets = learn_credentials(Secrets(), self)
        headers = {name: secrets.mask(value) for name, value in redact_headers(self.headers).items()}
        url = secrets.redact(self.url)
        if self.origin:
            url, headers = self.origin.hide(url), {name: self.origin.hide(value) for name, value in headers.items()}
        return f"Request(method={self.method!r}, url={url!r}, headers={headers!r})"


def learn_credentials(secrets: Secrets, request: Request) -> Secrets:
    """Add the credentials that a request shows to `secrets`, and give those."""
    secrets.learn_variables(request.variables)
    secrets.learn_named(request.headers)
    secrets.learn_url(request.url)
    secrets.learn_sent(request.url)
    return secrets


@frozen
class Response:
    """An answer. The body is text, bytes, or an iterator of bytes that can be read once.

    Give a repeated header a list of values: vfox shows a plugin the first, and mise the last.
    """

    status_code: int = 200
    body: bytes | Iterator[bytes] = field(default=b"", converter=_as_body, repr=False)
    headers: Headers = field(
        factory=Headers, converter=Headers, hash=False, repr=lambda headers: repr(redact_headers(headers))
    )
    content_length: int = field(
        default=Factory(lambda self: len(self.body) if isinstance(self.body, bytes) else -1, takes_self=True),
        kw_only=True,
    )

    def chunks(self, limit: int = limits.DOWNLOAD_SIZE) -> Iterator[bytes]:
        """The body in pieces. More than `limit` bytes are a `LimitError`."""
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
        """The whole body."""
        return b"".join(self.chunks(limits.BODY_SIZE))

    def close(self) -> None:
        """Give up what is left of the body."""
        if close := getattr(self.body, "close", None):
            close()


Transport = Callable[[Request], Response]


def checked_response(answer: object) -> Response:
    """What a user's transport returned, which must be a response."""
    if not isinstance(answer, Response):
        raise InputError(f"the HTTP handler must return a Response, not {type(answer).__name__}")
    return answer


class Refusal(TransportError):
    """A failure whose cause reaches Lua exactly as its host words it, while the message stays redacted."""

    def __init__(self, cause: str) -> None:
        super().__init__(cause)
        self.cause = cause


class FinalRefusal(Refusal):
    """A failure that no host tries again: the request can't be sent at all, or the server has already got it."""


def cause_of(error: TransportError) -> str:
    """Why a request failed, unmasked, as Lua is to see it."""
    return error.cause if isinstance(error, Refusal) else str(error)


def file_chunks(path: str | os.PathLike[str]) -> Iterator[bytes]:
    """A file's content, as a body that is read on demand."""
    with open(path, "rb") as file:
        while chunk := file.read(limits.MIB):
            yield chunk


def offline(request: Request) -> Response:
    """The transport that refuses every request."""
    raise FinalRefusal(f"HTTP is disabled offline: {request.method} {request.url}")
