"""What the HTTP clients of all hosts share."""

import os
from collections.abc import Callable, Mapping
from typing import NamedTuple

from attrs import evolve

from ...model.errors import TransportError, VfoxSdkError
from ...model.text import to_bytes
from ..console.progress import download_progress
from ..deadline import Deadline
from ..disk.outputs import replacing
from ..system import System
from .http import FinalRefusal, Refusal, Request, Response, cause_of, checked_response
from .urls import Url

REDIRECT_STATUSES = (301, 302, 303, 307, 308)
_CREDENTIAL_HEADERS = (
    "Authorization",
    "Cookie",
    "Cookie2",
    "Proxy-Authenticate",
    "Proxy-Authorization",
    "Www-Authenticate",
)


class RedirectPolicy(NamedTuple):
    """Where the clients of the hosts differ when they follow redirects."""

    most_redirects: int
    # Where a `Location` leads from a URL. With None, the redirect itself is the answer.
    resolve: Callable[[Url, str], Url | None]
    # Whether the credentials that were meant for the first URL may go on to another.
    shares_credentials: Callable[[Url, Url], bool]
    # Whether a `Referer` that the plugin set stays as it is.
    keeps_referer: bool
    # The message when a request failed, from its method, its URL and the cause.
    failure: Callable[[str, Url, str], str]
    # The message when one redirect was too many, from the method, the URL that gave it and its `Location`.
    too_many: Callable[[str, Url, str], str]


def follow_redirects(system: System, policy: RedirectPolicy, first: Url, request: Request) -> tuple[Url, Response]:
    """Send `request`, whose URL is `first`, and give the final URL with its unread response."""
    method, headers, current = request.method, dict(request.headers), first
    sets_referer = not (policy.keeps_referer and headers.get("Referer"))
    time_limit = Deadline(min(request.timeout, system.deadline.remaining))
    redirects = 0
    while True:
        system.deadline.check()
        hop = evolve(
            request,
            url=str(current),
            headers=_with_login(headers, current),
            timeout=time_limit.remaining,
            delay=0.0 if redirects else request.delay,
            variables=system.variables_held,
            origin=system.next_origin(),
        )
        try:
            response = send(system, hop)
            target = _redirect_target(policy, current, response)
        except TransportError as error:
            system.deadline.check()
            kind = FinalRefusal if isinstance(error, FinalRefusal) else Refusal
            raise kind(policy.failure(method, current, cause_of(error))) from None
        if target is None:
            return current, response
        response.close()
        redirects += 1
        if redirects > policy.most_redirects:
            raise FinalRefusal(policy.too_many(method, current, response.headers["Location"]))

        if not policy.shares_credentials(first, target):
            headers = {name: value for name, value in headers.items() if name not in _CREDENTIAL_HEADERS}
        if sets_referer:
            headers.pop("Referer", None)
            if (current.scheme, target.scheme) != ("https", "http"):
                headers["Referer"] = str(current._replace(user_info=None))
        current = target


def _redirect_target(policy: RedirectPolicy, url: Url, response: Response) -> Url | None:
    if response.status_code not in REDIRECT_STATUSES or "Location" not in response.headers:
        return None
    try:
        return policy.resolve(url, response.headers["Location"])
    except TransportError:
        response.close()
        raise


def _with_login(headers: Mapping[str, str], url: Url) -> dict[str, str]:
    return dict(headers) if url.user_info is None else {"Authorization": url.basic_auth, **headers}


def send(system: System, request: Request) -> Response:
    """Log one request, and give the transport's answer."""
    system.requests.append(request)
    asked = f"{request.method} {request.url}"
    try:
        response = checked_response(system.http(request))
    except VfoxSdkError as error:
        system.note_failure(asked, error)
        raise
    if request.origin:
        from ..origins import secret_headers

        for _, value in secret_headers(response.headers):
            system.note_fetched(to_bytes(value))
    system.note_activity(asked, str(response.status_code))
    return response


def note_broken_body(system: System, url: Url, error: TransportError) -> str:
    """Log that a body could not be read to its end, and give the cause. If the deadline was the cause, raise that."""
    system.note_failure(f"GET {url}", error)
    system.deadline.check()
    return cause_of(error)


def save(system: System, response: Response, path: str) -> None:
    """Stream a body into a file, which appears whole or not at all."""
    with replacing(path) as file, download_progress(os.path.basename(path), response.content_length) as advance:
        for chunk in response.chunks():
            system.deadline.check()
            file.write(chunk)
            advance(len(chunk))
    if system.session:
        system.session.note_download(path)
