"""The real network, as a transport.

Python's HTTP clients rewrite a request's path and query, or refuse some that the hosts send. That breaks signed URLs,
so we write a request's few lines ourselves, and leave the answer to `http.client`. Even httpcore refuses a query with
a byte outside ASCII, which vfox sends as it is, and waits without a limit for a SOCKS proxy to answer.
"""

import io
import os
import re
import socket
import time
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from http.client import HTTPException, HTTPResponse, IncompleteRead, RemoteDisconnected
from typing import Any, NamedTuple

from ...model import limits
from ...model.errors import os_cause
from ...model.text import json_string, to_bytes, to_text
from ..deadline import Deadline
from .compression import CUT_OFF, DECODERS, Decoder
from .connections import connect, find_proxy, is_forwarded, proxy_headers
from .http import HEADER_NAME, FinalRefusal, Headers, Refusal, Request, Response, is_header_value
from .urls import Url, split_url

_FAILURES = (HTTPException, OSError, ValueError)
# A read waits in steps this long, since Ctrl-C does not interrupt one on Windows.
_WAIT_SECONDS = 0.5


class _Route(NamedTuple):
    """The requests that can share a connection. A forked process must not use those of its parent."""

    process: int
    scheme: str
    host: str | None


class Network:
    """Sends each request once, through the proxy that `env` names, and streams the answer."""

    def __init__(self, env: Mapping[str, str]) -> None:
        self._env = env
        self._idle: dict[_Route, socket.socket] = {}

    def close(self) -> None:
        """Close the connections that were kept for further requests."""
        while self._idle:
            self._idle.popitem()[1].close()

    def __call__(self, request: Request) -> Response:
        deadline = Deadline(request.timeout)
        url = split_url(request.url)
        _check_sendable(url, request.headers)
        if request.delay:
            time.sleep(min(request.delay, deadline.remaining))

        headers = dict(request.headers)
        asks_for_gzip = request.method != "HEAD" and not headers.get("Accept-Encoding") and not headers.get("Range")
        if asks_for_gzip and not request.decompress:
            headers["Accept-Encoding"] = "gzip"
        route = _Route(os.getpid(), url.scheme, url.host)
        wait = Deadline(min(deadline.remaining, request.header_timeout or request.timeout))
        stream, answer = self._exchange(route, request.method, url, headers, wait)
        stream.deadline = deadline

        received = Headers((name, _header_text(value)) for name, value in answer.getheaders())
        coding = received.get("Content-Encoding", "")
        decoder = None
        if request.decompress:
            decoder = DECODERS.get(coding)
        elif asks_for_gzip and coding.lower() == "gzip" and answer.length != 0:
            decoder = DECODERS["gzip"]
        if decoder:
            received.pop("Content-Encoding")
            received.pop("Content-Length", None)
        length = "" if answer.chunked else received.get("Content-Length", "")
        body = _Body(answer, stream.connection, decoder, keep=partial(self._keep, route))
        return Response(answer.status, body, received, content_length=int(length) if length.isdecimal() else -1)

    def _exchange(
        self, route: _Route, method: str, url: Url, headers: Mapping[str, str], deadline: Deadline
    ) -> "tuple[_TimedStream, HTTPResponse]":
        """Send the request, and read the head of its answer."""
        proxy = find_proxy(self._env, url)
        connection = self._idle.pop(route, None)
        is_reused = connection is not None
        try:
            head = _request_head(method, url, headers, proxy)
            stream = _TimedStream(connection or connect(url, proxy, deadline), deadline)
        except _FAILURES as error:
            raise Refusal(_describe(error)) from None
        try:
            stream.connection.sendall(head)
            return stream, _read_head(stream, method)
        except _FAILURES as error:
            stream.connection.close()
            if is_reused and not stream.has_received and not isinstance(error, TimeoutError):
                # The server had closed the connection while it was idle.
                return self._exchange(route, method, url, headers, deadline)
            raise FinalRefusal(_describe(error)) from None

    def _keep(self, route: _Route, connection: socket.socket) -> None:
        if self._idle.setdefault(route, connection) is not connection:
            connection.close()


def _check_sendable(url: Url, headers: Mapping[str, str]) -> None:
    if url.scheme not in ("http", "https"):
        raise FinalRefusal(f'unsupported protocol scheme "{url.scheme}"')
    if not url.hostname:
        raise FinalRefusal("http: no Host in request URL")
    if re.search(r"[\x00-\x1f\x7f]", f"{url.host}{url.path}{url.query}"):
        raise FinalRefusal("net/url: invalid control character in URL")
    for name, value in headers.items():
        if not HEADER_NAME.fullmatch(name):
            raise FinalRefusal(f"net/http: invalid header field name {json_string(name)}")
        if not is_header_value(value):
            raise FinalRefusal(f'net/http: invalid header field value for "{name}"')


def _request_head(method: str, url: Url, headers: Mapping[str, str], proxy: Url | None) -> bytes:
    host = (url.host or "").removesuffix(":")
    if not host.isascii():
        host = host.encode("idna").decode()
    target = (url.path or "/") + url.query
    sent = {"Host": host, **headers}
    if proxy and is_forwarded(url, proxy):
        target = f"http://{host}{target}"
        sent |= proxy_headers(proxy)
    lines = [f"{method} {target} HTTP/1.1", *(f"{name}: {value.strip()}" for name, value in sent.items())]
    return to_bytes("\r\n".join(lines) + "\r\n\r\n")


class _TimedStream(io.RawIOBase):
    """Reads from a connection until a deadline. A socket's own timeout would start anew with each byte."""

    def __init__(self, connection: socket.socket, deadline: Deadline) -> None:
        self.connection = connection
        self.deadline = deadline
        self.has_received = False
        self.has_ended = False

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        while remaining := self.deadline.remaining:
            self.connection.settimeout(min(remaining, _WAIT_SECONDS))
            try:
                size = self.connection.recv_into(buffer, len(buffer))
            except TimeoutError:
                continue
            self.has_received = self.has_received or size > 0
            self.has_ended = size == 0
            return size
        raise TimeoutError

    def makefile(self, mode: str) -> io.BufferedReader:
        """All that `HTTPResponse` asks of a socket."""
        return io.BufferedReader(self)


def _read_head(stream: _TimedStream, method: str) -> HTTPResponse:
    answer: Any = HTTPResponse(stream, method=method)  # type: ignore[arg-type]
    answer.begin()
    # An interim answer, such as 103 Early Hints, comes before the real one. `begin` skips only 100 by itself.
    while 101 < answer.status < 200:
        answer.headers = None
        answer.begin()
    # `http.client` takes the end of the stream for the end of the head, and a bad length for none.
    if stream.has_ended:
        raise IncompleteRead(b"")
    lengths = ", ".join(dict.fromkeys(map(str.strip, answer.headers.get_all("Content-Length", ["0"]))))
    if not (answer.chunked or re.fullmatch("[0-9]{1,18}", lengths)):
        raise ValueError(f"bad Content-Length {json_string(lengths[:100])}")
    final: HTTPResponse = answer
    return final


def _header_text(value: str) -> str:
    """A header's value as `http.client` gives it, as text on one line."""
    return to_text(" ".join(line.strip(" \t\r") for line in value.split("\n")).encode("latin-1"))


class _Body(Iterator[bytes]):
    """An answer's body. Once it is closed, its connection is kept for the next request if nothing of it is left."""

    def __init__(
        self,
        answer: HTTPResponse,
        connection: socket.socket,
        decoder: Decoder | None,
        keep: Callable[[socket.socket], None],
    ) -> None:
        self._answer = answer
        self._connection: socket.socket | None = connection
        self._keep = keep
        self._is_read = answer.length == 0
        self._chunks = decoder(self._receive()) if decoder else self._receive()

    def __next__(self) -> bytes:
        return next(self._chunks)

    def _receive(self) -> Iterator[bytes]:
        try:
            while chunk := self._answer.read1(limits.MIB):
                yield chunk
        except _FAILURES as error:
            raise FinalRefusal(_describe(error)) from None
        if self._answer.length:
            raise FinalRefusal(CUT_OFF)
        self._is_read = True

    def close(self) -> None:
        connection, self._connection = self._connection, None
        if connection is None:
            return
        self._answer.close()
        if self._is_read and not self._answer.will_close:
            self._keep(connection)
        else:
            connection.close()


def _describe(error: Exception) -> str:
    """The cause, in Go's words where it has any."""
    if isinstance(error, TimeoutError):
        return "context deadline exceeded (the server took too long)"
    if isinstance(error, IncompleteRead):
        return CUT_OFF
    if isinstance(error, RemoteDisconnected):
        return "EOF: the server closed the connection without an answer"
    if isinstance(error, HTTPException):
        return f"malformed HTTP response {json_string(str(error)[:100].strip())}"
    return os_cause(error) if isinstance(error, OSError) else str(error)
