"""What mise's HTTP client does above any transport."""

from collections.abc import Mapping

from ...system.client import send
from ...system.http import Request, Response
from ...system.system import System
from ...system.urls import Url, parse_url


def fetch(
    system: System, method: str, url: str, headers: Mapping[str, str], *, download: bool = False
) -> tuple[Url, Response]:
    """Send one request, and give its URL and its unread response."""
    return parse_url(url), send(system, Request(method, url, headers, download=download))
