"""An option's value as mise spells it in a variable, which is TOML's way."""

import json
import re
from collections.abc import Mapping
from decimal import Decimal
from typing import Any


def numbers_as_text(options: Mapping[str, Any]) -> dict[str, Any]:
    """A tool's options, ready to cross into Lua, which would turn 2.0 into 2."""
    return {key: toml_text(value) if type(value) in (int, float) else value for key, value in options.items()}


def toml_text(value: Any) -> str:
    """A value on one line."""
    if isinstance(value, Mapping):
        pairs = ", ".join(f"{_key(str(key))} = {toml_text(item)}" for key, item in value.items())
        return f"{{ {pairs} }}" if pairs else "{}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(toml_text, value)) + "]"
    if isinstance(value, float):
        digits = format(Decimal(repr(value)), "f").lower().replace("infinity", "inf")
        return f"{digits}.0" if digits[-1].isdigit() and "." not in digits else digits
    if isinstance(value, str):
        return _string(value)
    return str(value).lower() if isinstance(value, bool) else str(value)


def _key(key: str) -> str:
    return key if re.fullmatch(r"[A-Za-z0-9_-]+", key) else _string(key)


def _string(text: str) -> str:
    """Single quotes are chosen where they spare an escape."""
    if re.search(r'["\\]', text) and not re.search(r"[\x00-\x1f\x7f']", text):
        return f"'{text}'"
    return json.dumps(text, ensure_ascii=False)
