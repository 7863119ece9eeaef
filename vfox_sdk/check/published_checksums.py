"""Whether an answer of the upstream holds the checksum of a file."""

import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote

import orjson

from ..observe import Exchange

_DIGEST = r"(?<![0-9a-zA-Z])(?:[0-9a-fA-F]{128}|[0-9a-fA-F]{64}|[0-9a-fA-F]{40}|[0-9a-fA-F]{32})(?![0-9a-zA-Z])"
_IS_DIGEST = re.compile(rf"(?:\w+:)?{_DIGEST}").fullmatch
# As sha256sum writes a line, as BSD's tools do, and with the name first.
_LINES = (
    re.compile(rf"(?m)^\s*{_DIGEST}[ \t]+\*?(\S+)"),
    re.compile(rf"(?m)^\w+ ?\((\S+)\) ?= ?{_DIGEST}"),
    re.compile(rf"(?m)^(\S+?)[:,]?[ \t]+{_DIGEST}\s*$"),
)
_CHECKSUM_KEY = re.compile(r"(?i)sha-?_?(1|256|512)|shasum|md5|checksum|digest|^hash(es)?$")
_OWN_FILE_SUFFIX = re.compile(r"(?i)\.(sha1|sha256|sha512|md5)(sum)?(\.txt)?")


class PublishedChecksums:
    """Reads each answer once, however many calls got it."""

    def __init__(self) -> None:
        self._names: dict[bytes, frozenset[str]] = {}

    def has(self, exchange: Exchange, download_url: str) -> bool:
        """Whether the answer has a checksum for the file at that URL."""
        if not exchange.response or exchange.status != 200:
            return False
        url, body = exchange.request.url, exchange.response.read()
        if url.startswith(download_url) and _OWN_FILE_SUFFIX.fullmatch(url.removeprefix(download_url)):
            return bool(re.search(_DIGEST.encode(), body))
        if body not in self._names:
            self._names[body] = frozenset(map(_file_name, _files_with_checksum(body)))
        # A last segment such as `download` or `1.2.3` does not tell one file from another.
        name = _file_name(download_url)
        return name in self._names[body] and not re.fullmatch(r"\w*|v?[\d.]+", name)


def _file_name(path: str) -> str:
    return unquote(re.split("[?#]", path)[0].rpartition("/")[2])


def _files_with_checksum(body: bytes) -> Iterator[str]:
    try:
        return _in_json(orjson.loads(body))
    except orjson.JSONDecodeError:
        text = body.decode("latin-1")
        return (name for pattern in _LINES for name in pattern.findall(text))


def _in_json(root: Any) -> Iterator[str]:
    """Each key whose value is a checksum or has one, and each text that stands beside a checksum."""
    pending = [root]
    while pending:
        value = pending.pop()
        if isinstance(value, list):
            pending += value
        elif isinstance(value, dict):
            if _has_checksum(value):
                yield from (item for item in value.values() if isinstance(item, str))
            for key, item in value.items():
                if isinstance(item, dict | list):
                    pending.append(item)
                if _has_checksum(item) if isinstance(item, dict) else isinstance(item, str) and _IS_DIGEST(item):
                    yield key


def _has_checksum(record: dict[str, Any]) -> bool:
    """A field such as `sha256`, or one such as `checksums` that holds them."""
    values = (value for key, value in record.items() if _CHECKSUM_KEY.search(key))
    texts = (text for value in values for text in (value.values() if isinstance(value, dict) else [value]))
    return any(isinstance(text, str) and _IS_DIGEST(text) for text in texts)
