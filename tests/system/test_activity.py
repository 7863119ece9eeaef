from contextlib import suppress

import pytest

from vfox_sdk import CommandStub, Request, Response, Router, TransportError, UnmatchedError, VfoxSdkError
from vfox_sdk.system.client import send
from vfox_sdk.system.system import System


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
