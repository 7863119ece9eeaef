"""mise's HTTP client, beyond the recorded cases. The expected values are those of mise 2026.9.15."""

import gzip
import zlib
from importlib import import_module

import brotli
import pytest
from support import write_tree

from vfox_sdk import LimitError, LuaError, Response, Router, TransportError, load_plugin, record, replay
from vfox_sdk.model import limits
from vfox_sdk.system.archives.readers import ZSTD_MODULE

COMPRESSORS = {
    "gzip": gzip.compress,
    "deflate": zlib.compress,
    "br": lambda data: brotli.compress(data, quality=1),
    "zstd": import_module(ZSTD_MODULE).compress,
}


@pytest.fixture
def run(tmp_path):
    """Runs a Lua expression in a hook, and gives its text with the requests that it made."""

    def evaluate(expression, http=None, env=None):
        release = f'{{ version = "1", note = {expression} }}'
        hook = f'local http = require("http") function PLUGIN:Available() return {{ {release} }} end'
        files = {"metadata.lua": 'PLUGIN = { name = "probe", version = "1" }', "hooks/available.lua": hook}
        with load_plugin(write_tree(tmp_path / "probe", files), host="mise", http=http, env=env or {}) as plugin:
            return plugin.available()[0].note, plugin.requests

    return evaluate


def body_of(url, headers="{}"):
    return f"http.get({{ url = [[{url}]], headers = {headers} }}).body"


def failure_of(url):
    return f"select(2, http.try_get({{ url = [[{url}]] }}))"


@pytest.mark.parametrize(
    ("given", "sent"),
    [
        (" HTTPS://A.Test:443 ", "https://a.test/"),
        ("https:a.test\\x\\..\\y", "https://a.test/y"),
        ("http://127.1:080/%2e%2E/./a//b/.", "http://127.0.0.1/a//b/"),
        ("http://a.test/a b|^`{'\"%2f%zzé#part", "http://a.test/a%20b|^%60%7B'%22%2f%zz%C3%A9"),
        ("http://a.test/?a=|^`{'\"<%2f\\", "http://a.test/?a=|^`{%27%22%3C%2f\\"),
    ],
)
def test_a_url_is_tidied(run, given, sent):
    assert run(body_of(given), lambda request: Response(200, request.url))[0] == sent


@pytest.mark.parametrize("url", ["", "http://", "http://a b/", "http://a.test:99999/", "ftp://a.test/", "mailto:a"])
def test_a_url_that_is_refused_fails_before_the_call_yields(run, url):
    problem, requests = run(f"select(3, pcall(http.try_get, {{ url = [[{url}]] }}))", Router())
    assert problem.startswith("builder error")
    assert requests == []


def test_ten_redirects_are_followed_and_no_more(run):
    def upstream(request):
        left = int(request.url.rpartition("/")[2])
        return Response(302, "", {"Location": str(left - 1)}) if left else Response(200, "end")

    assert run(body_of("http://a.test/10"), upstream)[0] == "end"
    assert run(failure_of("http://a.test/11"), upstream)[0].startswith("error following redirect")


@pytest.mark.parametrize(
    ("location", "is_kept"),
    [("/b", True), ("//cdn.a.test/", False), ("//a.test:8443/", False), ("http://a.test/", False)],
)
def test_credentials_follow_a_redirect_only_to_the_same_origin(run, location, is_kept):
    http = Router().get("*", Response(302, "", {"Location": location}), "end")
    _, (_, second) = run(body_of("https://a.test/", '{ authorization = "mine" }'), http)
    assert ("Authorization" in second.headers) == is_kept


@pytest.mark.parametrize(
    ("url", "headers", "sent"),
    [
        ("https://api.github.com/repos", "{}", "Bearer first"),
        ("https://api.firm.ghe.com/repos", "{}", "Bearer first"),
        ("https://api.github.com/repos", '{ authorization = "own" }', "own"),
        ("https://github.com/releases", "{}", None),
        ("https://api.github.com.a.test/", "{}", None),
    ],
)
def test_the_users_token_goes_to_githubs_api_alone(run, url, headers, sent):
    env = {"MISE_GITHUB_TOKEN": " ", "GITHUB_API_TOKEN": "first\n", "GITHUB_TOKEN": "second"}
    _, (request,) = run(body_of(url, headers), Router({"*": "ok"}), env)
    assert request.headers.get("Authorization") == sent


@pytest.mark.parametrize(("setting", "attempts"), [("", 4), ("0", 1), ("6", 7), ("-1", 4)])
@pytest.mark.parametrize("answer", [Response(503, "down"), TransportError("connection refused")])
def test_retries_on_a_stand_in_do_not_wait(run, monkeypatch, answer, setting, attempts):
    monkeypatch.setattr("time.sleep", pytest.fail)
    _, requests = run(
        f"tostring(({failure_of('http://a.test/')}))", Router({"*": answer}), {"MISE_HTTP_RETRIES": setting}
    )
    assert len(requests) == attempts


def test_retries_on_the_network_wait_longer_each_time(run, server, monkeypatch):
    waits = []
    monkeypatch.setattr("time.sleep", waits.append)
    server.routes["/"] = (503, "down", {})
    assert run(body_of(server.url))[0] == "down"
    assert waits == [0.1, 0.5, 2.0]


def test_a_retry_starts_again_at_the_first_url(run):
    http = Router({"*/b": Response(503)}).get("*/a", Response(302, "", {"Location": "/b"}), "again")
    assert run(body_of("http://a.test/a"), http)[0] == "again"


def test_a_replay_retries_only_what_the_live_run_did(run, server, tmp_path):
    server.routes["/dropped"] = lambda handler: None
    with record(tmp_path / "r.json") as http:
        live, _ = run(failure_of(server.url + "/dropped"), http)
    replayed, requests = run(failure_of(server.url + "/dropped"), replay(tmp_path / "r.json"))
    assert replayed == live
    assert len(requests) == 1


def test_a_stand_ins_last_header_value_wins(run):
    http = Router({"*": Response(headers={"Link": ["<one>", "<two>"]})})
    assert run('http.get({ url = "http://a.test/" }).headers.link', http)[0] == "<two>"


def test_a_header_that_is_not_ascii_raises_even_in_try_get(run):
    with pytest.raises(LuaError, match="failed to convert header"):
        run(failure_of("http://a.test/"), Router({"*": Response(headers={"X-Name": "é"})}))


@pytest.mark.parametrize(
    ("content_type", "body", "text"),
    [
        ("text/plain; charset=ISO-8859-1", b"\x80\xe9", "€é"),
        ('text/plain;CHARSET="utf-16le"', "aé".encode("utf-16-le"), "aé"),
        ("text/plain; charset=latin1", "\ufeffé".encode("utf-16-be"), "é"),
        ("text/plain; format=flowed; charset=shift_jis", "日本".encode("shift_jis"), "日本"),
        ("text/plain", "\ufeffa".encode(), "a"),
        ("text/plain; charset=nonsense", b"\xe9", "\ufffd"),
        ("nonsense; charset=latin1", b"\xe9", "\ufffd"),
    ],
)
def test_a_body_is_decoded_by_its_charset(run, content_type, body, text):
    assert run(body_of("http://a.test/"), Router({"*": Response(200, body, {"Content-Type": content_type})}))[0] == text


@pytest.mark.parametrize("coding", COMPRESSORS)
def test_compression_is_undone_whole_and_within_the_limit(run, server, monkeypatch, coding):
    packed = COMPRESSORS[coding](b"abc" * limits.MIB)
    headers = {"Content-Encoding": coding}
    server.routes |= {
        "/": (200, packed, headers),
        "/cut": (200, packed[:-1], headers),
        "/junk": (200, "junk" * 9, headers),
    }
    assert run("#" + body_of(server.url))[0] == str(3 * limits.MIB)
    assert run("#" + body_of(server.url), Router({"*": Response(200, packed, headers)}))[0] == str(3 * limits.MIB)
    assert run(failure_of(server.url + "/cut"))[0].startswith("error decoding response body")
    assert run(failure_of(server.url + "/junk"))[0].startswith("error decoding response body")
    monkeypatch.setattr(limits, "BODY_SIZE", limits.MIB)
    with pytest.raises(LimitError, match="response body"):
        run(body_of(server.url))


@pytest.mark.parametrize("arguments", ['"http://a.test/", "file"', '{ url = "http://a.test/" }'])
def test_a_wrong_call_of_download_file_crashes_mise(run, arguments):
    with pytest.raises(LuaError, match="crashes mise") as caught:
        run(f"pcall(http.download_file, {arguments})", Router())
    assert caught.value.kind == "abort"
    assert "argument must be" in run(f"select(2, http.try_download_file({arguments}))", Router())[0]
