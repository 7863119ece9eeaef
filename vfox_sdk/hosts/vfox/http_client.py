"""What vfox's HTTP client does above any transport: credentials, redirects and time limits."""

from binascii import b2a_base64
from collections.abc import Mapping

from ...model.errors import TransportError
from ...model.text import to_bytes
from ...system.client import send
from ...system.http import Refusal, Request, Response, canonical_headers, cause_of
from ...system.system import System
from ...system.urls import Url, parse_url

_REDIRECTS = (301, 302, 303, 307, 308)


_MOST_REQUESTS = 10


_CREDENTIALS = ("Authorization", "Www-Authenticate", "Cookie", "Cookie2", "Proxy-Authorization")


_REQUEST_SECONDS = 30.0


_DOWNLOAD_SECONDS = 30 * 60.0


def fetch(
    system: System, method: str, url: str, headers: Mapping[str, str], *, download: bool = False
) -> tuple[Url, Response]:
    """Follow redirects to the final URL and its unread response."""
    first = current = parse_url(url)
    given = canonical_headers(headers)
    timeout = _DOWNLOAD_SECONDS if download else _REQUEST_SECONDS
    try:
        for _ in range(_MOST_REQUESTS):
            system.deadline.check()
            request = Request(
                method,
                str(current),
                _with_user_info(given, current),
                timeout=min(timeout, system.deadline.remaining),
                download=download,
            )
            response = send(system, request)
            location = response.headers.get("Location")
            if response.status_code not in _REDIRECTS or not location:
                return current, response
            response.close()
            previous, current = current, current.follow(location)
            if not f".{current.hostname}".endswith(f".{first.hostname}"):
                given = {name: value for name, value in given.items() if name not in _CREDENTIALS}
            if "Referer" not in canonical_headers(headers):
                given.pop("Referer", None)
                if (previous.scheme, current.scheme) != ("https", "http"):
                    given["Referer"] = str(previous._replace(user_info=None))
        raise Refusal(f"stopped after {_MOST_REQUESTS} redirects")
    except TransportError as error:
        system.deadline.check()
        raise Refusal(f'{method.capitalize()} "{current.without_password()}": {cause_of(error)}') from None


def _with_user_info(headers: dict[str, str], url: Url) -> dict[str, str]:
    if url.user_info is None:
        return dict(headers)
    return {"Authorization": "Basic " + b2a_base64(to_bytes(url.credentials), newline=False).decode(), **headers}
