import hashlib
import json
import pickle
import shutil

import pytest
from support import LOAD, ROOT, cli, read_tree, write_tree

from vfox_sdk import InputError, Request, Response, Router, TransportError, UnmatchedError, record, replay, run_tests
from vfox_sdk.system.cassettes import from_the_start

FETCHING = """function PLUGIN:PreUse(ctx)
    local token = os.getenv("MY_TOKEN")
    local response = assert(require("http").get({
        url = ctx.version:gsub("TOKEN", token),
        headers = { Authorization = "Bearer " .. token, Cookie = "id=" .. token, ["X-Api-Key"] = token, ["X-Plain"] = token },
    }))
    return { version = response.body .. response.content_length }
end"""


def get(http, url, **options):
    return http(Request("GET", url, **options)).read()


@pytest.mark.parametrize(
    "url", ["//me:TOKEN@HOST/a?access_token=TOKEN&page=2", "//TOKEN@HOST/a?v=TOKEN", "//HOST/TOKEN/a"]
)
def test_a_token_is_not_stored_and_the_recording_replays(make_plugin, server, tmp_path, url):
    token, signature = "an-everyday-s3cret", "signed-by-the-server"
    redirect = (302, "", {"Location": f"/b?X-Amz-Signature={signature}", "Set-Cookie": "id=from-the-server"})
    server.routes |= {"/a": redirect, f"/{token}/a": redirect, "/b": f"one\nyou sent {token}\n"}
    given = json.dumps({"version": "http:" + url.replace("HOST", server.url[7:])})
    run = ["plugin", "run", make_plugin(FETCHING), "PreUse", "--json", "--input", given]
    assert token in cli(*run, "--record", tmp_path / "out" / "r.json", env={"MY_TOKEN": token}).stdout
    server.stop()
    (stored,) = read_tree(tmp_path / "out").values()
    assert [secret for secret in (token, signature, "from-the-server") if secret.encode() in stored] == []
    assert b'        "one\\n",\n' in stored
    replayed = cli(*run, "--replay", tmp_path / "out" / "r.json", env={"MY_TOKEN": "another-token"})
    assert replayed.stdout == '{"version":"one\\nyou sent REDACTED\\n32"}\n', replayed.stderr


def test_binary_bodies_downloads_failures_and_sequences(tmp_path):
    def cut_off():
        yield b"half"
        raise TransportError("cut off")

    path, one, other = tmp_path / "r.json", "h://a/?id=aa" + "1" * 30, "h://a/?id=aa" + "2" * 30
    upstream = Router(
        {"*/binary": b"\xff\0", "*/file": "text", "*/down": TransportError("refused"), one: "one", other: "other"}
    )
    upstream.get("*/flaky", "1", "2").get("*/cut", Response(200, cut_off()))
    write_tree(tmp_path, {f"r.json.files/{'0' * 64}": "from an earlier recording"})

    def drive(http):
        bodies = [get(http, "h://a/" + name) for name in ("binary", "flaky", "flaky", "flaky")]
        assert [*bodies, get(http, "h://a/file", download=True)] == [b"\xff\0", b"1", b"2", b"2", b"text"]
        for name, words in (("down", "refused"), ("cut", "cut off")):
            with pytest.raises(TransportError, match=words):
                get(http, "h://a/" + name, download=True)

    with record(path, upstream) as http:
        drive(http)
        get(http, one), get(http, other)
    assert read_tree(tmp_path / "r.json.files") == {
        hashlib.sha256(data).hexdigest(): data for data in (b"\xff\0", b"text", b"half")
    }
    drive(replayed := replay(path))
    assert get(replayed, other) == b"other"
    assert get(replayed, one) == b"one"
    with pytest.raises(UnmatchedError, match="no answer to GET h://a/flakey\n  the nearest is GET h://a/flaky"):
        get(replayed, "h://a/flakey")
    (tmp_path / "r.json.files" / hashlib.sha256(b"text").hexdigest()).write_text("edited")
    with pytest.raises(InputError, match=r"r\.json is damaged"):
        get(replayed, "h://a/file")


def test_a_block_that_raises_writes_only_a_first_recording(tmp_path):
    for body in (b"\0first", b"\0second"):
        with pytest.raises(ZeroDivisionError), record(tmp_path / "r.json", Router({"*": body})) as http:
            get(http, "h://a/")
            raise ZeroDivisionError
        assert get(replay(tmp_path / "r.json"), "h://a/") == b"\0first"
        assert len(read_tree(tmp_path)) == 2


def test_plugin_test_records_and_a_handler_wins(make_plugin, server, tmp_path):
    server.routes["/"] = "live"
    check = f'assert(require("http").get({{ url = "{server.url}/" }}).body == "%s")'
    own = 'require("vfox.test").load({ http = function() return { status_code = 200, body = "own" } end })\n'
    plugin = make_plugin(files={"tests/a_test.lua": LOAD + check % "live", "tests/b_test.lua": own + check % "own"})
    assert cli("plugin", "test", plugin, "--record", tmp_path / "r.json").returncode == 0
    assert cli("plugin", "test", plugin, "--replay", tmp_path / "r.json", "--jobs", "2").returncode == 0
    assert len(server.seen) == 1
    assert run_tests(plugin, online=True).passed
    assert cli("plugin", "test", plugin, "--record", tmp_path / "two.json", "--jobs", "2").returncode == 0
    assert get(replay(tmp_path / "two.json"), server.url + "/") == b"live"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_format_1_opens_however_it_was_saved(tmp_path, encoding):
    text = (ROOT / "tests" / "golden" / "recording-1.json").read_text("utf-8")
    (tmp_path / "r.json").write_bytes(text.replace("\n", "\r\n").encode(encoding))
    response = replay(tmp_path / "r.json")(Request("GET", "https://example.com/list?page=2&token=any"))
    assert response.status_code == 200
    assert response.headers == {"Etag": "x"}
    assert response.content_length == 4
    assert response.read() == "é\n2".encode()


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (None, "cannot read"),
        ('{"format": 1, "exch', "not valid JSON"),
        ('{"format": 3}', "newer format 3"),
        ("[]", "damaged"),
        ('{"format": 1, "exchanges": [3]}', "damaged"),
        ('{"format": 1, "exchanges": [{"method": "GET", "url": "u"}]}', "has no status"),
        ('{"format": 1, "exchanges": [{"method": "GET", "url": "u", "status": "200"}]}', r"exchanges\[0\]\.status"),
        ('{"format": 1, "exchanges": [{"method": "GET", "url": "u", "status": 2000}]}', "impossible status"),
        ('{"format": 1, "exchanges": [{"method": "GET", "url": "u", "status": 200, "body": {"a": 1}}]}', r"\]\.body"),
        (
            '{"format": 1, "exchanges": [{"method": "GET", "url": "u", "status": 200, "body_file": "../x"}]}',
            "side file",
        ),
    ],
)
def test_a_bad_recording_is_refused_by_name(tmp_path, content, words):
    with pytest.raises(InputError, match=rf"(?=.*mine\.json).*{words}"):
        replay(write_tree(tmp_path, {"mine.json": content} if content else {}) / "mine.json")


def test_a_replay_can_start_again(tmp_path):
    with record(tmp_path / "r.json", Router().get("*", "first", "second")) as http:
        get(http, "h://a/"), get(http, "h://a/")
    replayed = replay(tmp_path / "r.json")
    assert get(replayed, "h://a/") == b"first"
    assert get(from_the_start(replayed), "h://a/") == b"first"
    assert get(replayed, "h://a/") == b"second"


def test_a_recording_of_the_first_release_replays_and_can_be_added_to(tmp_path):
    path = shutil.copytree(ROOT / "tests" / "golden" / "first-release", tmp_path / "copy") / "upstream.json"
    before = json.loads(path.read_bytes())["exchanges"]
    with record(path, Router({"*": "new"})) as http:
        get(http, "https://a.test/new")
    assert [entry for entry in json.loads(path.read_bytes())["exchanges"] if entry["url"][-3:] != "new"] == before

    http = replay(path)
    assert get(http, "https://a.test/list") == b'{"next": "REDACTED"}'
    assert get(http, "https://a.test/list?pageToken=REDACTED") == b'{"next": "p3"}'
    assert get(http, "https://a.test/list?pageToken=p3") == b"{}"
    assert get(http, "https://a.test/release?key=release-2.0.0") == b"two"
    assert get(http, "https://a.test/private?page=2") == b"private"
    assert get(http, "https://a.test/another-token/file") == b"by path"
    assert get(http, "https://a.test/commit?id=" + "ab12" * 10) == b"commit"
    assert get(http, "https://a.test/tool.zip", download=True) == b"\xff\0zip"
    assert [http(Request("GET", "https://a.test/flaky")).status_code for _ in range(3)] == [503, 200, 200]
    with pytest.raises(TransportError, match="connection refused"):
        get(http, "https://a.test/down")


def test_a_repeated_header_keeps_each_value(tmp_path):
    with record(tmp_path / "r.json", Router({"*": Response(headers={"link": ["<one>", "<two>"]})})) as http:
        get(http, "h://a/")
    assert replay(tmp_path / "r.json")(Request("GET", "h://a/")).headers.lines() == [
        ("Link", "<one>"),
        ("Link", "<two>"),
    ]


def test_calls_that_start_afresh_get_the_same_answers_live_and_replayed(tmp_path):
    def drive(http):
        calls = [from_the_start(http) for _ in range(3)]
        return [[get(call, "h://a/") for _ in range(count)] for call, count in zip(calls, (1, 3, 2), strict=True)]

    with record(tmp_path / "r.json", Router().get("*", "1", "2", "3", "4")) as http:
        live = drive(http)
    assert live == [[b"1"], [b"1", b"2", b"3"], [b"1", b"2"]]
    assert drive(pickle.loads(pickle.dumps(replay(tmp_path / "r.json")))) == live
