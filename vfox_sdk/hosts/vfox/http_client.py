"""What vfox's HTTP client, which is Go's, does above any transport: credentials, redirects and time limits."""

from collections.abc import Mapping

from ...model.text import json_string
from ...system.system import System
from ...system.web.client import RedirectPolicy, follow_redirects
from ...system.web.http import Refusal, Request, Response, canonical_headers
from ...system.web.urls import Url
from .urls import parse_url, resolve

_REQUEST_SECONDS = 30.0
_DOWNLOAD_SECONDS = 30 * 60.0


def fetch(
    system: System, method: str, url: str, headers: Mapping[str, str], *, download: bool = False
) -> tuple[Url, Response]:
    """Follow redirects to the final URL and its unread response."""
    given = canonical_headers(headers)
    # Go takes the host from the URL alone.
    given.pop("Host", None)
    request = Request(
        method,
        url,
        given,
        timeout=_DOWNLOAD_SECONDS if download else _REQUEST_SECONDS,
        header_timeout=_REQUEST_SECONDS,
        download=download,
    )
    return follow_redirects(system, _GO, parse_url(url), request)


def _resolve_location(url: Url, location: str) -> Url | None:
    try:
        return resolve(url, location) if location else None
    except Refusal as error:
        raise Refusal(f"failed to parse Location header {json_string(location)}: {error.cause}") from None


def _is_within_domain(first: Url, target: Url) -> bool:
    return f".{target.hostname}".endswith(f".{first.hostname}")


def _failure(method: str, url: Url, cause: str) -> str:
    user, colon, _ = (url.user_info or "").partition(":")
    shown = url._replace(user_info=user + ":***") if colon else url
    return f'{method.capitalize()} "{shown}": {cause}'


def _too_many(method: str, url: Url, location: str) -> str:
    return f'{method.capitalize()} "{location}": stopped after 10 redirects'


_GO = RedirectPolicy(
    # Go gives up at the tenth redirect, without following it.
    most_redirects=9,
    resolve=_resolve_location,
    shares_credentials=_is_within_domain,
    keeps_referer=True,
    failure=_failure,
    too_many=_too_many,
)
