"""Decode JSON as mise does.

lupa could copy the nested value, but its tables would have another order of `pairs` than mise's, and no nulls. So the
value crosses as flat lists, which is faster too, and `json.lua` builds the tables. For `{"a": [7, null], "b": "x"}`:

    items         {false, false, "x", 7, false}   every value, level by level, with false for a table or a null
    null places   {5}                             where in the items the nulls belong
    table places  {1, 2}                          and where the tables do
    layouts       {1, -2}                         for each table, the number of its key list, or an array's -length
    key lists     {{"a", "b"}}
"""

from typing import Any

import orjson

from ....lua.vm import Latin1Data, PartServices, Raise
from ...json_text import lua_size
from ..release import RELEASE

# mise's parser refuses one level more.
_DEEPEST = 127
_TOO_DEEP = f"recursion limit exceeded: {RELEASE} decodes JSON that is nested up to {_DEEPEST} levels"


class Services(PartServices):
    """What `json.lua` asks of Python."""

    def decode(self, source: str) -> tuple[Latin1Data, ...]:
        """The five lists for a text."""
        self.vm.reserve(lua_size(source))
        try:
            root = orjson.loads(source)
        except orjson.JSONDecodeError as error:
            raise Raise(_describe(error), "module") from None
        return tuple(map(Latin1Data, _flatten(root)))


def _flatten(root: Any) -> tuple[list[Any], ...]:
    items: list[Any] = []
    null_places: list[int] = []
    table_places: list[int] = []
    layouts: list[int] = []
    key_list_numbers: dict[tuple[str, ...], int] = {}
    level = [root]
    for depth in range(_DEEPEST + 1):
        next_level: list[Any] = []
        for value in level:
            kind = type(value)
            if kind is str:
                items.append(value.encode())
            elif kind is dict or kind is list:
                if depth == _DEEPEST:
                    raise Raise(_TOO_DEEP, "module")
                items.append(False)
                table_places.append(len(items))
                if kind is dict:
                    layouts.append(key_list_numbers.setdefault(tuple(value), len(key_list_numbers) + 1))
                    next_level += value.values()
                else:
                    layouts.append(-len(value))
                    next_level += value
            elif value is None:
                items.append(False)
                null_places.append(len(items))
            else:
                items.append(value)
        if not next_level:
            break
        level = next_level
    key_lists = [[key.encode() for key in keys] for keys in key_list_numbers]
    return items, null_places, table_places, layouts, key_lists


def _describe(error: orjson.JSONDecodeError) -> str:
    if "depth" in error.msg or "recursion" in error.msg:
        return _TOO_DEEP
    if not error.doc[error.pos :].strip():
        problem = "EOF while parsing a value"
    elif not error.doc[: error.pos].strip():
        problem = "expected value"
    else:
        problem = error.msg
    return f"{problem} at line {error.lineno} column {error.colno}"
