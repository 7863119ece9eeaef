"""Values that may or may not be secret, such as that of `?key=my-channel`, where a server repeats them.

To store such a value could leak it, and to mask it would change the plugin's result. So a recording names it, as
`REDACTED(key)`, and a replay takes it from the request again.
"""

import re

from ...model.credentials import MASK
from ...model.known_values import SHORTEST_SECRET
from ...model.secrets import is_doubtful, named_values, url_values
from ..web.http import Request


def values_of(request: Request) -> list[tuple[str, str]]:
    """The named values in a request's URL and headers."""
    in_headers = (pair for name, value in request.headers.items() for pair in named_values(name, value))
    return [*url_values(request.url), *in_headers]


def hide_echoes(text: str, request: Request) -> str:
    """Put names in the place of the doubtful values that `request` carried."""
    names = {
        value: name
        for name, value in dict(values_of(request)).items()
        if len(value) >= SHORTEST_SECRET and value in text and is_doubtful(name, value)
    }
    if not names:
        return text
    longest_first = sorted(names, key=len, reverse=True)
    return re.sub("|".join(map(re.escape, longest_first)), lambda found: f"{MASK}({names[found[0]]})", text)


def restore_echoes(text: str, request: Request) -> str:
    """Put the values that `request` carries in the place of their names."""
    if f"{MASK}(" not in text:
        return text
    values = dict(values_of(request))
    return re.sub(rf"{MASK}\(([^()\s]+)\)", lambda found: values.get(found[1], MASK), text)
