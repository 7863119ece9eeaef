"""The text of the test, of its long lists, and of the Lua that runs it."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from .cases import Case
from .folder import FOLDER, MARK, SUPPORT_FOLDER, TEST_FILE, Contents
from .lua_text import Code, expression, quote

IMPORT_RUNNER = (
    'local snapshot = dofile((debug.getinfo(1, "S").source:gsub("[^/\\\\]+$", "snapshot/support/runner.lua")))'
)

# A plugin's own StyLua settings must not fail, or rewrite, a file that the next run replaces.
_HEADER = f"-- {MARK}. Do not edit it: run that again, and review the diff.\n-- stylua: ignore start\n"
_LEGEND = """\
--
-- Each case calls a hook with what is `given`, on each platform in `on`, and expects a `result` or an `error`.
-- Requests are answered from snapshot/recording.json. The `commands` are not run: `prints` and `status` are made up.
-- Neither do the `effects` reach the disk. <install> and its like are folders. <cause> is a host's own words and
-- REDACTED is a credential; both match any text.
"""
# A longer list has a file of its own, so that the cases stay in view and several can share it.
_LONGEST_INLINE_LIST = 40


def support_files() -> Contents:
    """The Lua that runs the cases."""
    sources = sorted(Path(__file__).with_name("support").glob("*.lua"))
    return {f"{SUPPORT_FOLDER}/{path.name}": (_HEADER + path.read_text("utf-8")).encode() for path in sources}


def data_file(value: Any) -> bytes:
    """A Lua file that returns a table."""
    return f"{_HEADER}return {expression(value, expanded=True)}\n".encode()


def expectation_files(settings: Mapping[str, Any], cases: Iterable[Case]) -> Contents:
    """The test, and the files of its long lists."""
    lists = _Lists()
    parts = [
        f"{_HEADER}{_LEGEND}{IMPORT_RUNNER}",
        f"snapshot.load({expression(settings, taken=len('snapshot.load('))})",
    ]
    for case in cases:
        fields = {"hook": case.hook, "given": case.given, "expect": lists.moved_out(case.expect)}
        table = expression({key: value for key, value in fields.items() if value}, expanded=True)
        parts.append(f"snapshot.case({quote(case.name)}, {table})")
    parts.append("snapshot.finish()\n")
    return {TEST_FILE: "\n\n".join(parts).encode(), **lists.files()}


class _Lists:
    """The long lists of results, each under one name however often it is expected."""

    def __init__(self) -> None:
        self._names: dict[bytes, str] = {}

    def moved_out(self, expect: list[dict[str, Any]]) -> list[dict[str, Any]]:
        """The expectations, with a reference in the place of each long list."""
        return [each | {"result": self._result(each["result"])} if "result" in each else each for each in expect]

    def _result(self, result: Any) -> Any:
        if isinstance(result, dict):
            return {key: self._result(item) for key, item in result.items()}
        if not isinstance(result, list) or len(result) <= _LONGEST_INLINE_LIST:
            return result
        name = self._names.setdefault(data_file(result), f"list-{len(self._names) + 1}.lua")
        return Code(f"snapshot.list({quote(name)})")

    def files(self) -> Contents:
        """Each list's file."""
        return {f"{FOLDER}/{name}": content for content, name in self._names.items()}
