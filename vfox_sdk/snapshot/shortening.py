"""Cut long answers down to a few versions, so that a snapshot stays small and quick whatever the upstream's size.

The plugin is the judge: a way of cutting counts only if the newest versions are still listed and installed as before.
"""

import json
import re
from collections.abc import Callable, Collection, Hashable, Iterator, Sequence
from contextlib import AbstractContextManager
from functools import partial
from typing import Any, NamedTuple
from urllib.parse import unquote, urlsplit

import orjson
from attrs import evolve

from ..hosts import Host
from ..model.platform import ARCHITECTURES, SYSTEMS, Platform
from ..model.text import to_bytes, to_text
from ..observe import Observations, versions
from ..observe.call import Call
from ..observe.runner import TrialRunner, Unfinished
from ..observe.sources import Sources
from ..observe.trial import INSTALL_HOOKS, LISTING_HOOKS, Trial
from ..system.recording.steps import Exchange
from ..system.recording.storage import Recording
from ..system.web.http import Request, Response, Transport

# A shorter answer is kept whole.
_FEWEST_BYTES = 8 * 1024
# What names fewer of the listed versions is not a list of them.
_FEWEST_VERSIONS = 10
_FEWEST_FILES = 100
_MOST_OTHER_FORMS = 3
_NUMBER = re.compile(rb"\d+(?:\.\d+)*")
_ROW_STARTS = (rb"<tr\b", rb"<li\b", rb"<Contents>", rb"<version>", rb"<a\b", rb"(?<=\n)")

# Gives what lives trials with the answers of its keyword `http`.
OpenRunner = Callable[..., AbstractContextManager[TrialRunner]]


class _Cut(NamedTuple):
    """One way to shorten answers."""

    # The numbers of all listed versions, and of those whose entries stay.
    listed: Collection[bytes]
    kept: Collection[bytes]
    # The words of the plugin's source, if fields that it never names go too.
    words: Collection[str] | None = None
    # Finds the name of a file that the plugin takes, whatever its version, if the entries of other files go too.
    files: re.Pattern[bytes] | None = None


class Shortener:
    """A transport that asks `http` once for each good answer, and cuts it once `fit` has found a way."""

    def __init__(self, http: Transport) -> None:
        self._http = http
        self.cut: _Cut | None = None
        self._whole: dict[Hashable, Response] = {}
        self._short: dict[Hashable, Response] = {}

    def __call__(self, request: Request) -> Response:
        key = (request.method, request.url, frozenset(request.headers.items()))
        if key not in self._whole:
            response = self._http(request)
            if request.download or request.method != "GET" or response.status_code != 200:
                return response
            self._whole[key] = evolve(response, body=response.read())
        whole = self._whole[key]
        if self.cut is None or not _is_long(whole):
            return whole
        if key not in self._short:
            headers = [(name, value) for name, value in whole.headers.lines() if name != "Content-Length"]
            self._short[key] = Response(200, _shorten(whole.read(), self.cut), headers)
        return self._short[key]

    def fit(
        self, open_runner: OpenRunner, host: Host, platforms: Sequence[Platform], tools: Sequence[str], size: int
    ) -> None:
        """Find the shortest way that leaves `size` versions in each list, if any list is long."""
        with open_runner(http=self) as runner:
            listings = list(_listings(runner, host, platforms, tools))
            if not (listings and any(map(_is_long, self._whole.values()))):
                return
            expected, urls = _newest(runner, listings, platforms)
        cuts = list(_cuts(listings, runner.outside.sources, size))
        for cut in [*(each._replace(files=_file_names(urls)) for each in cuts if urls), *cuts]:
            self.cut, self._short = cut, {}
            with open_runner(http=self) as runner:
                if _newest(runner, list(_listings(runner, host, platforms, tools)), platforms)[0] == expected:
                    return
        self.cut = None


def with_shorter_outputs(recording: Recording, observations: Observations, size: int) -> Iterator[Recording]:
    """A recording whose listing runs commands, with its long lists cut in each way, the shortest first."""
    listings = [call for record in observations.records for call in record.calls_in("listing") if call.is_real]

    def shorter(text: str, cut: _Cut) -> str:
        return to_text(_shorten(to_bytes(text), cut)) if len(text) > _FEWEST_BYTES else text

    def shorter_exchange(exchange: Exchange, cut: _Cut) -> Exchange:
        whole = "".join(exchange.body)
        if (text := shorter(whole, cut)) == whole:
            return exchange
        return evolve(exchange, body=re.findall(r"[^\n]*\n|[^\n]+", text), content_length=len(to_bytes(text)))

    is_long = any(len(call.versions) >= _FEWEST_VERSIONS and call.commands for call in listings)
    for cut in _cuts(listings, observations.sources, size) if is_long else ():
        cut_text = partial(shorter, cut=cut)
        runs = tuple(evolve(run, steps=tuple(step.map_texts(cut_text) for step in run.steps)) for run in recording.runs)
        exchanges = tuple(shorter_exchange(each, cut) for each in recording.exchanges)
        if (runs, exchanges) != (recording.runs, recording.exchanges):
            yield evolve(recording, runs=runs, exchanges=exchanges)


def _cuts(listings: Sequence[Call], sources: Sources, size: int) -> Iterator[_Cut]:
    source = " ".join(text for file in sources.in_folder() for text in file.tree.tokens.texts)
    listed = [version for call in listings for version in call.versions]
    kept = [version for call in listings for version in _worth_keeping(call.versions, size)]
    for words in ({*re.findall(r"\w+", source), *SYSTEMS, *ARCHITECTURES}, None):
        yield _Cut(_numbers(listed), _numbers(kept), words)


def _is_long(response: Response) -> bool:
    return len(response.read()) > _FEWEST_BYTES


def _worth_keeping(listed: Sequence[str], size: int) -> list[str]:
    sample = versions.sample(listed, size)
    return [*sample, *versions.other_forms(listed, sample)[:_MOST_OTHER_FORMS]]


# What the plugin makes of the answers


def _listings(runner: TrialRunner, host: Host, platforms: Sequence[Platform], tools: Sequence[str]) -> Iterator[Call]:
    """For each tool, its list on the first platform that has one."""
    try:
        (loading,) = runner.live(Trial(host_name=host.name, stage="loading", platform=platforms[0])).calls
        hook = LISTING_HOOKS[bool(tools)]
        for tool in (tools or [""]) if hook in loading.definitions else ():
            calls = (
                runner.live(loading.changed(stage="listing", hook=hook, tool=tool, platform=each)).calls
                for each in platforms
            )
            first = next((made[0] for made in calls if made and (made[0].versions or made[0].want)), None)
            yield from [first] if first and first.versions else ()
    except Unfinished:
        return


def _newest(runner: TrialRunner, listings: list[Call], platforms: Sequence[Platform]) -> tuple[list[object], set[str]]:
    """The head of each list, and what its install gives on each platform. Then the URLs that those installs use."""
    seen: list[object] = []
    urls: set[str] = set()
    for listing in listings:
        trial = listing.changed(stage="install", hook=INSTALL_HOOKS[bool(listing.tool)], version=listing.versions[0])
        seen.append(listing.result[:1] if listing.hook == "Available" else listing.versions[:1])
        try:
            calls = [call for platform in platforms for call in runner.live(trial.changed(platform=platform)).calls]
        except Unfinished:
            calls = []
        seen += (
            (call.verdict, call.downloads, [each.request.url for each in call.exchanges if each.is_package])
            for call in calls
        )
        urls.update(url for call in calls for url in call.urls)
    return seen, urls


# Cutting


def _numbers(listed: Sequence[str]) -> set[bytes]:
    found = (max(_NUMBER.findall(version.encode(errors="replace")), key=len, default=None) for version in listed)
    return set(filter(None, found))


def _file_names(urls: Collection[str]) -> re.Pattern[bytes]:
    names = {to_bytes(unquote(urlsplit(url).path.rpartition("/")[2])) for url in urls} - {b""}
    forms = (rb"[\d.]+".join(map(re.escape, _NUMBER.split(name))) for name in names)
    return re.compile(rb"(?<![\w.-])(?:%s)(?![\w./-])" % b"|".join(forms))


def _shorten(body: bytes, cut: _Cut) -> bytes:
    try:
        document = _shorten_data(orjson.loads(body), cut)
    except (orjson.JSONDecodeError, orjson.JSONEncodeError, RecursionError):
        return _shorten_text(body, cut)
    # A plugin that reads JSON with patterns counts on its spaces.
    separators = (", ", ": ") if b'": ' in body[:1024] else (",", ":")
    return json.dumps(document, ensure_ascii=False, separators=separators).encode()


def _shorten_data(value: Any, cut: _Cut) -> Any:
    if isinstance(value, list):
        entries = [_shorten_data(value[place], cut) for place in _kept_places(value, cut)]
        is_filler = cut.words and len(entries) == 1 < len(value) and not _names_a_kept_one(orjson.dumps(entries), cut)
        return _hollowed(entries) if is_filler else entries
    if not isinstance(value, dict):
        return value
    items = list(value.items())
    items = [items[place] for place in _kept_places(items, cut)]
    if cut.words and any(key in cut.words for key, _ in items):
        # Any other key may be a version or a platform, which the plugin builds from parts.
        items = [(key, item) for key, item in items if key in cut.words or not re.fullmatch("[A-Za-z_]+", key)]
    return {key: _shorten_data(item, cut) for key, item in items}


def _hollowed(value: Any) -> Any:
    """The entry that only keeps its page from being empty needs no more than one item in each of its lists."""
    if isinstance(value, dict):
        return {key: _hollowed(item) for key, item in value.items()}
    return [_hollowed(item) for item in value[:1]] if isinstance(value, list) else value


def _shorten_text(body: bytes, cut: _Cut) -> bytes:
    for start in _ROW_STARTS:
        rows = re.split(b"(?=" + start + b")", body)
        if len(rows) > _FEWEST_VERSIONS and len(places := _kept_places(rows, cut)) < len(rows):
            # The last row has the end of the page too.
            return b"".join(rows[place] for place in sorted({*places, len(rows) - 1}))
    return body


def _kept_places(entries: Sequence[Any], cut: _Cut) -> Sequence[int]:
    """Of a list of versions, the entries that name a kept one, and the first, so that no page is empty.

    Of a long list of files, those that the plugin takes. Of any other list, all.
    """
    if len(entries) < _FEWEST_VERSIONS:
        return range(len(entries))
    texts = [entry if isinstance(entry, bytes) else orjson.dumps(entry) for entry in entries]
    named = [next((each[0] for each in _NUMBER.finditer(text) if each[0] in cut.listed), None) for text in texts]
    if len(set(named)) < _FEWEST_VERSIONS:
        finds_file = cut.files.search if cut.files and len(entries) >= _FEWEST_FILES else None
        return [place for place, text in enumerate(texts) if finds_file and finds_file(text)] or range(len(entries))
    # Text has rows that are no entries, such as a table's head. In data, those are entries that the plugin skips.
    is_frame = [isinstance(entry, bytes) and not re.search(rb"\d\.\d", entry) for entry in entries]
    return [
        place
        for place, text in enumerate(texts)
        if place == 0 or (is_frame[place] and not named[place]) or _names_a_kept_one(text, cut)
    ]


def _names_a_kept_one(text: bytes, cut: _Cut) -> bool:
    numbers = (re.escape(number) for number in cut.kept if number in text)
    return any(re.search(rb"%s(?<![\d.]%s)(?!\.?\d)" % (number, number), text) for number in numbers)
