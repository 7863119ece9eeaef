"""Read a repository and its releases from GitHub's API."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from typing import Any

from attrs import field, frozen

from ...hosts import find_host
from ...model.errors import InputError, TransportError
from ...system.http import Response
from ...system.system import System

PAGE_SIZE = 100
# The API lists no more than 1,000 releases.
_MOST_PAGES = 10
_REPOSITORY = re.compile(
    r"(?:(?:https?://|ssh://)?(?:[^/@]+@)?(?:www\.)?github\.com[/:](?P<linked>NAME)(?:[/?#].*)?|(?P<plain>NAME)/?)".replace(
        "NAME", r"[a-z0-9][\w-]*/(?!\.+(?:/|$))[\w.-]+"
    ),
    re.ASCII | re.IGNORECASE,
)


@frozen
class Asset:
    """A file of a release."""

    name: str
    url: str
    size: int = 0
    # GitHub's own checksum, which only newer files have.
    digest: str | None = None


@frozen(eq=False)
class Release:
    """A published release."""

    tag: str
    is_prerelease: bool
    assets: Mapping[str, Asset] = field(repr=False)


@frozen
class Repository:
    """A repository, with its releases from the newest to the oldest."""

    # OWNER/NAME, as GitHub spells it today.
    full_name: str
    description: str
    releases_url: str
    releases: tuple[Release, ...]


def parse_repository(text: str) -> str:
    """OWNER/NAME, from that or from any URL of the repository."""
    found = _REPOSITORY.fullmatch(text.strip())
    if not found:
        raise InputError(f"{text!r} is no GitHub repository; write it as OWNER/NAME, or give its URL")
    return (found["linked"] or found["plain"]).removesuffix(".git")


class GitHub:
    """The API that `GITHUB_API_URL` names, or else github.com's. It alone gets `GITHUB_TOKEN`."""

    def __init__(self, system: System) -> None:
        self.system = system
        self._api = (system.getenv("GITHUB_API_URL") or "https://api.github.com").rstrip("/")
        self._token = system.getenv("GITHUB_TOKEN").strip()

    def read_repository(self, name: str) -> Repository:
        """The repository OWNER/NAME. It takes one request, and one more for each 100 releases."""
        url = f"{self._api}/repos/{name}"
        about, _ = self._get(url, name)
        try:
            full_name = parse_repository(about.get("full_name") or name)
            releases_url = f"{self._api}/repos/{full_name}/releases"
            releases = tuple(_release(entry) for entry in self._entries(releases_url, name) if not entry.get("draft"))
            return Repository(full_name, _text(about.get("description") or ""), releases_url, releases)
        except (AttributeError, KeyError, TypeError, ValueError):
            raise TransportError(f"{url} did not answer as GitHub's API does") from None

    @contextmanager
    def download(self, asset: Asset) -> Iterator[Response | None]:
        """The unread content of a file, or None if it is gone."""
        with closing(self._fetch(asset.url, {}, download=True)) as response:
            if response.status_code not in (200, 404):
                raise TransportError(f"cannot download {asset.url}: the server answered HTTP {response.status_code}")
            yield response if response.status_code == 200 else None

    def read(self, asset: Asset) -> bytes:
        """The content of a small file, or nothing if it is gone."""
        with self.download(asset) as response:
            return response.read() if response else b""

    def _entries(self, releases_url: str, name: str) -> Iterator[Any]:
        for number in range(1, _MOST_PAGES + 1):
            page, headers = self._get(page_url(releases_url, number), name)
            yield from page
            if len(page) < PAGE_SIZE and 'rel="next"' not in headers.get("Link", ""):
                return

    def _fetch(self, url: str, headers: Mapping[str, str], *, download: bool = False) -> Response:
        fetch = find_host("vfox").fetch
        _, response = fetch(self.system, "GET", url, {"User-Agent": "vfox-sdk", **headers}, download=download)
        return response

    def _get(self, url: str, name: str) -> tuple[Any, Mapping[str, str]]:
        headers = {"Accept": "application/vnd.github+json"}
        if self._token:
            headers["Authorization"] = f"Bearer {self._token}"
        try:
            response = self._fetch(url, headers)
            body = response.read()
        except TransportError as error:
            raise TransportError(self.system.redact(f"cannot reach GitHub: {error}")) from None
        if response.status_code == 404:
            raise InputError(
                f"the repository {name} was not found on GitHub; check its spelling, and that it is public"
            )
        if response.status_code != 200:
            raise TransportError(f"cannot read the releases of {name}: {self._refusal(response, body)}")
        try:
            return json.loads(body), response.headers
        except (ValueError, RecursionError):
            raise TransportError(f"cannot read the releases of {name}: the answer of {url} is not JSON") from None

    def _refusal(self, response: Response, body: bytes) -> str:
        status, headers = response.status_code, response.headers
        is_spent = headers.get("X-Ratelimit-Remaining") == "0" or "Retry-After" in headers or b"rate limit" in body
        if status == 429 or (status == 403 and is_spent):
            return "GitHub's rate limit is used up; try again later" + ("" if self._token else ", or set GITHUB_TOKEN")
        return f"GitHub answered HTTP {status}" + {401: "; check GITHUB_TOKEN"}.get(status, "")


def page_url(releases_url: str, number: int) -> str:
    """The URL of a page of releases, as the generated plugin asks for it."""
    return f"{releases_url}?per_page={PAGE_SIZE}&page={number}"


def _text(value: object) -> str:
    if not isinstance(value, str):
        raise TypeError
    return value


def _release(entry: Any) -> Release:
    assets = [
        Asset(_text(each["name"]), _text(each["browser_download_url"]), int(each.get("size") or 0), each.get("digest"))
        for each in entry["assets"]
    ]
    return Release(_text(entry["tag_name"]), entry.get("prerelease") is True, {asset.name: asset for asset in assets})
