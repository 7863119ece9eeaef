"""Take entries and fields out of a list of versions, in whatever form an upstream writes it."""

import json
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from typing import Any, NamedTuple

import orjson

from ..model.text import to_bytes
from ..observe.excerpts import hollowed

# What names fewer of the listed versions is not a list of them.
FEWEST_VERSIONS = 10
NUMBER = re.compile(rb"\d+(?:\.\d+)*")

_FEWEST_FILES = 100
_LONGEST_PROSE = 200
# What may start an entry in text: a tag after one of its kind, an object's first key, a line's first word, a link.
_ROW_STARTS = (
    re.compile(rb"</([\w:-]+)>\s*(<\1)\b"),
    re.compile(rb'[},]\s*(\{\s*"[A-Za-z_]+"\s*:)'),
    re.compile(rb"(\n[ \t]*[^\s\d]{1,20})"),
    re.compile(rb"(<a |\n|,)"),
)


class Cut(NamedTuple):
    """One way to shorten answers."""

    # Finds what may be a version's name. Then the names of all listed versions, and of those whose entries stay.
    name: re.Pattern[bytes]
    listed: Collection[bytes]
    kept: Collection[bytes]
    # The words of the plugin's source, if fields that it never names go too.
    words: Collection[str] | None = None
    # Finds the name of a file that the plugin takes, whatever its version, if the entries of other files go too.
    files: re.Pattern[bytes] | None = None
    keeps_prose: bool = True

    def named_in(self, text: bytes) -> list[bytes]:
        """The listed versions that a text names, in its order and once each."""
        return [name for name in dict.fromkeys(self.name.findall(text)) if name in self.listed]


def cuts_by_name(listed: Sequence[str], kept: Sequence[str]) -> Iterator[Cut]:
    """A version is known by its longest number. Where many share that, as dates and builds do, all its digits count."""
    patterns, texts = [NUMBER], set(map(to_bytes, listed))
    if len(_names(NUMBER, listed)) * 2 < len(texts):
        cores = {found[0] for text in texts if (found := re.search(rb"\d(.*\d)?", text))}
        forms = {rb"\d+".join(map(re.escape, re.split(rb"\d+", core))) for core in cores}
        patterns.insert(0, re.compile(b"|".join(sorted(forms, key=lambda form: (-len(form), form)))))
    for pattern in patterns if any(re.search(rb"\d", text) for text in texts) else ():
        yield Cut(pattern, _names(pattern, listed), _names(pattern, kept))


def _names(pattern: re.Pattern[bytes], versions: Sequence[str]) -> set[bytes]:
    return {max(found, key=len) for version in versions if (found := pattern.findall(to_bytes(version)))}


def shorten(body: bytes, cut: Cut) -> bytes:
    """What is left of an answer."""
    try:
        whole = orjson.loads(body)
        document = _shorten_data(whole, cut)
    except (orjson.JSONDecodeError, orjson.JSONEncodeError, RecursionError):
        return _shorten_text(body, cut)
    # A plugin that reads JSON with patterns counts on its spaces.
    separators = (", ", ": ") if b'": ' in body[:1024] else (",", ":")
    return body if document == whole else json.dumps(document, ensure_ascii=False, separators=separators).encode()


def _shorten_data(value: Any, cut: Cut) -> Any:
    if isinstance(value, list):
        entries = [_shorten_data(entry, cut) for entry in _kept(value, cut)]
        is_filler = cut.words and len(entries) == 1 < len(value)
        is_filler = is_filler and not any(name in cut.kept for name in cut.named_in(orjson.dumps(entries)))
        return hollowed(entries) if is_filler else entries
    if isinstance(value, str) and not cut.keeps_prose and " " in value:
        return value[:_LONGEST_PROSE]
    if not isinstance(value, dict):
        return value
    items = _kept(list(value.items()), cut)
    if cut.words and any(key in cut.words for key, _ in items):
        # Any other key may be a version or a platform, which the plugin builds from parts.
        items = [(key, item) for key, item in items if key in cut.words or not re.fullmatch("[A-Za-z_]+", key)]
    return {key: _shorten_data(item, cut) for key, item in items}


def _shorten_text(body: bytes, cut: Cut) -> bytes:
    """The entries are the longest rows that still tell most versions apart, or that make a long list of files."""
    version_count = len(cut.named_in(body))
    lists_files = version_count < FEWEST_VERSIONS
    fewest = _FEWEST_FILES if lists_files else version_count * 3 // 4
    starts = Counter(found[pattern.groups] for pattern in _ROW_STARTS for found in pattern.finditer(body))
    for start in sorted((start for start in starts if starts[start] >= fewest), key=starts.__getitem__):
        ending = rb"(?![\w:-])" if start.startswith(b"<") and start != b"<a " else b""
        *rows, last = re.split(b"(?=%s%s)" % (re.escape(start), ending), body)
        if lists_files or len({frozenset(cut.named_in(row)) for row in rows}) >= fewest:
            # The last row has the end of the page too.
            return b"".join([*_kept(rows, cut), last])
    return body


def _kept(entries: list[Any], cut: Cut) -> list[Any]:
    """Of a list of versions, the entries that name a kept one, and the first, so that no page is empty.

    Of a long list of files, those that the plugin takes. Of any other list, all.
    """
    if len(entries) < FEWEST_VERSIONS:
        return entries
    texts = [entry if isinstance(entry, bytes) else orjson.dumps(entry) for entry in entries]
    named = list(map(cut.named_in, texts))
    # A number that most entries have is something else there, such as the version of a dependency.
    counts = Counter(name for names in named for name in names)
    named = [[name for name in names if counts[name] * 2 <= len(entries)] for names in named]
    if len({names[0] for names in named if names}) < FEWEST_VERSIONS:
        finds_file = cut.files.search if cut.files and len(entries) >= _FEWEST_FILES else None
        return [entry for entry, text in zip(entries, texts, strict=True) if finds_file and finds_file(text)] or entries

    def stays(entry: Any, names: list[bytes]) -> bool:
        # Text has rows that are no entries, such as a table's head. In data, those are entries that the plugin skips.
        is_frame = isinstance(entry, bytes) and not names and not re.search(rb"\d\.\d", entry)
        return is_frame or any(name in cut.kept for name in names)

    return [entry for place, entry in enumerate(entries) if place == 0 or stays(entry, named[place])]
