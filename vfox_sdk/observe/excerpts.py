"""Cut a long JSON list down to what one version needs, so that a call need not read all the others."""

import re
from typing import Any

import orjson
from attrs import evolve

from ..system.web.http import Response

# Anything smaller costs a call little, and is always served whole.
_FEWEST_BYTES = 64 * 1024
_FEWEST_ENTRIES = 50
# A shorter list may be a page, which a plugin takes for the last unless it is full.
_LONGEST_PAGE = 200
_DEEPEST_LIST = 3
_ENTRIES_AT_EACH_END = 3
_GAP = "\0the entries stand here\0"


class _LongList:
    """A JSON document as the text before its long list or object, that of each entry, and the text after."""

    def __init__(self, document: Any, holder: dict[str, Any], key: str) -> None:
        entries = holder[key]
        self._entries = _texts_of(entries)
        is_page = len(entries) < _LONGEST_PAGE
        self._fillers = _texts_of(map(hollowed, entries)) if is_page else [b""] * len(entries)
        holder[key] = _GAP
        before, _, after = orjson.dumps(document["root"]).partition(orjson.dumps(_GAP))
        opener, closer = (b"{", b"}") if isinstance(entries, dict) else (b"[", b"]")
        self._before, self._after = before + opener, closer + after

    def excerpt(self, version: re.Pattern[bytes]) -> bytes:
        middle = range(_ENTRIES_AT_EACH_END, len(self._entries) - _ENTRIES_AT_EACH_END)
        entries = enumerate(zip(self._entries, self._fillers, strict=True))
        kept = (whole if place not in middle or version.search(whole) else filler for place, (whole, filler) in entries)
        return self._before + b",".join(filter(None, kept)) + self._after


def _texts_of(entries: Any) -> list[bytes]:
    if isinstance(entries, dict):
        return [orjson.dumps({name: value})[1:-1] for name, value in entries.items()]
    return list(map(orjson.dumps, entries))


def hollowed(value: Any) -> Any:
    """An entry that only fills its page needs no more than one item in each of its lists."""
    if isinstance(value, dict):
        return {key: hollowed(item) for key, item in value.items()}
    return [hollowed(item) for item in value[:1]] if isinstance(value, list) else value


class Excerpts:
    """Reads each long answer once."""

    def __init__(self) -> None:
        self._lists: dict[bytes, _LongList | None] = {}
        self._excerpts: dict[tuple[bytes, str], bytes] = {}

    def of(self, response: Response, version: str) -> Response:
        """The answer with only its ends and the entries that name the version whole. Else the same one."""
        body = response.read()
        if len(body) < _FEWEST_BYTES:
            return response
        if body not in self._lists:
            self._lists[body] = _find_long_list(body)
        if long_list := self._lists[body]:
            if (body, version) not in self._excerpts:
                self._excerpts[body, version] = long_list.excerpt(spellings_of(version))
            excerpt = self._excerpts[body, version]
            return evolve(response, body=excerpt, content_length=len(excerpt))
        return response


def spellings_of(version: str) -> re.Pattern[bytes]:
    """Finds a version as an upstream may write it: `1.2.0` in `v1.2` and in `R_1_2_0` too."""
    parts = re.split(rb"[._+-]", version.encode(errors="replace"))
    parts = parts[:2] if parts[2:] == [b"0"] else parts
    # A bare number would be found in every checksum, so it is taken with what follows it in a version.
    ending = rb'[._+"-]' if version.isdigit() else rb"(?!\d)"
    return re.compile(b"[._+-]".join(map(re.escape, parts)) + ending)


def _find_long_list(body: bytes) -> _LongList | None:
    try:
        document = {"root": orjson.loads(body)}
        holders = [document]
        for _ in range(_DEEPEST_LIST):
            inner = [
                (holder, key) for holder in holders for key, value in holder.items() if isinstance(value, list | dict)
            ]
            for holder, key in inner:
                if len(holder[key]) >= (_FEWEST_ENTRIES if isinstance(holder[key], list) else _LONGEST_PAGE):
                    return _LongList(document, holder, key)
            holders = [holder[key] for holder, key in inner if isinstance(holder[key], dict)]
    except (orjson.JSONDecodeError, orjson.JSONEncodeError, RecursionError):
        pass
    return None
