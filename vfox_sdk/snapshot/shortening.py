"""Cut long answers down to a few versions, so that a snapshot stays small and quick whatever the upstream's size.

The plugin is the judge: a way of cutting counts only if the newest versions are still listed and installed as before.
"""

import re
from collections.abc import Callable, Collection, Hashable, Iterator, Sequence
from contextlib import AbstractContextManager, suppress
from functools import partial
from urllib.parse import unquote, urlsplit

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
from .cutting import FEWEST_VERSIONS, NUMBER, Cut, cuts_by_name, shorten

# A listing that reads less is kept whole, and so is any other answer that is shorter.
_FEWEST_BYTES = 8 * 1024
_MOST_OTHER_FORMS = 3

# Gives what lives trials with the answers of its keyword `http`.
OpenRunner = Callable[..., AbstractContextManager[TrialRunner]]


class Shortener:
    """A transport that asks `http` once for each good answer, and cuts it once `fit` has found a way."""

    def __init__(self, http: Transport) -> None:
        self._http = http
        self.cut: Cut | None = None
        self._whole: dict[Hashable, Response] = {}
        self._short: dict[Hashable, Response] = {}
        self._of_listing: set[Hashable] = set()

    def __call__(self, request: Request) -> Response:
        key = (request.method, request.url, frozenset(request.headers.items()))
        if key not in self._whole:
            response = self._http(request)
            if request.download or request.method != "GET" or response.status_code != 200:
                return response
            self._whole[key] = evolve(response, body=response.read())
        whole = self._whole[key]
        if self.cut is None or not (key in self._of_listing or len(whole.read()) > _FEWEST_BYTES):
            return whole
        if key not in self._short:
            headers = [(name, value) for name, value in whole.headers.lines() if name != "Content-Length"]
            self._short[key] = Response(200, shorten(whole.read(), self.cut), headers)
        return self._short[key]

    def fit(
        self, open_runner: OpenRunner, host: Host, platforms: Sequence[Platform], tools: Sequence[str], size: int
    ) -> None:
        """Find the shortest way that leaves `size` versions in each list, if listing reads much."""
        start, lists = partial(open_runner, http=self), partial(_listings, host, platforms, tools)
        count = self._fit_to(start, partial(lists, all_lists=False), platforms, size)
        # Reading a whole list takes long, so each platform does that only if their short lists differ.
        with start() as runner:
            differ = self.cut and len(list(lists(runner))) > count
        if differ:
            self._fit_to(start, lists, platforms, size)

    def _fit_to(
        self,
        start: OpenRunner,
        lists: Callable[[TrialRunner], Iterator[Call]],
        platforms: Sequence[Platform],
        size: int,
    ) -> int:
        """Set `cut` for the lists that this function makes, and give their number."""
        self.cut = None
        with start() as runner:
            listings = list(lists(runner))
            self._of_listing = set(self._whole)
            if not listings or sum(len(each.read()) for each in self._whole.values()) <= _FEWEST_BYTES:
                return len(listings)
            expected, urls = _newest(runner, listings, platforms)
        for cut in _cuts(listings, runner.outside.sources, size, urls):
            self.cut, self._short = cut, {}
            with start() as runner:
                if _newest(runner, list(lists(runner)), platforms)[0] == expected:
                    break
        else:
            self.cut = None
        return len(listings)


def with_shorter_outputs(recording: Recording, observations: Observations, size: int) -> Iterator[Recording]:
    """A recording whose listing runs commands, with its long lists cut in each way, the shortest first."""
    listings = [call for record in observations.records for call in record.calls_in("listing") if call.is_real]

    def shorter(text: str, cut: Cut) -> str:
        return to_text(shorten(to_bytes(text), cut)) if len(text) > _FEWEST_BYTES else text

    def shorter_exchange(exchange: Exchange, cut: Cut) -> Exchange:
        whole = "".join(exchange.body)
        if (text := shorter(whole, cut)) == whole:
            return exchange
        return evolve(exchange, body=re.findall(r"[^\n]*\n|[^\n]+", text), content_length=len(to_bytes(text)))

    is_long = any(len(call.versions) >= FEWEST_VERSIONS and call.commands for call in listings)
    for cut in _cuts(listings, observations.sources, size) if is_long else ():
        cut_text = partial(shorter, cut=cut)
        runs = tuple(evolve(run, steps=tuple(step.map_texts(cut_text) for step in run.steps)) for run in recording.runs)
        exchanges = tuple(shorter_exchange(each, cut) for each in recording.exchanges)
        if (runs, exchanges) != (recording.runs, recording.exchanges):
            yield evolve(recording, runs=runs, exchanges=exchanges)


def _cuts(listings: Sequence[Call], sources: Sources, size: int, urls: Collection[str] = ()) -> Iterator[Cut]:
    """The shortest first. The last ones keep each version, for a plugin that takes a short page for the last."""
    source = " ".join(text for file in sources.in_folder() for text in file.tree.tokens.texts)
    words, files = {*re.findall(r"\w+", source), *SYSTEMS, *ARCHITECTURES}, _file_names(urls)
    listed = [version for call in listings for version in call.versions]
    kept = [version for call in listings for version in _worth_keeping(call.versions, size)]
    for cut in (*cuts_by_name(listed, kept), *cuts_by_name(listed, listed)):
        yield cut._replace(words=words, files=files, keeps_prose=False)
        for taken in dict.fromkeys((files, None)):
            yield from (cut._replace(words=words, files=taken), cut._replace(files=taken))


def _file_names(urls: Collection[str]) -> re.Pattern[bytes] | None:
    names = {to_bytes(unquote(urlsplit(url).path.rpartition("/")[2])) for url in urls} - {b""}
    forms = (rb"[\d.]+".join(map(re.escape, NUMBER.split(name))) for name in names)
    return re.compile(rb"(?<![\w.-])(?:%s)(?![\w./-])" % b"|".join(forms)) if names else None


def _worth_keeping(listed: Sequence[str], size: int) -> list[str]:
    sample = versions.sample(listed, size)
    return [*sample, *versions.other_forms(listed, sample)[:_MOST_OTHER_FORMS]]


# What the plugin makes of the answers


def _listings(
    host: Host, platforms: Sequence[Platform], tools: Sequence[str], runner: TrialRunner, *, all_lists: bool = True
) -> Iterator[Call]:
    """Each list that a tool has on some platform, or else only its first."""
    try:
        (loading,) = runner.live(Trial(host_name=host.name, stage="loading", platform=platforms[0])).calls
        hook = LISTING_HOOKS[bool(tools)]
        for tool in (tools or [""]) if hook in loading.definitions else ():
            lists: dict[tuple[str, ...], Call] = {}
            for platform in platforms:
                trial = loading.changed(stage="listing", hook=hook, tool=tool, platform=platform)
                for call in (call for call in runner.live(trial).calls if call.versions):
                    lists.setdefault(tuple(call.versions), call)
                if lists and not all_lists:
                    break
            yield from lists.values()
    except Unfinished:
        return


def _newest(runner: TrialRunner, listings: list[Call], platforms: Sequence[Platform]) -> tuple[set[str], set[str]]:
    """The head of each list, and what its install gives on each platform. Then the URLs that those installs use."""
    seen = {repr(listing.result[:1] if listing.hook == "Available" else listing.versions[:1]) for listing in listings}
    urls: set[str] = set()
    for (tool, version), listing in {(each.tool, each.versions[0]): each for each in listings}.items():
        trial = listing.changed(stage="install", hook=INSTALL_HOOKS[bool(tool)], version=version)
        with suppress(Unfinished):
            for call in (call for each in platforms for call in runner.live(trial.changed(platform=each)).calls):
                packages = [each.request.url for each in call.exchanges if each.is_package]
                seen.add(repr((tool, version, call.platform, call.verdict, call.downloads, packages)))
                urls.update(call.urls)
    return seen, urls
