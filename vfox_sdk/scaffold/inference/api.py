"""Read a repository, its releases and its tags from a forge's API."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any
from urllib.parse import urljoin, urlsplit

import orjson

from ...model.errors import InputError, TransportError
from ...model.text import printable
from ...system.web.http import Response
from ...system.web.outages import is_rate_limit
from .downloads import Downloads
from .forges import GITHUB, Place, places_of, text
from .repositories import Listing, Release, Repository

# GitHub lists no more.
_MOST_RELEASES = 1000
_MOST_PAGES = 40
# A server that gives up on a page of releases may still give a smaller one.
_SMALLER_PAGES = (25, 5)
_TIMED_OUT = (502, 504)
_NEXT_LINK = re.compile(r'<([^>]*)>[^<]*?rel *= *"?[a-z ]*next', re.IGNORECASE)
_FULL_NAME = re.compile(r"[\w.-]+(/[\w.-]+)+", re.ASCII)


class Api:
    """One repository's API. It alone gets the forge's token."""

    def __init__(self, downloads: Downloads, place: Place) -> None:
        self._downloads, self.place, self.forge = downloads, place, place.forge
        self._token = downloads.system.getenv(place.token_variable).strip()
        if place.owns_github_token and not self._token:
            self._token = downloads.system.getenv(GITHUB.token_variable).strip()
        self._answers: dict[str, Response] = {}

    @property
    def url(self) -> str:
        """The repository's own."""
        return self.place.api + self.forge.repository_path(self.place.name)

    @property
    def is_logged_in(self) -> bool:
        """Whether its requests carry a token."""
        return bool(self._token)

    def get(self, url: str) -> Response:
        """The answer, which is asked for only once."""
        if url not in self._answers:
            is_own = urlsplit(url)[:2] == urlsplit(self.place.api)[:2]
            response = self._send(url, self._token if is_own else "")
            if self._token and self.forge is GITHUB and response.status_code == 403 and not is_rate_limit(response):
                # An organisation with an IP allow list refuses a token from elsewhere, and still answers without one.
                anonymous = self._send(url, "")
                if anonymous.status_code == 200:
                    response, self._token = anonymous, ""
            self._answers[url] = response
        return self._answers[url]

    def read_repository(self) -> Repository:
        """What the forge says of it. Later requests use its name of today."""
        with self._expecting_api():
            about = self._json(self.get(self.url))
            full_name = text(about[self.forge.name_field])
            if not _FULL_NAME.fullmatch(full_name):
                raise ValueError
            self.place = self.place._replace(name=full_name)
            is_private = about.get("private") is True or about.get("visibility", "public") != "public"
            return Repository(full_name, text(about.get("description") or ""), is_private)

    def read_releases(self) -> Listing:
        """The newest 1,000, by the very requests that a plugin makes."""
        url = self.url + "/releases"
        for size in (self.forge.page_size, *_SMALLER_PAGES):
            entries: list[Any] = []
            for number in range(1, _MOST_PAGES + 1):
                response = self.get(self.page_url(size, number))
                if response.status_code in _TIMED_OUT and size != _SMALLER_PAGES[-1]:
                    break
                # A repository may have its releases turned off.
                page = [] if response.status_code == 404 else self._json(response, list)
                entries += page
                is_last = not (page and _has_next(response, len(entries), is_full=len(page) >= size))
                if is_last or len(entries) >= _MOST_RELEASES or number == _MOST_PAGES:
                    with self._expecting_api():
                        releases = tuple(filter(None, map(self.forge.read_release, entries)))
                    return Listing("releases", url, releases, None if size == self.forge.page_size else size)
        raise AssertionError("the smallest page gives a listing or an error")

    def page_url(self, size: int, number: int) -> str:
        """The URL of a page of releases."""
        return f"{self.url}/releases?{self.forge.size_parameter}={size}&page={number}"

    def read_tags(self) -> Listing:
        """All of them, since they come in no useful order."""
        urls = [self.url + path for path in self.forge.tag_paths]
        first = next((url for url in urls if self.get(url).status_code != 404), urls[0])
        url, names = first, []
        for _ in range(_MOST_PAGES):
            response = self.get(url)
            with self._expecting_api():
                names += [text(entry.get("ref") or entry["name"]) for entry in self._json(response, list)]
            if not (link := _NEXT_LINK.search(response.headers.get("Link", ""))):
                return Listing("tags", first, tuple(Release(name.removeprefix("refs/tags/")) for name in names))
            url = urljoin(url, link[1])
        raise InputError(f"{self.place.name} has more than {_MOST_PAGES} pages of tags, too many for a plugin to list")

    def _send(self, url: str, token: str) -> Response:
        headers = {"Accept": self.forge.accept} | ({"Authorization": f"Bearer {token}"} if token else {})
        try:
            response = self._downloads.open(url, headers)
            return Response(response.status_code, response.read(), response.headers)
        except TransportError as error:
            raise TransportError(self._downloads.system.redact(f"cannot reach {self._server(url)}: {error}")) from None

    def _server(self, url: str) -> str:
        """What to call it. One that refuses us has not shown which kind of forge it is."""
        host = urlsplit(url).hostname or ""
        return self.forge.title if host.removeprefix("api.") == self.forge.home else host

    def _json(self, response: Response, kind: type = dict) -> Any:
        if response.status_code == 404:
            raise InputError(
                f"the repository {self.place.name} was not found on {urlsplit(self.place.api).hostname}; "
                f"check its spelling, and that it is public or {self.place.token_variable} is set"
            )
        if response.status_code != 200:
            raise TransportError(f"cannot read {self.place.name}: {self._refusal(response)}")
        try:
            value = orjson.loads(response.read())
        except orjson.JSONDecodeError:
            raise TransportError(f"cannot read {self.place.name}: the answer of {self.url} is not JSON") from None
        if not isinstance(value, kind):
            raise self._not_the_api()
        return value

    def _refusal(self, response: Response) -> str:
        title, variable = self._server(self.place.api), self.place.token_variable
        if is_rate_limit(response):
            return f"{title}'s rate limit is used up; try again later" + ("" if self._token else f", or set {variable}")
        message = ""
        with suppress(ValueError, LookupError, TypeError):
            message = f" ({printable(text(orjson.loads(response.read())['message'])[:400])})"
        advice = f"; check {variable}" if response.status_code == 401 else ""
        return self._downloads.system.redact(f"{title} answered HTTP {response.status_code}{message}{advice}")

    def _not_the_api(self) -> TransportError:
        return TransportError(f"{self.url} did not answer as {self.forge.title}'s API does")

    @contextmanager
    def _expecting_api(self) -> Iterator[None]:
        try:
            yield
        except (AttributeError, KeyError, TypeError, ValueError):
            raise self._not_the_api() from None


def _has_next(response: Response, count: int, *, is_full: bool) -> bool:
    """Whether a page has another after it. A server may give shorter pages than it is asked for."""
    headers = response.headers
    if "X-Next-Page" in headers:
        return bool(headers["X-Next-Page"])
    if "Link" in headers:
        return bool(_NEXT_LINK.search(headers["Link"]))
    total = headers.get("X-Total-Count", "")
    return count < float(total) if total.isascii() and total.isdecimal() else is_full


def open_repository(downloads: Downloads, address: str) -> tuple[Api, Repository]:
    """The repository that OWNER/NAME or a URL names. A server that is not known is asked as each kind of forge."""
    apis = [Api(downloads, place) for place in places_of(address, downloads.system.getenv("GITHUB_API_URL"))]
    if len(apis) == 1:
        return apis[0], apis[0].read_repository()
    for api in apis:
        if api.get(api.url).status_code == 200:
            with suppress(TransportError):
                return api, api.read_repository()
    # A server that refuses in JSON has the API, and its words say more than ours.
    for api in apis:
        response = api.get(api.url)
        if response.status_code not in (200, 404) and (response.read().startswith(b"{") or response.status_code >= 429):
            return api, api.read_repository()
    place = apis[0].place
    raise InputError(
        f"{urlsplit(place.api).netloc} has no repository {place.name} in the API of GitLab, Forgejo or GitHub; "
        f"check its spelling, and that it is public or {place.token_variable} is set"
    )
