"""Whether an answer says something about what was asked for, or only about the state of the upstream."""

import re

from .http import Response

# Besides 5xx: a login that has expired, a rate limit, or a server that gave up.
_OUTAGE_STATUSES = (401, 403, 407, 408, 429)
# HTML lets a page leave out its first tags, and one that only sends the browser on often does.
_WEB_PAGE = rb"(?is)(\xef\xbb\xbf)?(\s|<!--.*?-->|<\?xml.*?\?>)*+<(!doctype html|html|head|body|meta|script|title)[\s>]"


def is_outage(response: Response | None) -> bool:
    """Whether the same request may well succeed later. None stands for no answer, or one that was cut off."""
    if response is None:
        return True
    return response.status_code >= 500 or (response.status_code in _OUTAGE_STATUSES and not is_missing(response))


def is_missing(response: Response) -> bool:
    """Whether the upstream says that there is no such file. A storage bucket says so with status 403."""
    return response.status_code in (404, 410) or (response.status_code == 403 and b"AccessDenied" in _body(response))


def is_rate_limit(response: Response) -> bool:
    """Whether the upstream refuses for now, since it was asked too often."""
    if response.status_code != 403:
        return response.status_code == 429
    is_used_up = response.headers.get("X-Ratelimit-Remaining") == "0"
    return is_used_up or "Retry-After" in response.headers or b"rate limit" in _body(response).lower()


def is_web_page(response: Response) -> bool:
    """Whether the body is a whole page of HTML, as a network's login page is, whatever was asked for."""
    return re.match(_WEB_PAGE, _body(response)) is not None


def _body(response: Response) -> bytes:
    """A body that has not been read yet is left to its reader."""
    return response.body if isinstance(response.body, bytes) else b""
