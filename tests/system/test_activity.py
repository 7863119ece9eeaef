from contextlib import suppress

import pytest

from vfox_sdk import CommandStub, Request, Response, Router, TransportError, UnmatchedError, VfoxSdkError
from vfox_sdk.system.system import System
from vfox_sdk.system.web.client import send


def test_each_request_and_command_is_traced_in_one_masked_line():
    lines = []
    http = Router({"*/gone*": Response(404), "*/down": TransportError("connection refused")})
    system = System(http=http, commands=CommandStub({"make*": 2}), env={}, trace=lines.append)
    for path in ("gone?token=an-everyday-s3cret", "down", "other"):
        with suppress(VfoxSdkError):
            send(system, Request("GET", "https://a.test/" + path))
    system.run("make\nupload an-everyday-s3cret", "execute")
    assert lines == [
        "GET https://a.test/gone?token=REDACTED -> 404",
        "GET https://a.test/down -> failed: connection refused",
        "GET https://a.test/other -> no answer",
        "$ make upload REDACTED -> exit status 2",
    ]
    assert system.recent_activity(count=2) == lines[2:]


def test_a_call_does_not_show_the_activity_of_the_one_before():
    system = System(env={})
    system.run("first", "execute")
    system.begin_call()
    system.run("second", "execute")
    assert system.recent_activity() == ["$ second -> refused"]


def test_a_miss_shows_no_credential_that_the_plugin_has_read():
    system = System(http=Router({"*/other": ""}), commands=CommandStub(), env={"MY_TOKEN": "an-everyday-s3cret"})
    token = system.getenv("MY_TOKEN")
    with pytest.raises(UnmatchedError, match=r"no route for GET https://a\.test/REDACTED/list"):
        send(system, Request("GET", f"https://a.test/{token}/list"))
    with pytest.raises(UnmatchedError, match="no stub for the command login REDACTED"):
        system.run(f"login {token}", "execute")


def test_a_run_of_equal_lines_is_folded_but_traced_in_full():
    lines = []
    system = System(http=Router({"*": Response(503)}), env={}, trace=lines.append)
    for path in "abbb":
        send(system, Request("GET", "https://a.test/" + path))
    assert system.recent_activity(count=2) == ["GET https://a.test/a -> 503", "GET https://a.test/b -> 503 (3 times)"]
    assert len(lines) == 4


def test_a_body_that_is_cut_off_is_part_of_a_failures_activity(lua, server):
    server.routes["/"] = (200, "half", {"Content-Length": "100"})
    with pytest.raises(VfoxSdkError) as caught:
        lua(f'assert(require("http").get({{ url = "{server.url}" }}))', http=None)
    assert caught.value.activity[-1] == f"GET {server.url} -> failed: unexpected EOF: the body was cut off"
