"""Connections that are kept, encrypted or proxied. Every server and proxy here is on the loopback interface."""

import select
import socket
import socketserver
import ssl
import subprocess
import sys
import threading
from contextlib import closing, contextmanager

import pytest
from support import Server, needs

from vfox_sdk import Request, TransportError
from vfox_sdk.system.web.network import Network


def get(url, env=None):
    with closing(Network(env or {})) as network:
        return network(Request("GET", url)).read()


def test_a_connection_is_used_again_until_the_server_closes_it(server):
    def answer(handler):
        handler.close_connection = len(server.seen) == 2
        handler.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: 5\r\n\r\n%05d" % handler.client_address[1])

    server.routes["/"] = answer
    with closing(Network({})) as network:
        first, second, third = (network(Request("GET", server.url)).read() for _ in range(3))
    assert second == first
    assert third != first


@pytest.mark.parametrize(
    ("rest", "cause"),
    [
        (b"", "unexpected EOF"),
        (b"Content-Ty", "unexpected EOF"),
        (b"Content-Length: 0\r\n", "unexpected EOF"),
        (b"Content-Length: abc\r\n\r\nhi", 'bad Content-Length "abc"'),
        (b"Content-Length: -1\r\n\r\nhi", 'bad Content-Length "-1"'),
        (b"Content-Length: 1\r\nContent-Length: 2\r\n\r\nhi", 'bad Content-Length "1, 2"'),
        pytest.param(b"Content-Length: " + b"9" * 5000 + b"\r\n\r\nhi", "bad Content-Length", id="huge"),
    ],
)
def test_a_broken_head_is_no_answer(server, rest, cause):
    server.routes["/"] = lambda handler: handler.wfile.write(b"HTTP/1.1 200 OK\r\n" + rest)
    with pytest.raises(TransportError, match=cause):
        get(server.url)


def test_a_head_may_fold_a_line_and_repeat_its_length(server):
    answer = b"HTTP/1.1 200 OK\r\nX: a \r\n\tb\r\nContent-Length: 2\r\nContent-Length: 2\r\n\r\nhi"
    server.routes["/"] = lambda handler: handler.wfile.write(answer)
    with closing(Network({})) as network:
        response = network(Request("GET", server.url))
        assert response.headers["X"] == "a b"
        assert response.read() == b"hi"


@pytest.fixture(scope="module")
def tls(tmp_path_factory):
    """A certificate for a.test and localhost, and a server's context that has it."""
    folder = tmp_path_factory.mktemp("tls")
    request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -keyout key -out cert"
    names = ["-subj", "/CN=a.test", "-addext", "subjectAltName=DNS:a.test,DNS:localhost"]
    subprocess.run([*request.split(), *names], cwd=folder, check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(folder / "cert", folder / "key")
    return folder / "cert", context


@pytest.fixture
def secure_server(tls, monkeypatch):
    certificate, context = tls

    class SecureServer(Server):
        def get_request(self):
            connection, address = super().get_request()
            return context.wrap_socket(connection, server_side=True), address

    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    running = SecureServer()
    running.routes["/"] = "secure"
    yield running
    running.stop()


def greet_as_socks(client):
    client.recv(client.recv(2)[1])
    client.sendall(b"\5\2")
    user = client.recv(client.recv(2)[1])
    password = client.recv(client.recv(1)[0])
    client.sendall(b"\1\0")
    name = client.recv(client.recv(5)[4])
    client.recv(2)
    client.sendall(b"\5\0\0\1" + bytes(6))
    return b"%b:%b@%b" % (user, password, name)


def greet_as_http(client):
    with client.makefile("rb", buffering=0) as lines:
        head = b"".join(iter(lines.readline, b"\r\n"))
    client.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
    return head


@contextmanager
def tunnel_to(server, greet, context=None):
    """A proxy that leads to `server`, whatever it is asked for. Gives its port, and what its clients said."""
    greetings = []

    class Handler(socketserver.BaseRequestHandler):
        def handle(self):
            client = context.wrap_socket(self.request, server_side=True) if context else self.request
            greetings.append(greet(client))
            with client, socket.create_connection(server.server_address) as upstream:
                other_end = {client: upstream, upstream: client}
                while data := (ready := select.select(list(other_end), [], [])[0][0]).recv(65536):
                    other_end[ready].sendall(data)

    with socketserver.TCPServer(("127.0.0.1", 0), Handler) as proxy:
        threading.Thread(target=proxy.handle_request, daemon=True).start()
        yield proxy.server_address[1], greetings


def test_a_socks_proxy_gets_the_login_and_looks_the_name_up(server):
    server.routes["/"] = "through socks"
    with tunnel_to(server, greet_as_socks) as (port, greetings):
        assert get("http://a.test/", {"HTTP_PROXY": f"socks5://me:p%40ss@127.0.0.1:{port}"}) == b"through socks"
    assert greetings == [b"me:p@ss@a.test"]


def test_a_proxy_that_cannot_be_used_is_a_failed_request():
    closed = Server()
    closed.stop()
    with pytest.raises(TransportError, match="proxyconnect"):
        get("http://a.test/", {"HTTP_PROXY": closed.url.replace("http", "socks5")})
    with pytest.raises(TransportError, match="HTTP_PROXY is not the URL of an http, https or socks5 proxy"):
        get("http://a.test/", {"HTTP_PROXY": closed.url.replace("http", "ftp")})


@needs("openssl")
@pytest.mark.skipif(sys.platform != "linux", reason="only Linux takes the trusted certificates from SSL_CERT_FILE")
class TestTls:
    def test_the_certificate_must_be_for_the_host(self, secure_server):
        assert get(f"https://localhost:{secure_server.server_port}/") == b"secure"
        with pytest.raises(TransportError, match="certificate"):
            get(f"https://127.0.0.1:{secure_server.server_port}/")

    def test_the_certificate_must_be_trusted(self, secure_server, monkeypatch):
        monkeypatch.delenv("SSL_CERT_FILE")
        with pytest.raises(TransportError, match="certificate"):
            get(f"https://localhost:{secure_server.server_port}/")

    @pytest.mark.parametrize("scheme", ["http", "https", "socks5"])
    def test_through_a_proxy(self, secure_server, tls, scheme):
        greet = greet_as_socks if scheme == "socks5" else greet_as_http
        with tunnel_to(secure_server, greet, tls[1] if scheme == "https" else None) as (port, greetings):
            assert get("https://a.test/", {"HTTPS_PROXY": f"{scheme}://me:pw@localhost:{port}"}) == b"secure"
        assert b"a.test" in greetings[0]
        assert b"me:pw" in greetings[0] or b"Basic bWU6cHc=" in greetings[0]
        assert "Proxy-Authorization" not in secure_server.seen[0][2]
