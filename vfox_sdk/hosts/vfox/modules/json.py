"""Decode JSON as Go does."""

import re
from typing import Any

import orjson

from ....lua.vm import Latin1Data, PartServices
from ....model import limits
from ....model.text import valid_utf8
from ...json_text import lua_size

# An escaped backslash, a surrogate pair, or the escape of any other character past ASCII.
_WIDE_ESCAPE = r"\\(?:\\|u((?i:d[89ab][0-9a-f]{2}))\\u((?i:d[c-f][0-9a-f]{2}))|u(?!00[0-7])([0-9a-fA-F]{4}))"
# Any null that does not follow a key. It may also be inside a string.
_NULL_IN_LIST = re.compile(r"null(?<!:null)(?<!: null)")


def _unescape(found: re.Match[str]) -> str:
    digits = "".join(filter(None, found.groups()))
    return bytes.fromhex(digits).decode("utf-16-be", "replace") if digits else found[0]


def _drop_nulls(root: Any) -> None:
    """A null takes no place in a list."""
    pending = [root]
    while pending:
        value = pending.pop()
        if type(value) is list:
            value[:] = [item for item in value if item is not None]
            pending += value
        elif type(value) is dict:
            pending += value.values()


def _describe(error: orjson.JSONDecodeError, source: str) -> str:
    if "depth" in error.msg or "recursion" in error.msg:
        return f"JSON is nested deeper than the limit of {limits.DATA_NESTING} levels"
    if "end of data" in error.msg or error.pos >= len(source.rstrip()):
        return "unexpected end of JSON input"
    place = f"at offset {error.pos}" if source[: error.pos].strip() else "looking for beginning of value"
    return f"invalid character {source[error.pos]!a} {place}"


class Services(PartServices):
    """The Python side of `json.decode`."""

    def decode(self, source: str) -> Latin1Data | tuple[None, str]:
        """The value, or nil and Go's message. The text is parsed with one character for each byte, as Lua has it."""
        if "\\u" in source:
            source = re.sub(_WIDE_ESCAPE, _unescape, source)
        if not source.isascii():
            source = valid_utf8(source).encode().decode("latin-1")
        self.vm.reserve(lua_size(source))
        try:
            value = orjson.loads(source)
        except orjson.JSONDecodeError as error:
            return None, _describe(error, source)
        if _NULL_IN_LIST.search(source):
            _drop_nulls(value)
        return Latin1Data(value)
