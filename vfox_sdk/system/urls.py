"""URLs as Go's `net/url` reads and writes them: nothing is normalised, and only what must be is escaped."""

import re
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import quote, unquote, unquote_to_bytes, urljoin

from ..model.text import json_string, to_bytes
from .http import Refusal

_PARTS = re.compile(r"(?:([A-Za-z][A-Za-z0-9+.-]*):)?(?://(?:([^/?#]*)@)?([^/?#]*))?([^?#]*)(\?[^#]*)?(?:#(.*))?", re.S)
_WELL_ESCAPED = re.compile(r"[\w.~!$&'()*+,;=:@/?\[\]%-]*", re.ASCII)
_HOST = re.compile(r"(\[[^\]]*\]|[^\s\\^`{|}]*?)(?::(\d*))?")


class Url(NamedTuple):
    scheme: str
    user_info: str | None
    host: str | None
    path: str
    query: str
    fragment: str

    def __str__(self) -> str:
        user = "" if self.user_info is None else self.user_info + "@"
        authority = "" if self.host is None else f"//{user}{self.host}"
        fragment = self.fragment and "#" + self.fragment
        return f"{self.scheme and self.scheme + ':'}{authority}{self.path}{self.query}{fragment}"

    @property
    def hostname(self) -> str:
        return re.sub(r":\d*$", "", self.host or "").lower()

    @property
    def credentials(self) -> str:
        """`user:password`, unescaped."""
        user, _, password = (self.user_info or "").partition(":")
        return f"{unquote(user)}:{unquote(password)}"

    def without_password(self) -> str:
        user, colon, _ = (self.user_info or "").partition(":")
        return str(self._replace(user_info=user + ":***") if colon else self)

    def follow(self, location: str) -> "Url":
        target = parse_url(location)
        try:
            return target if target.scheme else parse_url(urljoin(str(self._replace(fragment="")), str(target)))
        except ValueError:
            raise Refusal(f"failed to parse Location header {json_string(location)}") from None


def _escape(part: str, safe: str) -> str:
    return part if _WELL_ESCAPED.fullmatch(part) else quote(unquote_to_bytes(to_bytes(part)), safe)


@lru_cache(maxsize=256)
def parse_url(text: str) -> Url:
    def refuse(reason: str) -> Refusal:
        return Refusal(f"parse {json_string(text)}: {reason}")

    parts = _PARTS.fullmatch(text)
    assert parts, "every part is optional"
    scheme, user_info, host, path, query, fragment = parts.groups()
    if re.search(r"[\x00-\x1f\x7f]", text.partition("#")[0]):
        raise refuse("net/url: invalid control character in URL")
    if not scheme and host is None and ":" in path.partition("/")[0]:
        raise refuse("first path segment in URL cannot contain colon")
    if host and not ((address := _HOST.fullmatch(host)) and (host[0] == "[") == bool(set(address[1]) & set(":["))):
        raise refuse(f"invalid host {json_string(host)}")
    if escape := re.search(r"%(?![0-9A-Fa-f]{2}).{0,2}", f"{path}#{fragment}" if fragment else path):
        raise refuse(f"invalid URL escape {json_string(escape[0])}")
    return Url(
        (scheme or "").lower(),
        user_info,
        host,
        _escape(path, "$&+,/:;=@"),
        query or "",
        _escape(fragment or "", "$&+,/:;=?@!()*"),
    )
