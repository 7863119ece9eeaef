"""Answers that we make up in the upstream's place: faults, downloads and a mirror."""

import re
from collections.abc import Sequence
from functools import cache

from ..model.errors import InputError
from ..system.web.http import Response
from .call import Exchange
from .trial import Fault, Mirror

# A name that no resolver answers, so that it can be nobody's host.
MIRROR_URL = "https://mirror.invalid/dist"
NOT_FOUND_ANSWER = Response(404, "Not Found")

_ERROR_PAGE = (
    "<!DOCTYPE html>\n<html><head><title>Error</title></head>\n<body><h1>Something went wrong</h1></body>\n</html>\n"
)
_HTML = {"Content-Type": "text/html"}
_ARCHIVE_SUFFIX = re.compile(r"\.(zip|tgz|tar\.(gz|xz|bz2|zst))$")
_PROGRAM_SUFFIX = re.compile(r"\.(7z|exe|msi|dmg|pkg|deb|rpm|jar|AppImage)$")
_TEXT_NAME = re.compile(r"(?i)(\.(sha\d*|md5|txt|json|xml|ya?ml|html?)|sums?)$")
_PROGRAM = "#!/bin/sh\n"


def faults_for(exchange: Exchange | None) -> list[Fault]:
    """The ways in which the upstream could fail one request, or with None, every request."""
    url = exchange.request.url if exchange else None
    body = exchange.response.read() if exchange and exchange.response else b""
    faults = [
        Fault("a refused connection", "connection refused", url),
        Fault("HTTP 403", Response(403, '{"message": "API rate limit exceeded"}'), url),
        Fault("HTTP 404", NOT_FOUND_ANSWER, url),
        Fault("HTTP 500", Response(500, _ERROR_PAGE, _HTML), url),
    ]
    if body or not exchange:
        faults.append(Fault("an empty body", Response(200), url))
        faults.append(Fault("an HTML error page", Response(200, _ERROR_PAGE, _HTML), url))
    if _is_json(body):
        # A snapshot stores the fault, which must not have the start of a secret.
        length = 1 if exchange and exchange.request.origin else min(len(body) // 2, 60)
        faults.append(Fault("cut-off JSON", Response(200, body.lstrip()[:length]), url))
    return faults


def _is_json(body: bytes) -> bool:
    return body[:200].lstrip()[:1] in (b"[", b"{")


def names_a_package(url: str) -> bool:
    """Whether a URL ends as that of an archive or an installer does."""
    return bool(_ARCHIVE_SUFFIX.search(_path(url)) or _PROGRAM_SUFFIX.search(_path(url)))


def names_an_archive(url: str) -> bool:
    """Whether a host would unpack what the URL gives."""
    return bool(_ARCHIVE_SUFFIX.search(_path(url))) or _path(url).endswith((".7z", ".txz", ".tbz", ".tbz2", ".tzst"))


def names_a_text(url: str) -> bool:
    """Whether a URL ends as that of a list, such as one of checksums, does."""
    return bool(_TEXT_NAME.search(_path(url)))


def _path(url: str) -> str:
    return re.split("[?#]", url, maxsplit=1)[0]


def stand_in_download(url: str) -> Response:
    """A small archive in the format that the URL ends with, or else a small program."""
    suffix = _ARCHIVE_SUFFIX.search(_path(url))
    return Response(200, _archive(suffix[0]) if suffix else _PROGRAM)


@cache
def _archive(suffix: str) -> bytes:
    from ..system.archives.builder import build_archive

    try:
        return build_archive(f"stand-in{suffix}", {"stand-in/bin/stand-in": _PROGRAM}).data
    except InputError:
        return b""


def mirror_of(variable: str, url: str, exchanges: Sequence[Exchange]) -> Mirror:
    """A mirror that has what the upstream gave in these exchanges."""
    originals = {}
    for place, exchange in enumerate(exchanges):
        final = next((each for each in exchanges[place:] if not 300 <= each.status < 400), exchange)
        if final.response and not final.is_package:
            originals[exchange.request.url] = final.request.url
    return Mirror(variable, url, tuple(originals.items()))


def original_url(url: str, mirror: Mirror) -> str | None:
    """The upstream's URL whose answer a mirror gives: that of the request whose end is most like this one."""
    wanted = re.sub("/+", "/", url.removeprefix(MIRROR_URL)).strip("/")
    likest = max(mirror.originals, key=lambda pair: _common_end_length(wanted, pair[0].rstrip("/")), default=None)
    return likest[1] if likest else None


def _common_end_length(one: str, other: str) -> int:
    pairs = enumerate(zip(reversed(one), reversed(other), strict=False))
    return next((length for length, (a, b) in pairs if a != b), min(len(one), len(other)))
