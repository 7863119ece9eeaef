"""No credential reaches a recording, and masking changes no result."""

import base64
import cProfile
import gzip
import hashlib
import json
import pstats
import re
from urllib.parse import parse_qs, quote, unquote, urlsplit

import pytest
from support import read_tree

from vfox_sdk import Request, Response, Router, UnmatchedError, load_plugin, record, replay
from vfox_sdk.system.cassettes import from_the_start

SECRET = "Zq7Xk2Lm9Pw4Rt6Y"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "recordings" / "r.json"


def stored(path):
    return b"".join(read_tree(path.parent).values())


def round_trip(path, answer, url="https://a.test/", headers=None, **options):
    """Records one request, and gives its replay."""
    request = Request("GET", url, headers or {}, **options)
    with record(path, Router({"*": answer})) as http:
        http(request).read()
    return replay(path)(request)


@pytest.mark.parametrize(
    "body",
    [
        '{"access_token": "%s", "expires_in": 3600}',
        '{"data":{"clientSecret":"%s"}}',
        '{"token":"%s"}',
        r'{"config": "{\"api_key\":\"%s\"}"}',
        '{"Authorization": "Bearer %s"}',
        "access_token=%s&scope=repo",
        "password: %s\nuser: bob\n",
        "<SessionToken>%s</SessionToken>",
        '<meta name="csrf-token" content="%s">',
        "export NPM_TOKEN='%s'",
        '{"url": "https://bob:%s@mirror.test/tool.zip"}',
        r'{"url": "https:\/\/bob:%s@mirror.test\/tool.zip"}',
        "https://%s@mirror.test/tool.zip",
        '{"url": "https://cdn.test/tool.zip?X-Amz-Expires=60&X-Amz-Signature=%s"}',
        r'{"url": "https://cdn.test/tool.zip?a=1\u0026sig=%s\u0026b=2"}',
        '<a href="/tool.zip?a=1&amp;token=%s">',
        "https://cdn.test/tool.zip?key=%s",
        "-----BEGIN RSA PRIVATE KEY-----\n%s\n-----END RSA PRIVATE KEY-----",
        '{"auth": "%s"}',
        "credentials:\n  auth:\n    password: %s\n",
        '{"session_key"\n  : "%s"}',
        '{"token": {"value": "%s"}}',
        '[{"name": "access_token", "value": "%s"}]',
        '<input name="token" type="hidden" value="%s">',
        '<a data-config="{&quot;access_token&quot;:&quot;%s&quot;}">',
        r'{"url": "https://cdn.test/tool.zip?X-Amz-Signature\u003d%s"}',
        "https://cdn.test/jdk.zip?AuthParam=%s",
    ],
)
@pytest.mark.parametrize("download", [False, True])
def test_a_credential_that_no_request_repeats(path, body, download):
    assert round_trip(path, body % SECRET, download=download).read().decode() == body % "REDACTED"
    assert SECRET.encode() not in stored(path)


@pytest.mark.parametrize("secret", ["SECRET", "hunter2x9", "token-of-bob", "v1.1f699f1069f60"])
@pytest.mark.parametrize(
    "body", ['{"token": "%s"}', "token=%s", "<token>%s</token>", "user: bob\npassword: %s\n", "https://%s@a.test/"]
)
def test_a_credential_that_does_not_look_random(path, body, secret):
    assert round_trip(path, body % secret).read().decode() == body % "REDACTED"


@pytest.mark.parametrize(
    "body",
    [
        '{"dependencies": {"jsonwebtoken": "^9.0.0", "registry-auth-token": "3.3.2", "cookie": "0.5.0"}}',
        '{"token": "1password-cli", "full_token": "1password-cli", "url": "https://a.test/1password-cli.zip"}',
        '{"key": "a-thing", "nextPageToken": "CgZ2ZXJzaW9uEgQ", "auth": "optional", "author": "Bob42xY"}',
        "https://a.test/ghp_import-2.1.0.whl",
        '{"signature": "https://a.test/tool.zip.sig", "sig": "MEUCIQDx81Kq"}',
        '{"repository": "git+ssh://git@github.com/a/b.git", "clone": "https://username@bitbucket.org/a/b"}',
        "http://127.0.0.1:8080/@scope/tool http://registry:4873/tool@1.2.3",
        "https://a.test/tool.zip?t=1699999999&key=stable-channel&commit=" + "ab12" * 10,
        'curl -H "Authorization: Bearer $GITHUB_TOKEN" "https://a.test/?token=${TOKEN}"\ntoken = get_token()',
        "Fixed: an expired token: please log in again. Bearer authentication is now the default.",
    ],
)
def test_what_only_resembles_a_credential_stays(path, body):
    assert round_trip(path, body).read().decode() == body


@pytest.mark.parametrize("encoding", ["latin-1", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-8-sig"])
def test_text_in_another_encoding(path, encoding):
    body = 'café {"access_token": "%s"} for %s'
    replayed = round_trip(
        path, (body % (SECRET, "my-own-s3cret")).encode(encoding), headers={"X-Token": "my-own-s3cret"}
    )
    assert replayed.read() == (body % ("REDACTED", "REDACTED")).encode(encoding)


def test_text_after_bytes_that_only_resemble_a_byte_order_mark(path):
    assert round_trip(path, b"\xff\xfe token=" + SECRET.encode()).read() == b"\xff\xfe token=REDACTED"


def test_a_body_that_the_plugin_asked_to_get_compressed(path):
    answer = Response(200, gzip.compress(f'{{"token": "{SECRET}"}}'.encode()), {"Content-Encoding": "gzip"})
    assert gzip.decompress(round_trip(path, answer).read()) == b'{"token": "REDACTED"}'


def test_a_binary_body_that_repeats_the_requests_token_keeps_its_length(path):
    replayed = round_trip(path, b"\0\1" + SECRET.encode() + b"\2", headers={"X-Token": SECRET}, download=True)
    assert replayed.read() == b"\0\1REDACTED********\2"
    assert SECRET.encode() not in stored(path)


def test_a_download_whose_checksum_is_published_stays_whole(path):
    script = b'DEFAULT_PASSWORD="changeme123"'
    with record(path, Router({"*.sh": script, "*": hashlib.sha512(script).hexdigest()})) as http:
        http(Request("GET", "https://a.test/install.sh", download=True)).read()
        http(Request("GET", "https://a.test/checksums")).read()
    assert replay(path)(Request("GET", "https://a.test/install.sh", download=True)).read() == script


def test_each_spelling_of_a_password_that_was_sent(path):
    password = "pass/word+Zq7Xk2"
    basic = base64.b64encode(f"bob:{password}".encode()).decode()
    body = " ".join([password, quote(password, safe=""), password.replace("/", r"\/"), basic])
    assert round_trip(path, body, headers={"Authorization": f"Basic {basic}"}).read() == b" ".join([b"REDACTED"] * 4)


def test_response_headers_keep_all_but_the_credential(path):
    headers = {
        "Set-Cookie": [f"sid={SECRET}; Path=/", "platform=linux-x64"],
        "Link": f'<https://a.test/?page=2&access_token={SECRET}x>; rel="next"',
        "X-Auth-Token": "short",
        "Access-Control-Allow-Credentials": "true",
    }
    assert dict(round_trip(path, Response(headers=headers)).headers.lines()) == {
        "Set-Cookie": "platform=linux-x64",
        "Link": '<https://a.test/?page=2&access_token=REDACTED>; rel="next"',
        "X-Auth-Token": "REDACTED",
        "Access-Control-Allow-Credentials": "true",
    }
    assert b"sid=REDACTED; Path=/" in stored(path)


@pytest.mark.parametrize("token", ["ghp_" + "a1" * 18, "glpat-" + "x" * 20, "github_pat_11AB_" + "c" * 30])
def test_a_well_known_token_in_a_path_matches_any_other(path, token):
    round_trip(path, "found", f"https://a.test/{token}/list")
    assert token.encode() not in stored(path)
    assert replay(path)(Request("GET", "https://a.test/another/list")).read() == b"found"


@pytest.mark.parametrize("host", ["vfox", "mise"])
@pytest.mark.parametrize(
    ("variable", "value"),
    [("MIRROR", f"https://bob:Zq7X{mark}k2Lm@a.test") for mark in ("'", "/", "#", "?", "@", '"', " ")]
    + [("MY_TOKEN", "Zq7X-k2Lm"), ("MY_KEY", "open-sesame")],
)
def test_a_variable_that_only_the_plugin_was_given(make_plugin, path, host, variable, value):
    hook = """function PLUGIN:Available()
        local url = os.getenv("MIRROR") or ""
        url = (url ~= "" and url or "https://a.test/" .. (os.getenv("MY_TOKEN") or "") .. (os.getenv("MY_KEY") or "")) .. "/list"
        local response, problem = require("http").get({ url = url })
        error(url .. " gave " .. (problem or response.body))
    end"""
    plugin = make_plugin(hook, {"metadata.lua": 'PLUGIN = { name = "p", version = "1" }', "hooks/available.lua": hook})
    with (
        record(path, lambda request: Response(404, f"no {request.url}")) as http,
        load_plugin(plugin, host=host, env={variable: value}, http=http) as loaded,
        pytest.raises(Exception, match="REDACTED") as caught,
    ):
        loaded.available()
    shown = f"{caught.value} {getattr(caught.value, 'activity', '')} {loaded.requests} {stored(path)}"
    assert re.findall("Zq7X|k2Lm|sesame", shown) == []


def read_pages(http, name):
    versions, query = [], ""
    while len(versions) < 10:
        page = json.loads(http(Request("GET", "https://a.test/list" + query)).read())
        versions.append(page["version"])
        if name not in page:
            break
        query = f"?{name}={quote(page[name], safe='')}"
    return versions


@pytest.mark.parametrize("name", ["pageToken", "token", "key", "session", "cursor"])
@pytest.mark.parametrize("token", ["p%d", "page-%d-of-3", "Zq7X/k2+Lm9Pw4Rt6Yv3Nb8%d=="])
def test_pages_that_are_linked_by_a_token_replay_again_and_again(path, name, token):
    def upstream(request):
        asked = parse_qs(urlsplit(request.url).query).get(name, [None])[0]
        number = {None: 1, token % 2: 2, token % 3: 3}[asked]
        return Response(200, json.dumps({"version": number} | ({name: token % (number + 1)} if number < 3 else {})))

    with record(path, upstream) as http:
        assert read_pages(http, name) == [1, 2, 3]
    replayed = replay(path)
    assert read_pages(replayed, name) == [1, 2, 3]
    assert read_pages(replayed, name) == [1, 2, 3]


@pytest.mark.parametrize("name", ["pageToken", "token"])
def test_the_work_of_recording_grows_only_as_the_pages_do(path, name):
    def calls_for(pages):
        tokens = [f"{SECRET}{number:04}" for number in range(pages)]
        with cProfile.Profile() as profile, record(path.with_stem(str(pages)), echo_url) as http:
            for token in tokens:
                http(Request("GET", f"https://a.test/list?{name}={token}"))
        return pstats.Stats(profile).total_calls

    def echo_url(request):
        return Response(200, request.url)

    # The first recording also imports modules and compiles patterns.
    calls_for(2)
    assert calls_for(200) < 5 * calls_for(50)


def test_a_short_token_that_goes_back_under_a_harmless_name(path):
    with record(path, Router({"*?after=10045": "second", "*": '{"token": "10045"}'})) as http:
        http(Request("GET", "https://a.test/list")).read()
        http(Request("GET", "https://a.test/list?after=10045")).read()
    assert replay(path)(Request("GET", "https://a.test/list")).read() == b'{"token": "10045"}'


def test_signed_links_to_one_address_each_lead_to_their_own_answer(path):
    links = [f"https://a.test/file?sig={SECRET}{number}" for number in range(40)]
    routes = {"*/index": "\n".join(links)} | {link: f"file {number}" for number, link in enumerate(links)}
    with record(path, Router(routes)) as http:
        for url in ["https://a.test/index", *links]:
            http(Request("GET", url)).read()
    assert SECRET.encode() not in stored(path)
    http = replay(path)
    masked_links = http(Request("GET", "https://a.test/index")).read().decode().split()
    assert http(Request("GET", masked_links[27])).read() == b"file 27"
    assert http(Request("GET", links[5])).read() == b"file 5"


@pytest.mark.parametrize(
    ("query", "headers"),
    [
        ("?key=release-2.0.0", {}),
        ("", {"Cookie": "platform=linux-x64; theme=dark-mode"}),
        ("?key=my-channel", {}),
        ("", {"X-Cache-Key": "my-channel"}),
    ],
)
def test_a_value_under_a_vague_name_stays_in_the_result(path, query, headers):
    body = "release-2.0.0 for linux-x64 from my-channel in dark-mode"
    with record(path, Router({"*": body})) as http:
        http(Request("GET", "https://a.test/list" + query, headers)).read()
        http(Request("GET", "https://a.test/other")).read()
    assert replay(path)(Request("GET", "https://a.test/other")).read().decode() == body
    assert replay(path)(Request("GET", "https://a.test/list" + query, headers)).read().decode() == body


@pytest.mark.parametrize(
    "value",
    ["v20240101", "jdk8u392-b08", "1.2.3-a1b2c3d", "OTP-26.2.1", "dist%2F2.0.0%2B1", "macOS-X64", "en-US-posix"],
)
def test_a_version_or_a_platform_of_any_spelling_stays_in_the_result(path, value):
    body = f"{value} {unquote(value)}"
    assert round_trip(path, body, f"https://a.test/?key={value}", {"Cookie": f"wanted={value}"}).read().decode() == body


def test_a_key_made_of_words_is_not_stored_where_the_server_repeats_it(path):
    assert round_trip(path, "hello, open-sesame", "https://a.test/?key=open-sesame").read() == b"hello, open-sesame"
    assert b"sesame" not in stored(path)


def test_another_version_under_a_vague_name_is_a_miss(path):
    round_trip(path, "two", "https://a.test/?key=release-2.0.0")
    with pytest.raises(UnmatchedError, match=r"key=release-3\.0\.0"):
        replay(path)(Request("GET", "https://a.test/?key=release-3.0.0"))


def test_requests_that_differ_in_a_header_keep_their_own_answers(path):
    def upstream(request):
        return Response(200 if "Authorization" in request.headers else 401)

    def status(http, headers):
        return from_the_start(http)(Request("GET", "https://a.test/", headers)).status_code

    with record(path, upstream) as http:
        assert status(http, {"Authorization": f"Bearer {SECRET}"}) == 200
        assert status(http, {}) == 401
    assert status(replay(path), {}) == 401
    assert status(replay(path), {"Authorization": "Bearer another"}) == 200
