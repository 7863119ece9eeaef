"""`Router`, `CommandStub` and `unreachable`."""

import re

import pytest
from support import write_tree

from vfox_sdk import CommandStub, InputError, Response, Router, UnmatchedError, unreachable


def test_stand_ins(lua, tmp_path):
    write_tree(tmp_path, {"fixture": "from a file"})
    router = Router({"https://a.test/file?x=[1]": tmp_path / "fixture", "https://a.test/gone": tmp_path / "gone"})
    router.get(re.compile(r".*/v\d"), Response(500, "first"), lambda request: Response(200, request.url[-2:])).head(
        "*", ""
    )

    def get(url, http=router):
        return lua(
            f'local r, e = require("http").get({{ url = "https://a.test/{url}" }}) return r and r.body or e', http=http
        )

    assert [get(url) for url in ("file?x=[1]#f", "v1", "v2", "v3")] == ["from a file", "first", "v2", "v3"]
    assert get("x", unreachable).endswith("connection refused")
    with pytest.raises(
        UnmatchedError, match=r"no route for GET https://a.test/fiel\?x=1\n  the nearest is GET https://a.test/file"
    ):
        get("fiel?x=1")
    with pytest.raises(InputError, match="cannot read the fixture"):
        get("gone")
    with pytest.raises(UnmatchedError, match=r"nearest is make \*"):
        lua('pcall(os.execute, "mkae all")', commands=CommandStub({"make *": 0, "rm": 0}))
    with pytest.raises(InputError, match="at least one answer"):
        router.get("*")
