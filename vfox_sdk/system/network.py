"""The real network, as a transport."""

import re
import ssl
import threading
from collections.abc import Iterator, Mapping
from concurrent.futures import Future
from contextlib import suppress
from http.client import HTTPException
from ipaddress import ip_address, ip_network

import truststore
import urllib3

from ..model.errors import TransportError, os_cause
from ..model.text import json_string, to_bytes, to_text
from .deadline import Deadline
from .http import HEADER_NAME, Request, Response, canonical_headers
from .urls import Url, parse_url

_FAILURES = (urllib3.exceptions.HTTPError, HTTPException, OSError, ValueError)
_CHUNK_SIZE = 1 << 20
_TIMED_OUT = "context deadline exceeded (the server took too long)"


class Network:
    """Sends each request once, through the proxy that `env` names, and streams the answer."""

    def __init__(self, env: Mapping[str, str]) -> None:
        self._env = env
        self._managers: dict[tuple[str, bool], urllib3.PoolManager] = {}

    def close(self) -> None:
        for manager in self._managers.values():
            manager.clear()

    def __call__(self, request: Request) -> Response:
        url, deadline = parse_url(request.url), Deadline(request.timeout)
        _check_sendable(url, request.headers)
        unzip = request.method != "HEAD" and not {"Accept-Encoding", "Range"} & request.headers.keys()
        headers = {"User-Agent": urllib3.util.SKIP_HEADER, "Accept-Encoding": urllib3.util.SKIP_HEADER}
        headers |= {"Accept-Encoding": "gzip"} if unzip else {}
        headers |= {name: to_bytes(value.strip()).decode("latin-1") for name, value in request.headers.items()}
        headers.pop("Host", None)

        # A socket's timeout starts anew with each byte, and name look-ups have none: wait for a thread instead.
        pending: Future[urllib3.BaseHTTPResponse] = Future()

        def send() -> None:
            try:
                pending.set_result(self._send(request, url, headers))
            except Exception as error:
                pending.set_exception(error)

        threading.Thread(target=send, daemon=True).start()
        try:
            raw = pending.result(deadline.remaining)
        except _FAILURES as error:
            raise TransportError(_describe(error)) from None

        received = canonical_headers((name, to_text(value.encode("latin-1"))) for name, value in raw.headers.items())
        received.pop("Transfer-Encoding", None)
        unzip = unzip and received.get("Content-Encoding", "").lower() == "gzip"
        if unzip:
            received.pop("Content-Encoding")
            received.pop("Content-Length", None)
        length = received.get("Content-Length", "")
        body = _stream(raw, unzip, deadline)
        return Response(raw.status, body, received, content_length=int(length) if length.isdecimal() else -1)

    def _send(self, request: Request, url: Url, headers: dict[str, str]) -> urllib3.BaseHTTPResponse:
        origin, target = f"{url.scheme}://{url.host}", (url.path or "/") + url.query
        proxy = self._proxy_for(url)
        # Ask the pool and not its manager, which would rewrite `..` and `//` in the path.
        pool = self._manager(proxy, url.scheme == "https").connection_from_url(origin)
        return pool.urlopen(
            request.method,
            origin + target if proxy and url.scheme == "http" else target,
            headers=headers,
            retries=False,
            redirect=False,
            assert_same_host=False,
            timeout=max(request.timeout, 0.001),
            preload_content=False,
            decode_content=False,
        )

    def _manager(self, proxy: str, secure: bool) -> urllib3.PoolManager:
        if (proxy, secure) not in self._managers:
            context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT) if secure else None
            if proxy:
                address = parse_url(proxy if "://" in proxy else "http://" + proxy)
                login = urllib3.make_headers(proxy_basic_auth=address.credentials) if address.user_info else None
                manager: urllib3.PoolManager = urllib3.ProxyManager(
                    f"{address.scheme}://{address.host}", proxy_headers=login, ssl_context=context
                )
            else:
                manager = urllib3.PoolManager(ssl_context=context)
            self._managers[proxy, secure] = manager
        return self._managers[proxy, secure]

    def _setting(self, name: str) -> str:
        return self._env.get(name.upper()) or self._env.get(name) or ""

    def _proxy_for(self, url: Url) -> str:
        exempt = ["localhost", "127.0.0.0/8", "::1", *self._setting("no_proxy").lower().split(",")]
        return "" if any(_covers(rule.strip(), url) for rule in exempt) else self._setting(f"{url.scheme}_proxy")


def _covers(rule: str, url: Url) -> bool:
    """Whether an entry of NO_PROXY covers a URL, by Go's rules, which know address ranges and ports."""
    with suppress(ValueError):
        return ip_address(url.hostname.strip("[]")) in ip_network(rule, strict=False)
    name, _, port = rule.partition(":")
    own_port = (url.host or "")[len(url.hostname) + 1 :] or ("443" if url.scheme == "https" else "80")
    suffix = name.lstrip("*") if name.startswith((".", "*.")) else "." + name
    return rule == "*" or (
        bool(name) and port in ("", own_port) and (url.hostname == name or url.hostname.endswith(suffix))
    )


def _check_sendable(url: Url, headers: Mapping[str, str]) -> None:
    if url.scheme not in ("http", "https"):
        raise TransportError(f'unsupported protocol scheme "{url.scheme}"')
    if not url.hostname:
        raise TransportError("http: no Host in request URL")
    for name, value in headers.items():
        if not HEADER_NAME.fullmatch(name):
            raise TransportError(f"net/http: invalid header field name {json_string(name)}")
        if re.search(r"[\x00-\x08\x0a-\x1f\x7f]", value):
            raise TransportError(f'net/http: invalid header field value for "{name}"')


def _stream(raw: urllib3.BaseHTTPResponse, unzip: bool, deadline: Deadline) -> Iterator[bytes]:
    def interrupt() -> None:
        with suppress(OSError, RuntimeError, ValueError):
            raw.shutdown()

    timer = threading.Timer(deadline.remaining, interrupt)
    timer.daemon = True
    timer.start()
    try:
        while deadline.remaining and (chunk := raw.read1(_CHUNK_SIZE, decode_content=unzip)):
            yield chunk
        if not deadline.remaining:
            raise TimeoutError
        if raw.length_remaining:
            raise EOFError
    except (*_FAILURES, EOFError) as error:
        raise TransportError(_describe(error) if deadline.remaining else _TIMED_OUT) from None
    finally:
        timer.cancel()
        raw.close()


def _describe(error: BaseException) -> str:
    """The innermost cause, in Go's words where it has any."""
    while cause := error.__cause__ or next((arg for arg in error.args if isinstance(arg, BaseException)), None):
        error = cause
    if isinstance(error, TimeoutError):
        return _TIMED_OUT
    if isinstance(error, EOFError) or "IncompleteRead" in repr(error):
        return "unexpected EOF: the body was cut off"
    return os_cause(error) if isinstance(error, OSError) else str(error)
