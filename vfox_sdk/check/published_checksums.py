"""Whether an answer of the upstream holds the checksum of a file."""

import re
from collections.abc import Collection, Iterator
from typing import Any
from urllib.parse import unquote

import orjson

from ..lua.checksum_files import checksum_in
from ..model.platform import Platform
from ..model.text import to_bytes
from ..observe import Exchange
from ..observe.platforms import names_platform

_HEX = r"(?:[0-9a-fA-F]{128}|[0-9a-fA-F]{64}|[0-9a-fA-F]{40}|[0-9a-fA-F]{32})"
_IS_DIGEST = re.compile(rf"(?i:(?:sha-?\d+|md5):)?{_HEX}").fullmatch
# One within a URL or an attribute is a commit or an id.
_DIGEST_IN_TEXT = re.compile(rf"(?<![^\s,;:|>=]){_HEX}(?![^\s,;|<])")
_PAGE_OR_JSON = re.compile(rb"</|\A\W*[\[{]")
_END_OF_ROW = re.compile(r"\n|</tr>|</li>")
_LONGEST_ROW = 1000
_CHECKSUM_KEY = re.compile(r"(?i)sha-?_?(1|256|512)|shasum|md5|checksum|digest|^hash(es)?$")
_OWN_FILE_SUFFIX = re.compile(r"(?i)\.(sha1|sha256|sha512|md5)(sum)?(\.txt)?")


class PublishedChecksums:
    """Reads each answer once for each version, however many calls got it."""

    def __init__(self) -> None:
        self._documents: dict[bytes, Any] = {}
        self._names: dict[tuple[bytes, str], frozenset[str]] = {}

    def has(self, exchange: Exchange, download_url: str, version: str) -> bool:
        """Whether the answer has a checksum for the file at that URL."""
        if not exchange.response or exchange.status != 200:
            return False
        url, body = exchange.request.url, exchange.response.read()
        if url.startswith(download_url) and _OWN_FILE_SUFFIX.fullmatch(url.removeprefix(download_url)):
            return bool(checksum_in(body, _file_name(download_url), is_own=True))
        name = _file_name(download_url)
        # A last segment such as `download` or `1.2.3` does not tell one file from another.
        if re.fullmatch(r"\w*|v?[\d.]+", name):
            return False
        if not _PAGE_OR_JSON.search(body):
            return to_bytes(name) in body.replace(b"\0", b"") and bool(checksum_in(body, name))
        # Other versions may have a file of the same name.
        return name in self._files_in(body, "" if version in name or version in url else version)

    def has_for_platform(self, exchange: Exchange, platform: Platform, used: Collection[str]) -> bool:
        """Whether a JSON object that gave other platforms their checksums, `used`, has one more for this platform."""
        body = exchange.response.read() if exchange.response else b""
        if not any(digest.encode() in body for digest in used):
            return False
        for record in _objects_in(self._document(body)):
            digests = {key: _digest_of(item) for key, item in record.items()}
            if any(digest in used for digest in digests.values()):
                unused = (key for key, digest in digests.items() if digest and digest not in used)
                # A key with a dot is the name of another file.
                return any("." not in key and names_platform(key, platform) for key in unused)
        return False

    def _document(self, body: bytes) -> Any:
        """The answer as JSON, or None if it is none."""
        if body not in self._documents:
            try:
                self._documents[body] = orjson.loads(body)
            except orjson.JSONDecodeError:
                self._documents[body] = None
        return self._documents[body]

    def _files_in(self, body: bytes, version: str) -> frozenset[str]:
        """The files that have a checksum. With a `version`, only the parts of JSON that are about it count."""
        if (body, version) not in self._names:
            document = self._document(body)
            if document is None:
                paths = _in_page(body.decode("latin-1"))
            else:
                paths = _in_json(list(_parts_about(document, version)) if version else document)
            self._names[body, version] = frozenset(map(_file_name, paths))
        return self._names[body, version]


def _file_name(path: str) -> str:
    return unquote(re.split("[?#]", path)[0].rpartition("/")[2])


def _in_page(text: str) -> Iterator[str]:
    """The words of each line, or row of a table, that has one checksum."""
    for row in _END_OF_ROW.split(text):
        digests = _DIGEST_IN_TEXT.findall(row) if len(row) <= _LONGEST_ROW else []
        words = re.findall(r"""[^\s,;:|<>()*"']+""", row) if len(digests) == 1 else []
        # Among other words, a short one is more often a commit or an ETag.
        if words and (len(words) == 2 or len(digests[0]) >= 64 or re.search("(?i)sha-?1|md5", row)):
            yield from words


def _objects_in(root: Any) -> Iterator[dict[str, Any]]:
    pending = [root]
    while pending:
        value = pending.pop()
        if isinstance(value, list):
            pending += value
        elif isinstance(value, dict):
            yield value
            pending += value.values()


def _parts_about(root: Any, version: str) -> Iterator[Any]:
    """Each object that has the version as a value, and each value that has it as its key."""
    names = (version, f"v{version}")
    for record in _objects_in(root):
        yield from (record[name] for name in names if name in record)
        if any(value in names for value in record.values()):
            yield record


def _in_json(root: Any) -> Iterator[str]:
    """Each key whose value is a checksum or has one, and each text that stands beside a checksum."""
    for record in _objects_in(root):
        if _digest_of(record):
            yield from (item for item in record.values() if isinstance(item, str))
        yield from (key for key, item in record.items() if _digest_of(item))


def _digest_of(value: Any) -> str | None:
    """The hex of a checksum, or of an object's field such as `sha256`, or of one such as `checksums` that has some."""
    if isinstance(value, str):
        return value.rpartition(":")[2].lower() if _IS_DIGEST(value) else None
    fields = (item for key, item in value.items() if _CHECKSUM_KEY.search(key)) if isinstance(value, dict) else ()
    texts = (text for item in fields for text in (item.values() if isinstance(item, dict) else [item]))
    return next(filter(None, (_digest_of(text) for text in texts if isinstance(text, str))), None)
