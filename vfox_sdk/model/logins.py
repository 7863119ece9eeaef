"""Find the logins of the URLs in a text, also where a password is not escaped as it should be."""

import re
from collections.abc import Iterator
from itertools import islice

from .credentials import Span

_UP_TO_LAST_AT = r"""(?x)
    : (?: \\?/ ){2} (?P<user> [^/?\#\s"'<>\\:\[]* ) (?: : (?P<rest> [^\s"]{0,2048} ) )? @
"""
_CERTAIN_HOST = r"(?:(?:[\w-]+\.)+[A-Za-z]{2,}|\d+(?:\.\d+){3}|localhost|[\w-]+:\d+|\[[\da-fA-F:]+\])(?![\w@-])"
_PORT_AND_PATH = r"(?:\d+|\$?\{\w*\}|\$[A-Z_]+|%[sd])\\?[/?#',)<]"
_MOST_AT_SIGNS = 8


def find_logins(text: str) -> Iterator[tuple[Span, Span]]:
    """The user and the password of each URL. People leave `/`, `#` and `@` in a password unescaped, too."""
    if "@" not in text:
        return
    pattern, position = re.compile(_UP_TO_LAST_AT), 0
    while found := pattern.search(text, position):
        if found["rest"] is None:
            yield found.span("user"), (found.end("user"), found.end("user"))
            position = found.end()
            continue
        start = found.start("rest")
        end = _end_of_password(text, found["user"], start, found.end())
        if end is not None:
            yield found.span("user"), (start, end)
        position = start if end is None else end


def _end_of_password(text: str, user: str, start: int, limit: int) -> int | None:
    """Which `@` ends the password. None if what follows the colon is a port, with an `@` later in the path."""
    signs = [start + found.start() for found in islice(re.finditer("@", text[start:limit]), _MOST_AT_SIGNS)]
    before_host = next((at for at in signs if re.match(_CERTAIN_HOST, text[at + 1 : at + 256])), None)
    if re.match(_PORT_AND_PATH, text[start:limit]):
        is_host = "." in user or user == "localhost"
        return None if is_host or before_host is None or text[before_host - 1] == "/" else before_host
    if before_host is not None:
        return before_host
    return max(at for at in signs if not re.search("[/?#]", text[signs[0] : at]))
