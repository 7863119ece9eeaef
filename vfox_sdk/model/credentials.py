"""Whether a name and its value are a credential. `credential_search.py` finds them in text.

The patterns stay text until they are used, since most runs never need them.
"""

import re
from functools import lru_cache
from itertools import chain
from typing import Literal

from .platform_words import ARCHITECTURE_WORDS, SYSTEM_WORDS, any_of

MASK = "REDACTED"
# The starts of the values that a recording makes up: of letters, and of hex digits.
MADE_UP_WORD, MADE_UP_HEX = "madeup", "facade"
_MADE_UP = rf"(?i:{MADE_UP_WORD}[a-z]{{10,}}|{MADE_UP_HEX}[0-9a-f-]{{10,}})$"

# Where a credential starts and ends in a text.
Span = tuple[int, int]

# Names

_SECRET_NAME = r"""(?ix)
    token | secret | passw | passphrase | credential | signature | sess(ion|id) | cookie | bearer | jwt
    | authoriz | authentic | auth.?(param|code) | hdnts
    | (api|auth|access|account|private|licen[cs]e|subscription).?key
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

_WORD = r"[A-Z]?[a-z]+\d{0,3}|v?\d+(?:[a-z]{1,5}\d{0,3})?|[A-Z]{,3}"
# Beside a version or a platform, a short piece of any letters and digits is a build, as in `1.2.3-a1b2c3d`.
_PIECE_OF_RELEASE = rf"{_WORD}|[A-Za-z0-9]{{1,8}}"
# A secret may well have an everyday word, or three digits.
_PLATFORM_WORDS = {*chain(*SYSTEM_WORDS.values(), *ARCHITECTURE_WORDS.values())} - {
    "apple",
    "intel",
    "mac",
    "win",
    "386",
}
_SIGN_OF_RELEASE = rf"""(?ix)
    \d\.\d | ^v\d+$ | \d{{4}}-\d\d-\d\d
    | (^|[^a-z]) ( {any_of(_PLATFORM_WORDS)} | musl | jdk | ppc64(le)? | s390x | riscv64
        | stable | latest | nightly | lts ) ($|[^a-z])
"""
_SIGN_OF_SECRET = r"(?i)token|secret|passw|credential|sess(ion|id)|(api|auth|access|private).?key"
# A value that is masked already or made up, a flag, or the place for a value in a template or a script.
_NO_VALUE = rf"{MASK}|{_MADE_UP}|(?i:true|false|null|none|nil)$|\$[{{(]|\$[A-Z_]+$|\{{.*\}}$|%s$|<.*>$|\*+$"
# Long, with letters and digits, and without the dots and slashes of a version or a path.
_RANDOM_LOOKING = r"(?=\D*\d)(?=.*[A-Za-z]{2})[\w\-+=%]{20,}|eyJ.*"


def _is_made_of(piece_pattern: str, value: str) -> bool:
    pieces = re.split(r"(?i)[-_./+=]|%2[bf]", value)
    return all(re.fullmatch(piece_pattern, piece) for piece in pieces) and not re.search(_SIGN_OF_SECRET, value)


def is_words(value: str) -> bool:
    """Whether a value is made of ordinary words and numbers, none of which says that it is a secret."""
    return _is_made_of(_WORD, value)


def names_a_release(value: str) -> bool:
    """Whether a value is a version, a platform or a channel, such as `release-2.0.0` or `linux-x64`."""
    return re.search(_SIGN_OF_RELEASE, value) is not None and _is_made_of(_PIECE_OF_RELEASE, value)


def is_placeholder(value: str) -> bool:
    """Whether a value is empty, masked already, or only stands for one."""
    return not value or re.match(_NO_VALUE, value) is not None


def is_made_up(value: str) -> bool:
    """Whether a recording has made a value up in the place of a secret."""
    return re.match(_MADE_UP, value) is not None


def looks_random(value: str) -> bool:
    """Whether a value could be a token, or just as well a commit or an id."""
    return re.fullmatch(_RANDOM_LOOKING, value) is not None


def is_credential(name: str, value: str) -> bool:
    """Whether a named value may be a credential."""
    kind = kind_of_name(name)
    if kind == "harmless" or is_placeholder(value):
        return False
    return kind == "secret" or (len(value) >= 6 and not names_a_release(value))
