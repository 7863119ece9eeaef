"""Whether a name and its value are a credential. `credential_search.py` finds them in text.

The patterns stay text until they are used, since most runs never need them.
"""

import re
from functools import lru_cache
from typing import Literal

MASK = "REDACTED"

# Where a credential starts and ends in a text.
Span = tuple[int, int]

# Names

_SECRET_NAME = r"""(?ix)
    token | secret | passw | passphrase | credential | signature | sess(ion|id) | cookie | bearer | jwt
    | authoriz | authentic | (api|access|private|licen[cs]e|subscription).?key
    | (^|[^a-z]) (auth|sig|pass|pat|sas|sid|sess|hmac|otp|ticket) ($|[^a-z]) | (?-i:^pwd?$)
"""
_VAGUE_NAME = r"(?i)^(t|k|code)$|(^|[^a-z])key($|[^a-z])|(?-i:[a-z]Key)$"
# These only look secret: the place in a list of pages, and what a server says about logging in.
_HARMLESS_NAME = r"(?i)(page|paging|pagination|next|continuation|continue|cursor).?token$|^(www|proxy)-authenticate$"


@lru_cache(maxsize=1024)
def kind_of_name(name: str) -> Literal["secret", "vague", "harmless"]:
    """What the name of a header, a parameter or a variable says of its value. A vague one, as `key` is, says little."""
    if re.search(_HARMLESS_NAME, name):
        return "harmless"
    if re.search(_SECRET_NAME, name):
        return "secret"
    return "vague" if re.search(_VAGUE_NAME, name) else "harmless"


# Values

_WORD = r"[A-Z]?[a-z]+\d{0,3}|\d+(?:[a-z]{1,5}\d{0,3})?"
_RELEASE = r"""(?ix)
    \d\.\d | (^|[^a-z]) (linux|darwin|macos|windows|x64|x86|amd64|arm64|aarch64|stable|latest|nightly|lts) ($|[^a-z])
"""
# A value that is masked already, a flag, or the place for a value in a template or a script.
_NO_VALUE = rf"{MASK}|(?i:true|false|null|none|nil)$|\$[{{(]|\$[A-Z_]+$|\{{.*\}}$|%s$|<.*>$|\*+$"
# Long, with letters and digits, and without the dots and slashes of a version or a path.
_RANDOM_LOOKING = r"(?=\D*\d)(?=.*[A-Za-z]{2})[\w\-+=%]{20,}|eyJ.*"


def is_words(value: str) -> bool:
    """Whether a value is made of ordinary words and numbers, none of which says that it is a secret."""
    is_spelled_out = all(re.fullmatch(_WORD, piece) for piece in re.split(r"[-_./+]", value))
    return is_spelled_out and not re.search(_SECRET_NAME, value)


def names_a_release(value: str) -> bool:
    """Whether a value is a version, a platform or a channel, such as `release-2.0.0` or `linux-x64`."""
    return re.search(_RELEASE, value) is not None and is_words(value)


def is_placeholder(value: str) -> bool:
    """Whether a value is empty, masked already, or only stands for one."""
    return not value or re.match(_NO_VALUE, value) is not None


def looks_random(value: str) -> bool:
    """Whether a value could be a token, or just as well a commit or an id."""
    return re.fullmatch(_RANDOM_LOOKING, value) is not None


def is_credential(name: str, value: str) -> bool:
    """Whether a named value may be a credential."""
    kind = kind_of_name(name)
    if kind == "harmless" or is_placeholder(value):
        return False
    return kind == "secret" or (len(value) >= 6 and not names_a_release(value))
