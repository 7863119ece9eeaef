"""Which recorded answers belong to a request.

A request is known by its method and its masked URL, so that it matches with any credential or none. Masking can give
different requests one URL, and headers are not stored at all. Where such requests had different answers, each is a
*variant*, with *traits*: the fingerprints of the parts in which it differs from the others.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Set
from functools import cached_property
from typing import NamedTuple

from ...model.credential_search import PARAMETER
from ...model.credentials import MASK, kind_of_name
from ...model.secrets import Secrets, fingerprint, redact
from ..web.http import Request
from .storage import Exchange

# A mask that keeps one value apart from others, with that value's fingerprint.
TAGGED_MASK = rf"{MASK}-([0-9a-f]{{8}})"

Traits = frozenset[str]


class Key(NamedTuple):
    """A request with its credentials masked. Recordings are sorted by it."""

    url: str
    method: str

    def __str__(self) -> str:
        return f"{self.method} {self.url}"

    @property
    def without_login(self) -> str:
        """The text of the key, whatever the login."""
        return str(self).replace(f"://{MASK}@", "://", 1)

    @property
    def without_credentials(self) -> str:
        """The text of the key, which is the same with any credentials and with none."""
        address, _, query = self.without_login.partition("?")
        kept = "&".join(pair for pair in query.split("&") if not pair.endswith(f"={MASK}"))
        return f"{address}?{kept}" if kept else address


def key_of(method: str, url: str) -> Key:
    """The key of a request, live or recorded."""

    def without_tag(found: re.Match[str]) -> str:
        is_credential = kind_of_name(found["name"]) != "harmless" and found["value"].startswith(MASK)
        return found[0].removesuffix(found["value"]) + MASK if is_credential else found[0]

    return Key(re.sub(PARAMETER, without_tag, redact(url)).partition("#")[0], method)


def parts_of(request: Request) -> Iterator[str]:
    """What can tell a request from another. Passwords are left out, since a weak one could be guessed from a hash."""
    address, question_mark, query = request.url.partition("#")[0].partition("?")
    yield from address.rpartition("@")[2].split("/")[1:]
    for pair in query.split("&") if question_mark else ():
        if not re.match(r"(?i)[^=]*(pass|pw)", pair):
            yield f"&{pair}"
    for name, value in request.headers.items():
        if name != "Referer":
            yield f"{name}:"
            if not re.search(r"(?i)pass|^basic ", f"{value[:6]}{name}"):
                yield f"{name}: {value}"


def traits_of(request: Request) -> Traits:
    """The fingerprints of all the parts of a request."""
    return frozenset(map(fingerprint, parts_of(request)))


class Variants:
    """The recorded answers to one key."""

    def __init__(self) -> None:
        self.all_answers: list[Exchange] = []
        self.answers: dict[Traits, list[Exchange]] = {}
        self.by_trait: dict[str, list[Traits]] = {}

    def add(self, exchange: Exchange) -> None:
        """Add the next answer to the variant that it names."""
        traits = frozenset(exchange.traits)
        if traits not in self.answers:
            for trait in traits:
                self.by_trait.setdefault(trait, []).append(traits)
        self.answers.setdefault(traits, []).append(exchange)
        self.all_answers.append(exchange)

    def nearest(self, traits: Set[str]) -> Traits | None:
        """The variant that shares the most traits with a request. None if the request is like none of them."""
        known = [self.by_trait[trait] for trait in traits if trait in self.by_trait]
        # Start from the rarest trait, so that each of many pages is found without a look at all the others.
        rarest = min(map(len, known), default=0)
        candidates = Counter(variant for having in known if len(having) == rarest for variant in having)
        if not candidates:
            return frozenset() if frozenset() in self.answers else None
        return min(candidates, key=lambda variant: (-len(variant & traits), len(variant), sorted(variant)))


class Match(NamedTuple):
    """The answers to a request, in order. With no `variant`, they are those of all its key's variants."""

    key: Key
    variant: Traits | None
    answers: list[Exchange]


class Catalog:
    """The exchanges of a recording, ready for look-up."""

    def __init__(self, exchanges: Iterable[Exchange]) -> None:
        self.variants: dict[Key, Variants] = {}
        self._whatever_the_credentials: dict[str, Key] = {}
        for exchange in exchanges:
            key = key_of(exchange.method, exchange.url)
            self.variants.setdefault(key, Variants()).add(exchange)
            self._whatever_the_credentials.setdefault(key.without_credentials, key)

    def find(self, request: Request) -> Match | None:
        """The answers that a replay gives to a request, if it has any."""
        # A first recording is merged with an empty one, and masking each URL for that would be wasted.
        key = self._find_key(request) if self.variants else None
        if key is None:
            return None
        variants = self.variants[key]
        variant = variants.nearest(traits_of(request) if variants.by_trait else frozenset())
        return Match(key, variant, variants.all_answers if variant is None else variants.answers[variant])

    def _find_key(self, request: Request) -> Key | None:
        key = key_of(request.method, request.url)
        if key in self.variants:
            return key
        if similar := self._whatever_the_credentials.get(key.without_credentials):
            return similar
        secrets = Secrets()
        secrets.learn_variables(request.variables)
        if (masked := key_of(request.method, secrets.mask(request.url))) in self.variants:
            return masked
        # Only the run that recorded it could know a token in a path, or in a parameter with a harmless name.
        asked = key.without_login
        for known, start, end in self._with_masks:
            if asked.startswith(start) and asked.endswith(end) and re.fullmatch(_wildcards(known), asked):
                return known
        return None

    @cached_property
    def _with_masks(self) -> list[tuple[Key, str, str]]:
        """Each key that has a mask, with its text before the first and after the last."""
        split = ((key, re.split(_PLAIN_MASK, key.without_login)) for key in self.variants)
        return [(key, pieces[0], pieces[-1]) for key, pieces in split if len(pieces) > 1]


_PLAIN_MASK = rf"{MASK}(?!-[0-9a-f]{{8}})"


def _wildcards(key: Key) -> str:
    """A pattern in which each mask stands for any value."""
    address, question_mark, query = key.without_login.partition("?")
    in_address = "[^/?]*".join(map(re.escape, re.split(_PLAIN_MASK, address)))
    in_query = "[^&]*".join(map(re.escape, re.split(_PLAIN_MASK, question_mark + query)))
    return in_address + in_query
