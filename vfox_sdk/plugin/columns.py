"""A long list of flat records, as `columns.lua` hands it over."""

from collections.abc import Iterable
from itertools import repeat
from typing import Any

import attrs

from ..model.shapes import lua_key

PART = "plugin/columns"
_SEPARATOR, _ABSENT = "\0", "\1"


class Columns:
    """The values of each key, one for each record."""

    def __init__(self, joined: dict[str, str]) -> None:
        self._values = {key: text.split(_SEPARATOR) for key, text in joined.items()}

    def as_dicts(self) -> list[dict[str, str]]:
        """The records, each with the keys that it had."""
        records: list[dict[str, str]] = [{} for _ in next(iter(self._values.values()))]
        for key, column in self._values.items():
            for record, value in zip(records, column, strict=True):
                if value != _ABSENT:
                    record[key] = value
        return records

    def as_instances(self, cls: type) -> tuple[Any, ...]:
        """The records as instances of an attrs class with no default factories, in half the time that cattrs takes."""
        return tuple(map(cls, *map(self._arguments, attrs.fields(cls))))

    def _arguments(self, field: "attrs.Attribute[Any]") -> Iterable[Any]:
        column = self._values.get(lua_key(field))
        if column is None:
            return repeat(field.default)
        return [field.default if value == _ABSENT else value for value in column]
