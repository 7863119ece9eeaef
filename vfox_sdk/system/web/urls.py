"""A URL in parts. How text is escaped and a redirect is resolved differs by host, and is the host's business."""

import re
from typing import NamedTuple

from ...model.text import to_bytes

DEFAULT_PORTS = {"http": "80", "https": "443"}

_PARTS = re.compile(
    r"""
    (?: (?P<scheme> [A-Za-z][A-Za-z0-9+.-]* ) : )?
    (?: // (?: (?P<user_info> [^/?\#]* ) @ )? (?P<host> [^/?\#]* ) )?
    (?P<path> [^?\#]* )
    (?P<query> \? [^\#]* )?
    (?: \# (?P<fragment> .* ) )?
    """,
    re.VERBOSE | re.DOTALL,
)


class Url(NamedTuple):
    """The parts as they are written. `host` includes the port, and `query` its question mark."""

    scheme: str
    user_info: str | None
    host: str | None
    path: str
    query: str
    fragment: str

    def __str__(self) -> str:
        scheme = f"{self.scheme}:" if self.scheme else ""
        user = "" if self.user_info is None else self.user_info + "@"
        authority = "" if self.host is None else f"//{user}{self.host}"
        fragment = f"#{self.fragment}" if self.fragment else ""
        return f"{scheme}{authority}{self.path}{self.query}{fragment}"

    @property
    def hostname(self) -> str:
        """The host in lower case, without its port. An IPv6 address keeps its brackets."""
        return self._name_and_port()[0].lower()

    @property
    def port(self) -> str:
        """The port as it is written, or else the scheme's own."""
        return self._name_and_port()[1] or DEFAULT_PORTS.get(self.scheme, "")

    def _name_and_port(self) -> tuple[str, str]:
        name, colon, port = (self.host or "").rpartition(":")
        return (name, port) if colon and "]" not in port else (self.host or "", "")

    @property
    def login(self) -> tuple[bytes, bytes]:
        """The user and the password, unescaped."""
        # Few URLs have a login, and these imports would slow every test run.
        from urllib.parse import unquote_to_bytes

        user, _, password = to_bytes(self.user_info or "").partition(b":")
        return unquote_to_bytes(user), unquote_to_bytes(password)

    @property
    def basic_auth(self) -> str:
        """The login, as the value of an `Authorization` header."""
        from binascii import b2a_base64

        return "Basic " + b2a_base64(b":".join(self.login), newline=False).decode()


def split_url(text: str) -> Url:
    """Split any text, with no check and no change but the scheme's case."""
    parts = _PARTS.fullmatch(text)
    assert parts, "every part is optional"
    scheme, user_info, host, path, query, fragment = parts.groups()
    return Url((scheme or "").lower(), user_info, host, path, query or "", fragment or "")


def merge_paths(base: str, reference: str) -> str:
    """The path that `reference` names as seen from `base`, with its dots still in it."""
    if not reference or reference.startswith("/"):
        return reference or base
    return f"{base.rpartition('/')[0]}/{reference}"
