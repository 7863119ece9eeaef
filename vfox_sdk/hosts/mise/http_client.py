"""What mise's HTTP client, which is reqwest, does above any transport: headers, redirects, retries and compression."""

import re
from collections.abc import Iterator, Mapping
from contextlib import closing
from itertools import count

from attrs import evolve

from ...model.errors import TransportError
from ...system.system import System
from ...system.web.client import RedirectPolicy, follow_redirects
from ...system.web.compression import DECODERS, Decoder
from ...system.web.http import FinalRefusal, Request, Response, canonical_headers, is_header_value
from ...system.web.urls import DEFAULT_PORTS, Url
from .urls import tidy_url

_DEFAULT_HEADERS = {"Accept": "*/*", "User-Agent": "vfox.rs/2026.7.2", "Accept-Encoding": "zstd,gzip,deflate,br"}
_TOKEN_VARIABLES = ("MISE_GITHUB_TOKEN", "GITHUB_API_TOKEN", "GITHUB_TOKEN")
_DEFAULT_RETRIES = 3
# The seconds before each attempt. mise waits between these and twice as long.
_DELAYS = (0.0, 0.1, 0.5, 2.0, 7.5)


def fetch(
    system: System, method: str, url: str, headers: Mapping[str, str], *, download: bool = False
) -> tuple[Url, Response]:
    """Follow redirects to the final URL and its unread response, and start again after a failure that may pass."""
    first = sendable_url(url)
    given = canonical_headers(headers)
    request = Request(
        method,
        url,
        {**_DEFAULT_HEADERS, **given, **_github_headers(system, first, given)},
        # A request has no time limit of its own.
        timeout=system.deadline.remaining,
        decompress=True,
        download=download,
    )
    retries = _retries(system)
    for attempt in count():
        try:
            final_url, response = follow_redirects(system, _REQWEST, first, request)
        except TransportError as error:
            if attempt == retries or isinstance(error, FinalRefusal):
                raise
        else:
            if attempt == retries or not _may_pass(response.status_code):
                break
            response.close()
        request = evolve(request, delay=_DELAYS[min(attempt + 1, len(_DELAYS) - 1)])
    return final_url, _decompressed(response)


def sendable_url(text: str) -> Url:
    """The tidy form of an http or https URL. Any other text is a `TransportError`."""
    url = tidy_url(text)
    if url is None:
        raise FinalRefusal(f"builder error: {text!r} is not a URL")
    return _check_scheme(url)


def shown(url: Url) -> str:
    """A URL as mise's messages have it."""
    return f"for url ({url._replace(user_info=None)})"


def _check_scheme(url: Url) -> Url:
    if url.scheme not in DEFAULT_PORTS:
        raise FinalRefusal(f"builder error {shown(url)}: the scheme is not http or https")
    return url


def _github_headers(system: System, url: Url, given: Mapping[str, str]) -> dict[str, str]:
    """The user's token, which goes to GitHub's API alone."""
    if "Authorization" not in given and re.fullmatch(r"api\.github\.com|api\.(.*\.)?ghe\.com", url.hostname):
        for name in _TOKEN_VARIABLES:
            if token := system.env.get(name, "").strip():
                login = {"Authorization": f"Bearer {token}"} if is_header_value(token) else {}
                return {**login, "X-Github-Api-Version": "2022-11-28"}
    return {}


def _retries(system: System) -> int:
    setting = system.env.get("MISE_HTTP_RETRIES", "")
    return int(setting) if re.fullmatch(r"\+?[0-9]{1,19}", setting) else _DEFAULT_RETRIES


def _may_pass(status: int) -> bool:
    return status in (408, 429) or 500 <= status < 600


def _decompressed(response: Response) -> Response:
    """The real network has done this already. A stand-in has not, nor has a recording that was made on vfox."""
    decoder = DECODERS.get(response.headers.get("Content-Encoding", ""))
    if decoder is None:
        return response
    headers = [line for line in response.headers.lines() if line[0] not in ("Content-Encoding", "Content-Length")]
    return Response(response.status_code, _decode(decoder, response), headers)


def _decode(decoder: Decoder, response: Response) -> Iterator[bytes]:
    with closing(response):
        yield from decoder(response.chunks())


def _resolve_location(url: Url, location: str) -> Url | None:
    target = tidy_url(location, url)
    return None if target is None else _check_scheme(target)


_REQWEST = RedirectPolicy(
    most_redirects=10,
    resolve=_resolve_location,
    shares_credentials=lambda first, target: (first.scheme, first.host) == (target.scheme, target.host),
    keeps_referer=False,
    # mise stops at the URL. We add the cause, which an author needs.
    failure=lambda method, url, cause: f"error sending request {shown(url)}: {cause}",
    too_many=lambda method, url, location: f"error following redirect {shown(url)}: too many redirects",
)
