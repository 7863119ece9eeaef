"""Find known values in a text, and put masks in their place."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache

from .credentials import MASK, Span
from .text import json_string, lua_string, to_bytes

# A shorter value would also be found where it is not meant.
SHORTEST_SECRET = 8
# Up to this many values, a search for each is quicker than one pass over the text.
_FEW_VALUES = 32
_SIGN = r"[^A-Za-z0-9._-]"


def replace_spans(text: str, spans: Iterable[Span], mask_for: Callable[[str], str] = lambda value: MASK) -> str:
    """Put a mask in the place of each span. Spans that overlap share one."""
    pieces, position = [], 0
    for start, end in sorted(spans, key=lambda span: (span[0], -span[1])):
        if start >= position:
            pieces += [text[position:start], mask_for(text[start:end])]
        position = max(position, end)
    return "".join(pieces) + text[position:]


def fits_masked(text: str, masked: str) -> bool:
    """Whether a text is the masked one, with anything in the place of each mask."""
    if MASK not in masked:
        return text == masked
    return re.fullmatch(".*".join(map(re.escape, re.split(rf"{MASK}(?:-[0-9a-f]{{8}})?", masked))), text) is not None


@lru_cache(maxsize=256)
def _with_any_escapes(value: str) -> str:
    """A pattern for a value in which any sign may be escaped, for a URL or for a shell."""

    def spellings(sign: re.Match[str]) -> str:
        in_url = "".join(f"%{byte:02X}" for byte in to_bytes(sign[0]))
        return rf"(?:(?i:{in_url})|'?\\{re.escape(sign[0])}'?|{re.escape(sign[0])})"

    return re.sub(_SIGN, spellings, value).replace(".", r"\.")


class KnownValues:
    """A set of strings that can all be found in a text, in a time that does not grow with their number."""

    def __init__(self) -> None:
        self._values: set[str] = set()
        self._lengths_by_start: dict[str, set[int]] = {}
        # Hosts, plugins and shells each escape another share of the signs in a value.
        self._with_signs: list[str] = []

    def add(self, value: str) -> None:
        """Add a value, in each spelling that a URL, JSON or Lua may give it."""
        if value in self._values:
            return
        from urllib.parse import quote, unquote

        plain = unquote(value.replace("\\/", "/"))
        if len(plain) >= SHORTEST_SECRET and len(self._with_signs) < _FEW_VALUES and re.search(_SIGN, plain):
            self._with_signs.append(plain)
        spellings = {value, plain, quote(to_bytes(plain), safe=""), plain.replace("/", "\\/"), json_string(plain)[1:-1]}
        for spelling in (*spellings, lua_string(plain)[1:-1]):
            if len(spelling) >= SHORTEST_SECRET:
                self._values.add(spelling)
                self._lengths_by_start.setdefault(spelling[:SHORTEST_SECRET], set()).add(len(spelling))

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def find(self, text: str) -> Iterator[Span]:
        """Each place where the text has one of the values."""
        if self._with_signs and ("%" in text or "\\" in text):
            for value in self._with_signs:
                yield from (found.span() for found in re.finditer(_with_any_escapes(value), text))
        if len(self._values) <= _FEW_VALUES:
            for value in self._values:
                start = text.find(value)
                while start >= 0:
                    yield start, start + len(value)
                    start = text.find(value, start + len(value))
            return
        lengths_by_start = self._lengths_by_start
        for start in range(len(text) - SHORTEST_SECRET + 1):
            for length in lengths_by_start.get(text[start : start + SHORTEST_SECRET], ()):
                if start + length <= len(text) and text[start : start + length] in self._values:
                    yield start, start + length
