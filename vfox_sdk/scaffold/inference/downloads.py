"""The requests that `new` sends: retried, counted, and spaced out where they are guesses."""

import hashlib
import re
import time
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from typing import NamedTuple
from urllib.parse import unquote

from attrs import evolve

from ...hosts import find_host
from ...model.errors import TransportError
from ...system.programs.program_headers import HEAD_SIZE
from ...system.system import System
from ...system.web.http import Request, Response
from ...system.web.outages import is_web_page

_SECONDS_BETWEEN_GUESSES = 0.1
# Before each further attempt.
_RETRY_SECONDS = (0.5, 2.0)


def file_name(url: str) -> str:
    """The last part of a URL's path, decoded but for its slashes."""
    last = re.split("[?#]", url)[0].rpartition("/")[2]
    return unquote(re.sub("(?i)%(2f|5c)", r"%25\1", last))


class Glimpse(NamedTuple):
    """The start of what a server gives for a URL."""

    status: int
    start: bytes
    # Of the whole file, or -1.
    size: int

    @property
    def is_file(self) -> bool:
        """Whether it is neither an error nor a web page."""
        return self.status == 200 and bool(self.start) and not is_web_page(Response(200, self.start))


class Downloads:
    """Sends requests through a system, as vfox would."""

    def __init__(self, system: System) -> None:
        self.system = system
        self._transport, system.http = system.http, self._send
        self.count = 0
        # Whether to leave a pause before each request for a small file or a glimpse.
        self.is_paced = False
        self._delay = 0.0
        self._last_sent = 0.0
        # Small answers, by their method and URL, so that the first snapshot does not ask for them again.
        self._kept: dict[tuple[str, str], Response] = {}

    def _send(self, request: Request) -> Response:
        delay, self._delay = self._delay, 0.0
        self.count += 1
        try:
            return self._transport(evolve(request, delay=delay))
        finally:
            self._last_sent = time.monotonic()

    def _fetch(self, method: str, url: str, headers: Mapping[str, str], *, download: bool) -> Response:
        fetch, headers = find_host("vfox").fetch, {"User-Agent": "vfox-sdk", **headers}
        _, response = fetch(self.system, method, url, headers, download=download)
        # Each 504 takes the server's whole patience, so one more is enough.
        for seconds in _RETRY_SECONDS[: 1 if response.status_code == 504 else None]:
            if response.status_code < 500 or response.status_code == 501:
                break
            response.close()
            self._delay = seconds
            _, response = fetch(self.system, method, url, headers, download=download)
        return response

    def _pace(self) -> None:
        if self.is_paced:
            self._delay = max(0.0, self._last_sent + _SECONDS_BETWEEN_GUESSES - time.monotonic())

    def open(self, url: str, headers: Mapping[str, str]) -> Response:
        """The unread answer, whatever its status."""
        return self._fetch("GET", url, headers, download=False)

    @contextmanager
    def download(self, url: str) -> Iterator[Response | None]:
        """The unread content of a file, or None if it is gone."""
        with closing(self._fetch("GET", url, {}, download=True)) as response:
            if response.status_code not in (200, 404):
                raise TransportError(f"cannot download {url}: the server answered HTTP {response.status_code}")
            yield response if response.status_code == 200 else None

    def checksum_of(self, url: str, digits: int) -> str:
        """A file's checksum, by the algorithm whose checksums have so many digits."""
        digest = hashlib.new({32: "md5", 40: "sha1", 64: "sha256"}.get(digits, "sha512"))
        with self.download(url) as response:
            for chunk in response.chunks() if response else ():
                digest.update(chunk)
        return digest.hexdigest()

    def ask(self, url: str, method: str = "GET") -> Response:
        """The whole answer for a small file, which is asked for only once."""
        if (method, url) not in self._kept:
            self._pace()
            response = self._fetch(method, url, {}, download=False)
            with closing(response):
                body = b"" if method == "HEAD" else response.read()
            self._kept[method, url] = Response(response.status_code, body, response.headers)
        return self._kept[method, url]

    def read(self, url: str) -> bytes:
        """The content of a small file, or nothing if it is gone."""
        response = self.ask(url)
        if response.status_code not in (200, 404):
            raise TransportError(f"cannot download {url}: the server answered HTTP {response.status_code}")
        return response.read() if response.status_code == 200 else b""

    def glimpse(self, url: str, size: int = HEAD_SIZE) -> Glimpse:
        """The first bytes of a file. Many servers refuse HEAD or answer it falsely, so this is a GET, cut short."""
        self._pace()
        response = self._fetch("GET", url, {"Range": f"bytes=0-{size - 1}"}, download=True)
        start = b""
        with closing(response):
            for chunk in response.chunks():
                start += chunk
                if len(start) >= size:
                    break
        if response.status_code != 206:
            return Glimpse(response.status_code, start[:size], response.content_length)
        whole = re.search(r"/([0-9]{1,18})$", response.headers.get("Content-Range", ""))
        return Glimpse(200, start[:size], int(whole[1]) if whole else -1)
