import gzip
import time

import pytest
from support import Server, cli, write_tree

from vfox_sdk import CommandStub, DeadlineError, LimitError, Response, Router, UnmatchedError, load_plugin
from vfox_sdk.model import limits
from vfox_sdk.system.web.http import offline


@pytest.fixture
def get(lua):
    def ask(url, show="r.body", headers="{}", function="get", **options):
        code = f'local r, e = require("http").{function}({{ url = "{url}", headers = {headers} }}) return r and {show} or e'
        return lua(code, **{"http": None, **options})

    return ask


def raw(*pieces, pause=0.0):
    def answer(handler):
        for piece in pieces:
            handler.wfile.write(piece)
            time.sleep(pause)

    return answer


def test_the_request_goes_out_as_written(server, get):
    server.routes["//a/../b%2B"] = (201, "é", {"x-two-words": "v"})
    show = 'r.status_code .. r.body .. r.content_length .. r.headers["X-Two-Words"]'
    assert get(server.url + "//a/../b%2B?q=1#f", show, '{ ["x-key"] = "k" }') == "201é2v"
    _, path, headers = server.seen[0]
    assert path == "//a/../b%2B?q=1"
    assert headers == {
        "Host": server.url[7:],
        "Accept-Encoding": "gzip",
        "User-Agent": "vfox/1.1.0 vfox-probe/1.2.3",
        "X-Key": "k",
    }
    assert get(server.url + "//a/../b%2B", "r.content_length .. tostring(r.body)", function="head") == "2nil"


def test_a_query_is_not_encoded_again(server, get):
    target = "/file?list=a|b&path=a%2fb&odd=%zz&name=é&brackets=[1]{2}^"
    get(server.url + target)
    assert server.seen[0][1].encode("latin-1").decode() == target


# What Go 1.26's `URL.Parse` gives.
@pytest.mark.parametrize(
    ("location", "path"),
    [
        ("c", "/a//b/c"),
        ("../c", "/a//c"),
        ("c//d/./e/..", "/a//b/c//d/"),
        ("/..//c", "/c"),
        ("///c", "///c"),
        ("?", "/a//b/start?"),
        ("c d?e|f", "/a//b/c%20d?e|f"),
        ("//a.test/x/../y", "/y"),
        ("https://a.test/x/.././/y", "//y"),
    ],
)
def test_a_redirect_is_resolved_as_go_does(get, location, path):
    http = Router().get("*", Response(302, "", {"Location": location}), lambda request: Response(200, request.url))
    assert get("https://a.test/a//b/start?q", http=http) == "https://a.test" + path


def test_an_interim_answer_is_not_the_final_one(server, get):
    hints = b"HTTP/1.1 103 Early Hints\r\nLink: </a.css>\r\n\r\n"
    server.routes["/"] = raw(hints, hints, b"HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nhi")
    assert get(server.url, "r.status_code .. r.body .. tostring(r.headers.Link)") == "200hinil"


@pytest.mark.parametrize("missing", [1, 8, 20])
def test_a_gzip_body_that_is_cut_off_is_a_failure(server, get, missing):
    server.routes["/"] = (200, gzip.compress(bytes(range(256)))[:-missing], {"Content-Encoding": "gzip"})
    assert "unexpected EOF" in get(server.url)


def test_a_gzip_body_may_have_several_members(server, get):
    server.routes["/"] = (200, gzip.compress(b"one") + gzip.compress(b"two"), {"Content-Encoding": "gzip"})
    assert get(server.url) == "onetwo"


def test_a_download_waits_longer_for_its_body_than_for_its_headers(server, lua, tmp_path, monkeypatch):
    monkeypatch.setattr("vfox_sdk.hosts.vfox.http_client._REQUEST_SECONDS", 1.0)
    server.routes |= {"/silent": raw(b"", pause=10), "/slow": raw(b"HTTP/1.0 200 OK\r\n\r\n", b"x", pause=0.6)}
    download = f'return require("http").download_file({{ url = "{server.url}%s" }}, [[{tmp_path / "file"}]])'
    assert "the server took too long" in lua(download % "/silent", http=None)
    assert lua(download % "/slow", http=None) is None


def test_gzip_is_undone_unless_the_plugin_asked_for_it(server, get):
    packed = gzip.compress(b"plain" * 100_000)
    server.routes["/"] = (200, packed, {"Content-Encoding": "gzip"})
    show = '#r.body .. " " .. r.content_length .. " " .. tostring(r.headers["Content-Encoding"])'
    assert get(server.url, show) == "500000 -1 nil"
    assert get(server.url, show, '{ ["accept-encoding"] = "gzip" }') == f"{len(packed)} {len(packed)} gzip"


def test_a_repeated_header_keeps_its_first_value_and_chunks_have_no_length(server, get):
    server.routes["/"] = raw(
        b"HTTP/1.1 200 OK\r\nA: 1\r\nA: 2\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nhi\r\n0\r\n\r\n"
    )
    assert get(server.url, "r.headers.A .. r.body .. r.content_length") == "1hi-1"


def test_credentials_follow_a_redirect_only_within_the_domain(server, get):
    elsewhere = server.url.replace("127.0.0.1", "localhost")
    server.routes |= {"/1": (302, "", {"Location": "/2"}), "/2": (307, "", {"Location": elsewhere + "/3"}), "/3": "end"}
    assert get(server.url + "/1", headers='{ Authorization = "a", Cookie = "c" }') == "end"
    assert [(seen.get("Authorization"), seen.get("Cookie")) for _, _, seen in server.seen] == [
        ("a", "c"),
        ("a", "c"),
        (None, None),
    ]


def test_a_redirect_to_nonsense_is_a_failed_request(get):
    assert "failed to parse Location" in get(
        "http://a.test/", http=Router({"*": Response(302, "", {"Location": "//[[]@"})})
    )


def test_a_login_in_the_url_becomes_basic_auth(server, get):
    get(server.url.replace("//", "//me:p%40ss@"))
    assert server.seen[0][2]["Authorization"] == "Basic bWU6cEBzcw=="


@pytest.mark.parametrize(
    ("no_proxy", "is_proxied"),
    [
        ("", True),
        ("127.0.0.0/8,.other.test,xa.test,a.test:81", True),
        ("a.test", False),
        ("*", False),
        (" .test:80", False),
    ],
)
def test_proxies(server, get, monkeypatch, no_proxy, is_proxied):
    import socket

    # The made-up name leads to our own server, so nothing leaves this machine either way.
    resolve = socket.getaddrinfo
    monkeypatch.setattr(socket, "getaddrinfo", lambda _, __, *more: resolve("127.0.0.1", server.server_port, *more))
    server.routes |= {"http://a.test/x": "proxied", "/x": "direct"}
    env = {"http_proxy": server.url.replace("http://", "me:pw@"), "NO_PROXY": no_proxy}
    assert get("http://a.test/x", env=env) == ("proxied" if is_proxied else "direct")
    assert ("Proxy-Authorization" in server.seen[0][2]) == is_proxied
    assert get(server.url + "/x", env=env) == "direct"


def test_failures_are_returned(server, get):
    server.routes["/cut"] = (200, "half", {"Content-Length": "100"})
    server.routes["/junk"] = raw(b"no HTTP\r\n\r\n")
    closed = Server()
    closed.stop()
    assert get(closed.url).startswith(f'Get "{closed.url}": ')
    assert "refused" in get(closed.url)
    assert "unexpected EOF" in get(server.url + "/cut")
    assert get(server.url + "/junk").startswith("Get ")
    assert get(server.url.replace("http", "https")).startswith('Get "https')
    assert 'unsupported protocol scheme "ftp"' in get("ftp://127.0.0.1/")
    assert "no Host" in get("http:///x")
    assert "invalid header field value" in get(server.url, headers='{ A = "1\\r\\nB: 2" }')
    assert "invalid header field name" in get(server.url, headers='{ ["A B"] = 1 }')
    for url, words in {
        "http://a b/": "in host name",
        "http://a:x/": "invalid port",
        "http://a/%zz": "escape",
        "1:2/": "colon",
    }.items():
        assert words in get(url, http=offline)


@pytest.mark.parametrize(
    "answer",
    [
        raw(b"HTTP/1.0 200 OK\r\n\r\n", *[b"x"] * 500, pause=0.02),
        raw(b"HTTP/1.0 200 OK\r\nA: ", *[b"x"] * 500, pause=0.02),
        raw(b"HTTP/1.0 200 OK\r\n\r\n", pause=10),
        raw(b"", pause=10),
    ],
    ids=["slow body", "slow headers", "stalled body", "silent"],
)
def test_the_deadline_stops_a_slow_server(server, get, answer):
    server.routes["/"] = answer
    with pytest.raises(DeadlineError):
        get(server.url, timeout=0.3)


def test_the_body_limit_counts_after_gzip(server, get, monkeypatch):
    monkeypatch.setattr(limits, "BODY_SIZE", limits.MIB)
    server.routes["/"] = (200, gzip.compress(bytes(3 * limits.MIB)), {"Content-Encoding": "gzip"})
    with pytest.raises(LimitError, match="response body"):
        get(server.url)


def test_a_download_appears_whole_or_not_at_all(server, lua, tmp_path):
    folder = write_tree(tmp_path / "out", {"file": "old"})
    server.routes |= {"/cut": (200, "half", {"Content-Length": "100"}), "/whole": bytes(range(256)) * 20_000}

    def download(path):
        return lua(
            f'return require("http").download_file({{ url = "{server.url}{path}" }}, [[{folder / "file"}]])', http=None
        )

    assert "unexpected EOF" in download("/cut")
    assert [file.read_text() for file in folder.iterdir()] == ["old"]
    assert download("/whole") is None
    assert (folder / "file").read_bytes() == server.routes["/whole"]


def test_a_refused_connection_on_the_command_line(make_plugin):
    closed = Server()
    closed.stop()
    path = make_plugin(f'function PLUGIN:Available() assert(require("http").get({{ url = "{closed.url}" }})) end')
    done = cli("plugin", "run", path, "Available")
    assert done.returncode == 1
    assert done.stdout == ""
    assert "main.lua:5: Get" in done.stderr


def test_no_bearer_token_in_a_command_that_is_shown(lua):
    with pytest.raises(UnmatchedError, match="curl -H 'Authorization: Bearer REDACTED'"):
        lua("os.execute([[curl -H 'Authorization: Bearer a-long-s3cret']])", commands=CommandStub())


def test_no_credential_in_errors_or_reprs(make_plugin):
    path = make_plugin("""function PLUGIN:PreInstall()
        local request = { url = "https://me:hunter22@a.test/?page=2&access_token=s3cret-value&x=AbCdEf0123456789AbCdEf01",
            headers = { ["X-Api-Key"] = os.getenv("MY_TOKEN") } }
        assert(require("http").get(request).status_code == 200, request.url .. " with " .. os.getenv("MY_TOKEN"))
        request.version = "1"
        return request
    end""")
    http = Router().get("*", Response(500, headers={"Set-Cookie": "id=hunter22"}), "")
    with load_plugin(path, env={"MY_TOKEN": "from-the-env"}, http=http) as plugin:
        with pytest.raises(Exception, match="page=2") as caught:
            plugin.pre_install("1")
        package = plugin.pre_install("1")
        shown = f"{caught.value} {caught.value!r} {package!r} {plugin.requests!r} {plugin!r} {Response(headers={'Set-Cookie': 'hunter22'})!r}"
    assert not [secret for secret in ("hunter22", "s3cret-value", "AbCdEf0123", "from-the-env") if secret in shown]
    assert "hunter22" in package.url
    assert package.headers == {"X-Api-Key": "from-the-env"}
