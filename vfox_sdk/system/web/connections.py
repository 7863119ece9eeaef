"""Open a connection to a server in time: directly, or through the proxy that the environment names."""

import os
import socket
import ssl
import sys
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache, partial
from importlib import import_module
from ipaddress import ip_address, ip_network
from queue import Empty, SimpleQueue
from typing import cast

from ...model.text import to_text
from ..deadline import Deadline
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
    if proxy and proxy.scheme in _SOCKS_SCHEMES:
        return _within(deadline, partial(_open_through_socks, url, proxy, seconds))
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
    return _ready_for(server, socket.create_connection(_address(server), seconds))


def _ready_for(server: Url, connection: socket.socket) -> socket.socket:
    connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    if server.scheme == "https":
        return _tls_context().wrap_socket(connection, server_hostname=server.hostname.strip("[]."))
    return connection


def _open_through_socks(url: Url, proxy: Url, seconds: float) -> socket.socket:
    socks = import_module("socks")
    proxy_name, proxy_port = _address(proxy)
    user, password = map(to_text, proxy.login)
    try:
        connection = socks.create_connection(
            _address(url),
            seconds,
            proxy_type=socks.SOCKS5,
            proxy_addr=proxy_name,
            proxy_port=proxy_port,
            proxy_username=user,
            proxy_password=password,
        )
    except OSError as error:
        raise OSError(f"proxyconnect: {error}") from None
    return _ready_for(url, connection)


def _open_tunnel(url: Url, proxy: Url, seconds: float) -> socket.socket:
    """Ask an HTTP proxy to CONNECT. Unlike `http.client`, urllib3 can run TLS inside a proxy's own TLS."""
    from urllib3.connection import HTTPSConnection, ProxyConfig
    from urllib3.exceptions import HTTPError

    context = _tls_context()
    tunnel = HTTPSConnection(
        *_address(proxy), timeout=seconds, ssl_context=context, proxy_config=ProxyConfig(context, False, None, None)
    )
    tunnel.set_tunnel(*_address(url), proxy_headers(proxy), proxy.scheme)
    try:
        tunnel.connect()
    except HTTPError as error:
        raise OSError(f"proxyconnect: {error.__cause__ or error}") from None
    return cast(socket.socket, tunnel.sock)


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
