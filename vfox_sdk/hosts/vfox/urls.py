"""URLs as Go's `net/url` reads and writes them: nothing is normalised, and only what must be is escaped."""

import re
from functools import lru_cache

from ...model.text import json_string, to_bytes
from ...system.web.http import Refusal
from ...system.web.urls import Url, merge_paths, split_url

_WELL_ESCAPED = re.compile(r"[\w.~!$&'()*+,;=:@/?\[\]%-]*", re.ASCII)


@lru_cache(maxsize=256)
def parse_url(text: str) -> Url:
    """Read a URL or a relative reference, or raise a `Refusal` in Go's words."""
    url = split_url(text)
    if problem := _problem(text, url):
        # Go takes the fragment off before it reads the rest.
        raise Refusal(f"parse {json_string(text.partition('#')[0])}: {problem}")
    if problem := _bad_escape(url.fragment):
        raise Refusal(f"parse {json_string(text)}: {problem}")
    return url._replace(path=_escape(url.path, "$&+,/:;=@"), fragment=_escape(url.fragment, "$&+,/:;=?@!()*"))


def _problem(text: str, url: Url) -> str | None:
    if re.search(r"[\x00-\x1f\x7f]", text.partition("#")[0]):
        return "net/url: invalid control character in URL"
    if text.startswith(":"):
        return "missing protocol scheme"
    if not url.scheme and url.host is None and ":" in url.path.partition("/")[0]:
        return "first path segment in URL cannot contain colon"
    if url.host and (problem := _bad_host(url)):
        return problem
    if url.user_info and not re.fullmatch(r"[\w.:~!$&'()*+,;=%@-]*", url.user_info, re.ASCII):
        return "net/url: invalid userinfo"
    return _bad_escape(url.user_info or "") or _bad_escape(url.path)


def _bad_host(url: Url) -> str | None:
    name = url.hostname
    if name.startswith("[") and not name.endswith("]"):
        return "missing ']' in host"
    if "[" in name[1:]:
        return "invalid IP-literal"
    if url.port and not (url.port.isascii() and url.port.isdigit()):
        return f"invalid port {json_string(':' + url.port)} after host"
    if character := re.search(r"[ \\^`{|}]", name):
        return f"invalid character {json_string(character[0])} in host name"
    if escape := re.search(r"%(?!25|[89a-f][0-9a-f]).{0,2}", name):
        return f"invalid URL escape {json_string(escape[0])}"
    return None


def _bad_escape(part: str) -> str | None:
    escape = re.search(r"%(?![0-9A-Fa-f]{2}).{0,2}", part)
    return f"invalid URL escape {json_string(escape[0])}" if escape else None


def _escape(part: str, safe: str) -> str:
    if _WELL_ESCAPED.fullmatch(part):
        return part
    # Few URLs need this, and importing it would slow every test run.
    from urllib.parse import quote, unquote_to_bytes

    return quote(unquote_to_bytes(to_bytes(part)), safe)


def resolve(base: Url, reference: str) -> Url:
    """The URL that `reference` names as seen from `base`."""
    target = parse_url(reference)
    if target.scheme or target.host or target.user_info is not None:
        return target._replace(scheme=target.scheme or base.scheme, path=_without_dots(target.path))
    path = target.path
    if target.host == "" and path:
        # With no scheme, three slashes start a path and not a host.
        path = "//" + path
    query, fragment = target.query, target.fragment
    if not path and not query:
        query, fragment = base.query, fragment or base.fragment
    return base._replace(path=_without_dots(merge_paths(base.path, path)), query=query, fragment=fragment)


def _without_dots(path: str) -> str:
    """Resolve `.` and `..`. Go counts the root as a segment, so one `..` too many uses up the next double slash."""
    if "/." not in path:
        return path
    segments = path.split("/")
    kept: list[str] = []
    for segment in segments:
        if segment == "..":
            del kept[-1:]
        elif segment != ".":
            kept.append(segment)
        elif not kept:
            kept.append("")
    joined = "/".join(kept) + ("/" if segments[-1] in (".", "..") else "")
    return "/" + joined.removeprefix("/")
