"""Open a connection to a server in time: directly, or through the proxy that the environment names."""

import os
import socket
import ssl
import sys
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache, partial
from ipaddress import ip_address, ip_network
from queue import Empty, SimpleQueue
from typing import Any

from .deadline import Deadline
from .http import FinalRefusal
from .urls import Url, split_url

# Go lets the proxy look names up with either scheme.
_SOCKS_SCHEMES = ("socks5", "socks5h")
_SOCKS_PORT = 1080
_NEVER_PROXIED = ("localhost", "127.0.0.0/8", "::1")


def find_proxy(env: Mapping[str, str], url: Url) -> Url | None:
    """The proxy for a URL, by `HTTP_PROXY`, `HTTPS_PROXY` and `NO_PROXY`."""

    def setting(name: str) -> str:
        return env.get(name.upper()) or env.get(name) or ""

    address = setting(f"{url.scheme}_proxy")
    if not address:
        return None
    if any(_covers(rule.strip(), url) for rule in [*_NEVER_PROXIED, *setting("no_proxy").lower().split(",")]):
        return None
    proxy = split_url(address if "://" in address else "http://" + address)
    if proxy.scheme not in ("http", "https", *_SOCKS_SCHEMES) or not (proxy.port or "0").isdecimal():
        raise FinalRefusal(f"{url.scheme.upper()}_PROXY is not the URL of an http, https or socks5 proxy")
    return proxy


def _covers(rule: str, url: Url) -> bool:
    """Whether an entry of NO_PROXY covers a URL, by Go's rules, which know address ranges and ports."""
    if rule == "*":
        return True
    with suppress(ValueError):
        return ip_address(url.hostname.strip("[]")) in ip_network(rule, strict=False)
    name, _, port = rule.partition(":")
    if not name or port not in ("", url.port):
        return False
    suffix = name.lstrip("*") if name.startswith((".", "*.")) else "." + name
    return url.hostname == name or url.hostname.endswith(suffix)


def is_forwarded(url: Url, proxy: Url) -> bool:
    """Whether the proxy reads the request itself, as opposed to passing bytes through a tunnel."""
    return url.scheme == "http" and proxy.scheme not in _SOCKS_SCHEMES


def proxy_headers(proxy: Url) -> dict[str, str]:
    """The headers that log in to an HTTP proxy."""
    return {"Proxy-Authorization": proxy.basic_auth} if proxy.user_info else {}


def connect(url: Url, proxy: Url | None, deadline: Deadline) -> socket.socket:
    """A socket that is ready for a request. A failure is an `OSError` or a `ValueError`."""
    seconds = max(deadline.remaining, 0.001)
    if proxy and not is_forwarded(url, proxy):
        return _within(deadline, partial(_open_tunnel, url, proxy, seconds))
    server = proxy or url
    if server.scheme == "http" and server.hostname == "127.0.0.1":
        # One step that can't hang is not worth a thread.
        return _open_directly(server, seconds)
    return _within(deadline, partial(_open_directly, server, seconds))


def _within(deadline: Deadline, open_socket: Callable[[], socket.socket]) -> socket.socket:
    """Wait for a thread, since a name look-up has no timeout, and that of a socket starts anew with each step."""
    outcomes: SimpleQueue[socket.socket | Exception] = SimpleQueue()

    def work() -> None:
        try:
            outcomes.put(open_socket())
        except Exception as error:
            outcomes.put(error)

    threading.Thread(target=work, daemon=True).start()
    try:
        outcome = outcomes.get(timeout=deadline.remaining)
    except Empty:
        raise TimeoutError from None
    if isinstance(outcome, Exception):
        raise outcome
    return outcome


def _address(url: Url) -> tuple[str, int]:
    port = int(url.port or _SOCKS_PORT)
    if port > 65535:
        raise ValueError(f"address {port}: invalid port")
    return url.hostname.strip("[]"), port


def _open_directly(server: Url, seconds: float) -> socket.socket:
    name, port = _address(server)
    connection = socket.create_connection((name, port), seconds)
    connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    if server.scheme == "https":
        return _tls_context().wrap_socket(connection, server_hostname=name.rstrip("."))
    return connection


def _open_tunnel(url: Url, proxy: Url, seconds: float) -> socket.socket:
    from urllib3.connection import HTTPSConnection, ProxyConfig
    from urllib3.contrib.socks import SOCKSConnection, SOCKSHTTPSConnection, SOCKSProxyManager
    from urllib3.exceptions import HTTPError

    options: dict[str, Any] = {"timeout": seconds}
    if url.scheme == "https":
        options["ssl_context"] = _tls_context()
    name, port = _address(url)
    tunnel: Any
    try:
        if proxy.scheme in _SOCKS_SCHEMES:
            user, password = proxy.login if proxy.user_info else (None, None)
            manager = SOCKSProxyManager(f"socks5h://{proxy.host}", user, password)  # type: ignore[arg-type]
            kind = SOCKSHTTPSConnection if url.scheme == "https" else SOCKSConnection
            tunnel = kind(manager.connection_pool_kw["_socks_options"], name, port, **options)
        else:
            tunnel = HTTPSConnection(
                *_address(proxy), proxy_config=ProxyConfig(_tls_context(), False, None, None), **options
            )
            tunnel.set_tunnel(name, port, proxy_headers(proxy), proxy.scheme)
        tunnel.connect()
    except HTTPError as error:
        raise OSError(f"proxyconnect: {error.__cause__ or error.__context__ or error}") from None
    connection: socket.socket = tunnel.sock
    return connection


def _tls_context() -> ssl.SSLContext:
    return _context_trusting(os.environ.get("SSL_CERT_FILE"), os.environ.get("SSL_CERT_DIR"))


@cache
def _context_trusting(*places: str | None) -> ssl.SSLContext:
    """One context for each set of certificates, which OpenSSL finds through the variables that gave `places`."""
    if sys.platform == "linux" and ssl.get_default_verify_paths().cafile:
        # truststore would trust the same file, but read it again for each connection.
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.load_default_certs()
        return context
    import truststore

    return truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
