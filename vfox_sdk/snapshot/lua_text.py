"""Data as Lua source, laid out as StyLua would. Whatever a string holds, it stays a string."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from ..model.text import to_bytes

_WIDTH = 120
_INDENT = "    "
_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
_KEYWORDS = re.compile(
    "and|break|do|else|elseif|end|false|for|function|goto|if|in|local|nil|not|or|repeat|return|then|true|until|while"
)
_ESCAPES = {b"\n": b"\\n", b"\r": b"\\r", b"\t": b"\\t", b"\\": b"\\\\", b'"': b'\\"', b"'": b"\\'"}
# The key of a table's first item, in a mapping that stands for a table with a list part and names.
_FIRST_ITEM = "1"
# These keys come first, in this order, and all others after them by the alphabet.
_KEY_ORDER = (
    *(_FIRST_ITEM, "hook", "given", "expect", "host", "on", "any_order", "name", "tool", "version", "key", "url"),
    *("file", "write", "status", "error", "result", "commands", "effects"),
)
_RANKS = {key: rank for rank, key in enumerate(_KEY_ORDER)}


class Code(NamedTuple):
    """An expression of our own, which is written as it is."""

    source: str


def quote(text: str | bytes) -> str:
    """A literal in ASCII, with the quotes that need fewer escapes."""
    data = to_bytes(text)
    mark = b"'" if data.count(b'"') > data.count(b"'") else b'"'
    escaped = re.sub(rb"[^ -~]|\\|" + mark, lambda found: _ESCAPES.get(found[0]) or b"\\%03d" % found[0][0], data)
    return (mark + escaped + mark).decode()


def expression(value: Any, depth: int = 0, taken: int = 0, *, expanded: bool = False) -> str:
    """A value that starts `taken` characters into a line that is indented `depth` times."""
    if isinstance(value, Code) or not isinstance(value, Mapping | list | tuple):
        return _scalar(value)
    fields = _fields(value)
    if not fields:
        return "{}"
    if not expanded and (line := _on_one_line(value, _WIDTH - len(_INDENT) * depth - taken - 2)):
        return line
    indent = _INDENT * (depth + 1)
    lines = (f"{indent}{key}{expression(item, depth + 1, len(key))},\n" for key, item in fields)
    return "{\n" + "".join(lines) + _INDENT * depth + "}"


def _scalar(value: Any) -> str:
    if isinstance(value, Code):
        return value.source
    if isinstance(value, str | bytes):
        return quote(value)
    return "nil" if value is None else str(value).lower()


def _fields(table: Any) -> list[tuple[str, Any]]:
    """Each item, after the text that gives its key."""
    if not isinstance(table, Mapping):
        return [("", item) for item in table]
    keys = sorted(table, key=lambda key: (_RANKS.get(key, len(_RANKS)), key))
    return [(_key(key), table[key]) for key in keys]


def _key(key: str) -> str:
    if key == _FIRST_ITEM:
        return ""
    return f"{key} = " if _NAME.fullmatch(key) and not _KEYWORDS.fullmatch(key) else f"[{quote(key)}] = "


def _on_one_line(value: Any, room: int) -> str | None:
    """None if it does not fit, or is a list of several tables, which reads better with a line for each."""
    if isinstance(value, Code) or not isinstance(value, Mapping | list | tuple):
        return _scalar(value)
    if not value:
        return "{}"
    if not isinstance(value, Mapping) and len(value) > 1 and isinstance(value[0], Mapping):
        return None
    parts = []
    room -= len("{  }") - len(", ")
    for key, item in _fields(value):
        text = _on_one_line(item, room)
        room -= len(key) + len(text or "") + len(", ")
        if text is None or room < 0:
            return None
        parts.append(key + text)
    return "{ " + ", ".join(parts) + " }"
