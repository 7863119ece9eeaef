"""Recording into a file that is already there."""

import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from threading import Barrier

import pytest
from support import LOAD, SAMPLE, cli, read_tree, write_tree

from vfox_sdk import InputError, Request, Response, Router, TransportError, check_plugin, load_plugin, record, replay
from vfox_sdk.system.transports import note_upstream_down

LOGIN_PAGE = "<!DOCTYPE html>\n<html><body>Sign in to use this Wi-Fi</body></html>"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "recordings" / "r.json"


def record_all(path, routes, *requests):
    """Asks for each route, or for the given requests, and swallows failures as a plugin may."""
    with record(path, Router(routes)) as http:
        for request in requests or [Request("GET", url) for url in routes]:
            with suppress(TransportError):
                http(request).read()


def replayed(path, url, headers=None):
    return replay(path)(Request("GET", url, headers or {})).read()


def cut_off(request):
    def body():
        yield b"half"
        raise TransportError("cut off")

    return Response(200, body())


def test_exchanges_that_a_run_did_not_ask_for_stay_with_their_side_files(path):
    record_all(path, {"h://a/kept": b"\0kept", "h://a/changed": b"\0old"})
    record_all(path, {"h://a/changed": b"\0new", "h://a/added": "added"})
    assert replayed(path, "h://a/kept") == b"\0kept"
    assert replayed(path, "h://a/changed") == b"\0new"
    assert replayed(path, "h://a/added") == b"added"
    assert sorted(read_tree(path.with_name("r.json.files")).values()) == [b"\0kept", b"\0new"]


@pytest.mark.parametrize(
    "outage",
    [
        Response(503, "down"),
        Response(429),
        Response(403, "rate limit"),
        TransportError("refused"),
        cut_off,
        Response(404),
        LOGIN_PAGE,
        f'<?xml version="1.0"?>{LOGIN_PAGE}',
        '<meta http-equiv="refresh" content="0; url=/login">',
    ],
    ids=["503", "429", "403", "no answer", "cut off", "404 to everything", "login page", "in XHTML", "with no head"],
)
@pytest.mark.parametrize("url", ["h://a/list", "h://a/list?token=has-expired", "h://a/moved"])
def test_an_outage_replaces_no_good_answer(path, outage, url):
    record_all(path, {"h://a/list": b"\0good", "h://a/moved": "good"})
    before = read_tree(path.parent)
    routes = {"*/moved": Response(302, headers={"Location": "https://a/maintenance"}), "*": outage}
    record_all(path, routes, Request("GET", url), Request("GET", "https://a/maintenance"))
    assert replayed(path, url).endswith(b"good")
    assert all(content in read_tree(path.parent).values() for name, content in before.items() if name != "r.json")


@pytest.mark.parametrize(
    ("old", "new", "kept"),
    [([200], [503, 200], [200]), ([200, 429], [503], [200, 429]), ([503, 200], [502, 200], [502, 200])],
)
def test_an_outage_among_several_answers(path, old, new, kept):
    for statuses in (old, new):
        with record(path, Router().get("*", *map(Response, statuses))) as http:
            for _ in statuses:
                http(Request("GET", "h://a/"))
    assert [exchange["status"] for exchange in json.loads(path.read_bytes())["exchanges"]] == kept


def test_an_outage_on_a_new_page_keeps_the_pages_that_lead_to_each_other(path):
    record_all(path, {"h://a/list": "next is old", "h://a/list?cursor=old": "the end", "h://a/other": "old"})
    record_all(path, {"h://a/list": "next is new", "h://a/list?cursor=new": Response(429), "h://a/other": "new"})
    assert replayed(path, "h://a/list") == b"next is old"
    assert replayed(path, "h://a/other") == b"new"


def test_a_good_answer_replaces_an_outage_and_a_404_is_no_outage(path):
    record_all(path, {"h://a/back": Response(503), "h://a/gone": "was here"})
    record_all(path, {"h://a/back": "back", "h://a/gone": Response(404, "gone")})
    assert replayed(path, "h://a/back") == b"back"
    assert replayed(path, "h://a/gone") == b"gone"


def test_a_new_web_page_replaces_an_old_one(path):
    record_all(path, {"h://a/": "<html>1.0</html>"})
    record_all(path, {"h://a/": "<html>2.0</html>"})
    assert replayed(path, "h://a/") == b"<html>2.0</html>"


def test_a_run_that_finds_the_upstream_down_only_adds_answers(path):
    record_all(path, {"h://a/": "<html>1.0</html>"})
    with record(path, Router({"*": LOGIN_PAGE})) as http:
        http(Request("GET", "h://a/")).read()
        http(Request("GET", "h://a/new")).read()
        note_upstream_down(http)
    assert replayed(path, "h://a/") == b"<html>1.0</html>"
    assert replayed(path, "h://a/new") == LOGIN_PAGE.encode()


@pytest.mark.parametrize("answer", [Response(404, "Not Found"), LOGIN_PAGE], ids=["404", "login page"])
def test_a_check_during_an_outage_keeps_the_list(path, answer):
    check_plugin(SAMPLE, http=Router({"*": '{"versions": ["1.2.3"]}'}), record=path, select=["empty-list"])
    check_plugin(SAMPLE, http=Router({"*": answer}), record=path, select=["empty-list"])
    with load_plugin(SAMPLE, env={}, http=replay(path)) as plugin:
        assert [release.version for release in plugin.available()] == ["1.2.3"]


def test_a_check_that_lists_nothing_keeps_a_web_page_that_listed_versions(make_plugin, path):
    plugin = make_plugin("""function PLUGIN:Available()
        local version = require("http").get({ url = "https://a.test/" }).body:match("%d[%d.]+")
        return version and { { version = version } } or {}
    end""")
    for page in ("<html>1.2.3</html>", LOGIN_PAGE):
        check_plugin(plugin, http=Router({"*": page}), record=path, select=["empty-list"])
    assert replayed(path, "https://a.test/") == b"<html>1.2.3</html>"


def test_one_variant_is_renewed_and_the_other_stays(path):
    linux, darwin = ({"Cookie": f"platform={name}"} for name in ("linux-x64", "darwin-arm64"))

    def upstream(age):
        return {"*": lambda request: Response(200, f"{age} {request.headers['Cookie']}")}

    record_all(path, upstream("old"), Request("GET", "h://a/", linux), Request("GET", "h://a/", darwin))
    record_all(path, upstream("new"), Request("GET", "h://a/", darwin))
    assert replayed(path, "h://a/", linux) == b"old platform=linux-x64"
    assert replayed(path, "h://a/", darwin) == b"new platform=darwin-arm64"
    assert len(json.loads(path.read_bytes())["exchanges"]) == 2


def test_the_same_run_writes_the_same_file(path):
    routes = {"h://a/?token=page-one-1": "1", "h://a/?token=page-two-2": "2", "h://a/": "page-one-1 page-two-2"}
    record_all(path, routes)
    first = path.read_bytes()
    record_all(path, routes)
    assert path.read_bytes() == first


def test_runs_at_once_keep_each_others_exchanges(path):
    names = [f"h://a/{number}" for number in range(6)]
    together = Barrier(len(names))

    def run(name):
        with record(path, Router({"*": b"\0" + name.encode()})) as http:
            http(Request("GET", name)).read()
            together.wait(30)

    path.parent.mkdir()
    with ThreadPoolExecutor(len(names)) as pool:
        list(pool.map(run, names))
    assert [replayed(path, name)[1:].decode() for name in names] == names
    assert sorted(file.name for file in path.parent.iterdir()) == ["r.json", "r.json.files"]


@pytest.mark.parametrize("content", ["PLUGIN = {}", '{"name": "my-package"}', '{"format": 2}', b"\xff\0"])
def test_a_file_of_another_kind_is_refused_before_the_run(tmp_path, content):
    before = read_tree(write_tree(tmp_path, {"mine": content}))
    with pytest.raises(InputError, match=r"will not replace .*mine"), record(tmp_path / "mine"):
        pytest.fail("the run started")
    assert read_tree(tmp_path) == before


def test_a_file_in_the_place_of_the_side_files_is_refused_before_the_run(tmp_path):
    write_tree(tmp_path, {"r.json.files": "mine"})
    with pytest.raises(InputError, match=r"r\.json\.files as a folder"), record(tmp_path / "r.json"):
        pytest.fail("the run started")


def test_an_empty_file_is_a_fresh_start(tmp_path):
    record_all(write_tree(tmp_path, {"r.json": ""}) / "r.json", {"h://a/": "body"})
    assert replayed(tmp_path / "r.json", "h://a/") == b"body"


def test_recording_some_tests_keeps_the_answers_of_the_others(make_plugin, server, path):
    server.routes |= {"/a": "A", "/b": "B"}
    test = LOAD + f'assert(require("http").get({{ url = "{server.url}/%s" }}).status_code == 200)'
    plugin = make_plugin(files={"tests/first_test.lua": test % "a", "tests/second_test.lua": test % "b"})
    assert cli("plugin", "test", plugin, "--record", path).returncode == 0
    assert cli("plugin", "test", plugin, "--record", path, "-k", "first").returncode == 0
    assert replayed(path, server.url + "/b") == b"B"
