"""Put made-up values in the place of all that env hooks fetched, before any of it is stored."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import count
from typing import NamedTuple

from ...model.credentials import MADE_UP_WORD, MASK
from ...model.fetched.made_up import made_up_word
from ...model.fetched.values import FetchedValues, Substitution, decode_base64
from ...model.fetched.words import PIECE, WORD, PublicWords, words_of
from ..origins import Origin

# Zero bytes close together, as in UTF-16, or control codes among bytes that are no UTF-8.
_BINARY = r"(?s)\0.?\0.?\0|\A(?=.*[\udc80-\udcff]).*[\0-\x08]"
# A replay tells the name that a plugin gives a temporary file by its place.
_TEMPORARY_FILE = r"((?:\{\{temp\}\}|(?<![\w}])/tmp)/[\w.-]+)"
BINARY_STAND_IN = f"{MADE_UP_WORD}\0"


class Fetch(NamedTuple):
    """A request or a command of an env hook: the texts that went out, and those that came back."""

    origin: Origin
    sent: list[str]
    got: list[str]
    # The host and the port that were asked.
    server: str = ""


class Disguise:
    """One made-up word for each fetched one, wherever it recurs in a run."""

    def __init__(self, fetches: Iterable[Fetch]) -> None:
        in_order = sorted(fetches, key=lambda fetch: fetch.origin.turn)
        self.values = FetchedValues(word for fetch in in_order for text in fetch.sent for word in words_of(text))
        # What the plugin sent before it had fetched it. In a replay it has these from elsewhere again, or has others.
        self._own: set[str] = set()
        self._made_up: dict[str, str] = {}
        self._places: Counter[str] = Counter()
        self._last_public = in_order[-1].origin.public if in_order else None
        for fetch in in_order:
            self._learn(fetch)
        self._taken = set(self.values.words)

    def _learn(self, fetch: Fetch) -> None:
        def note(word: str) -> str:
            if word.lower() not in self.values.words:
                self._own.add(word.lower())
            return word

        self.values.kept.update(word for word in WORD.findall(fetch.server) if not self.values.is_secret(word))
        for text in fetch.sent:
            Substitution(self.values, fetch.origin.public, note).text(text)
        for text in fetch.got:
            self.values.learn(text, fetch.origin.public)

    def got(self, text: str, origin: Origin, asked: str) -> str:
        """What came back for the URL or the command line `asked`."""
        if re.search(_BINARY, text):
            return BINARY_STAND_IN
        words = " ".join(word for word in WORD.findall(asked) if word in origin.public and not word.isdigit())
        substitution: Substitution = Substitution(
            self.values,
            origin.public,
            lambda word: self._stand_in(word, f"{words} {substitution.field}", origin.public),
        )
        return substitution.document(text)

    def sent(self, text: str, origin: Origin) -> str:
        """A URL or a command line, as a replay will send it. A word that is neither public nor fetched is masked.

        Such a word may be a secret that the plugin has cut, hashed, or read from a file. Its mask matches any word.
        """

        def replace(word: str) -> str:
            if self._was_fetched(word):
                return self._stand_in(word, "", origin.public)
            is_joined_of_public = all(piece in origin.public for piece in PIECE.findall(word))
            return word if is_joined_of_public and word.lower() not in self.values.words else MASK

        masked = _Sent(self.values, origin.public, replace).text
        pieces = enumerate(re.split(_TEMPORARY_FILE, text))
        return "".join(self.fetched_only(piece, origin) if number % 2 else masked(piece) for number, piece in pieces)

    def fetched_only(self, text: str, origin: Origin) -> str:
        """A text of which only the fetched words need to change, such as a request's header or the name of a file."""

        def replace(word: str) -> str:
            return self._stand_in(word, "", origin.public) if self._was_fetched(word) else word

        return Substitution(self.values, origin.public, replace).text(text)

    def hide(self, text: str) -> str:
        """A text that is no env hook's, with a mask for each fetched word."""
        return self.values.hide(text, self._last_public) if self._last_public else text

    def _was_fetched(self, word: str) -> bool:
        return word.lower() in self.values.words and word.lower() not in self._own

    def _stand_in(self, word: str, place: str, public: PublicWords) -> str:
        """A plugin may change the case of a word before it sends it on, so all cases share one stand-in."""
        if word.lower() not in self._made_up:
            self._places[place] += 1
            place, length = f"{place} {self._places[place]}", public.checked_length(word)
            candidates = (made_up_word(word, place, attempt, length) for attempt in count())
            new = next(each for each in candidates if not (each in self._taken or each in public))
            self._made_up[word.lower()] = new
            self._taken.add(new)
        return self._made_up[word.lower()].upper() if word.isupper() else self._made_up[word.lower()]


class _Sent(Substitution):
    """A mask inside base64 would match nothing."""

    def _within_base64(self, text: str, depth: int) -> str | None:
        edited = super()._within_base64(text, depth)
        return MASK if edited and MASK in (decode_base64(edited) or "") else edited
