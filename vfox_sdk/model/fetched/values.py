"""The secret words of a run, and texts with others in their place."""

import re
from base64 import b64decode, b64encode
from collections.abc import Callable, Iterable
from contextlib import suppress
from urllib.parse import quote, unquote

from ..credentials import MASK, is_made_up
from ..folder_names import PLACEHOLDER_NAMES
from ..known_values import KnownValues, replace_spans
from ..text import to_bytes
from .documents import edit_document
from .made_up import TIME, made_up_time
from .words import DELIMITERS, PIECE, WORD, PublicWords, is_name, is_variable_name, words_of

# What is more than a word: a folder's placeholder, a colour and a version, which stay; a time; and base64.
_TOKEN = re.compile(
    rf"""(?x)
    (?P<kept> \{{\{{ (?: {"|".join(PLACEHOLDER_NAMES)} ) \}}\}} | \x1b\[[\d;]*[A-Za-z]
        | v? (?: (?:20\d\d|\d\d?) \. \d{{1,3}} \. \d{{1,3}} | \d\d? \. \d\d? ) (?! \.? \w ) )
    | (?P<time> {TIME} ) (?! \w )
    | (?<! [\w+/] ) (?P<base64> [A-Za-z0-9+/]{{2,}}+ ={{0,2}} ) (?! [^{DELIMITERS}] | = )
    | {WORD.pattern}
    """
)
# Most texts between two parts of a document have nothing else.
_STRUCTURE = " \t:,{}[]"
_URL_SAFE = str.maketrans("+/", "-_")
_SHORTEST_WHOLE = 8
# In a message, a shorter word is as likely one of the message's own.
_SHORTEST_HIDDEN = 4


class FetchedValues:
    """The words that env hooks have fetched, in lower case. `sent` are the words of all their requests and commands."""

    def __init__(self, sent: Iterable[str] = ()) -> None:
        self.sent = set(sent)
        self.words: set[str] = set()
        self._spellings: set[str] = set()
        self.times: set[str] = set()
        # The names of variables, and of the servers that were asked. They stay even where they are values.
        self.kept: set[str] = set()
        # Values with delimiters in them, which a search by words would not find.
        self.wholes = KnownValues()
        self._long_words = KnownValues()
        # The words of values as the texts had them: with escapes, wrapped, or joined to what stays.
        self._as_written: set[str] = set()

    def learn(self, text: str, public: PublicWords) -> None:
        """Learn the words of a text that was fetched."""
        self._as_written |= words_of(text) - words_of(_Learner(self, public).document(text))

    def add(self, word: str) -> None:
        """Learn one word."""
        self.words.add(word.lower())
        self._spellings.add(word)
        if not is_made_up(word):
            self._long_words.add(word.lower())

    def is_secret(self, word: str) -> bool:
        """Whether a word was fetched in this very spelling, and is not one to keep."""
        return word in self._spellings and word not in self.kept

    def hide(self, message: str, public: PublicWords) -> str:
        """Mask each fetched word in a text that a person reads, also where it is cut short, joined or encoded."""
        all_words = "\n".join(word for word in self.words if not is_made_up(word))

        def is_hidden(word: str) -> bool:
            lower = word.lower()
            if len(word) < _SHORTEST_HIDDEN or word in public or word in self.kept or word == MASK:
                return False
            if lower in self.words or lower in self._as_written:
                return not is_made_up(word)
            is_cut = len(word) >= 6 and lower in all_words
            if is_cut or any(self._long_words.find(lower)):
                return True
            decoded = unquote(word) if "%" in word else decode_base64(word) or word
            return decoded != word and self.hide(decoded, public) != decoded

        message = replace_spans(message, self.wholes.find(message))
        return WORD.sub(lambda found: MASK if is_hidden(found[0]) else found[0], message)


class Substitution:
    """Edits a text so that each word that is not public is as `replace` gives it. Names and punctuation stay."""

    def __init__(self, values: FetchedValues, public: PublicWords, replace: Callable[[str], str]) -> None:
        self._values, self._public, self._replace = values, public, replace
        # The last name before the word that is being replaced.
        self.field = ""

    def document(self, text: str, depth: int = 0) -> str:
        """A text that was fetched."""
        return edit_document(text, self, depth)

    def name(self, name: str) -> str:
        """A name stays, unless it is a value elsewhere."""
        self.field = WORD.sub(
            lambda found: self._word(found[0]) if self._values.is_secret(found[0]) else found[0], name
        )
        return self.field

    def value(self, value: str, depth: int) -> str:
        """A value is one word, if its punctuation seems to be a password's."""
        if value in self._public:
            return value
        if encoded := self._within_base64(value, depth):
            return encoded
        return self._whole(value) if self._is_opaque(value) else self.text(value, depth)

    def text(self, text: str, depth: int = 0) -> str:
        """Any text, word by word."""
        if not text.strip(_STRUCTURE):
            return text
        pieces, position = [], 0
        for start, end in sorted(self._values.wholes.find(text), key=lambda span: (span[0], -span[1])):
            if start >= position:
                pieces += [self._tokens(text[position:start], depth), self._whole(text[start:end])]
                position = end
        return "".join(pieces) + self._tokens(text[position:], depth)

    def _whole(self, value: str) -> str:
        return self._replace(value if value.lower() in self._values.words else unquote(value))

    def _tokens(self, text: str, depth: int) -> str:
        def edit(token: re.Match[str]) -> str:
            if token["kept"]:
                return token[0]
            if token["time"]:
                return self._time(token[0])
            encoded = token["base64"] and self._within_base64(token[0], depth)
            return encoded or WORD.sub(lambda word: self._word(word[0], depth), token[0])

        return _TOKEN.sub(edit, text)

    def _time(self, time: str) -> str:
        return made_up_time(time) if time in self._values.times else time

    def _word(self, word: str, depth: int = 0) -> str:
        if word in self._public or word in self._values.kept or word == MASK:
            return word
        if re.search("%[0-9A-Fa-f]{2}", word) and depth < 8:
            plain = unquote(word, errors="surrogateescape")
            edited = self.value(plain, depth + 1) if len(plain.split()) == 1 else self.text(plain, depth + 1)
            return word if edited == plain else quote(to_bytes(edited), safe="")
        if re.fullmatch(r"eyJ[\w-]+\.[\w-]+\.[\w-]*", word):
            # A plugin may read the claims of a JSON Web Token.
            parts = (self._within_base64(part, depth) or self._replace(part) for part in word.split("."))
            return ".".join(part.rstrip("=").translate(_URL_SAFE) for part in parts)
        if word.lower() not in self._values.sent and any(map(self._is_sent_on, PIECE.findall(word))):
            return PIECE.sub(lambda piece: piece[0] if piece[0] in self._public else self._replace(piece[0]), word)
        start, middle, end = self._public.split(word)
        return start + (middle if middle in self._public and start and end else self._replace(middle)) + end

    def _is_sent_on(self, word: str) -> bool:
        return len(word) >= 4 and word.lower() in self._values.sent and word not in self._public

    def _within_base64(self, text: str, depth: int) -> str | None:
        decoded = None if text in self._public else decode_base64(text)
        if decoded is None:
            return None
        edited = self.document(decoded, depth + 1)
        return text if edited == decoded else b64encode(to_bytes(edited)).decode()

    def _is_opaque(self, value: str) -> bool:
        """Whether a value has signs between its words that give it no structure, as a path or a list has."""
        if len(value) < _SHORTEST_WHOLE or WORD.fullmatch(value) or re.fullmatch(rf"(?x){TIME}|[-\d.,\]}}]+", value):
            return False
        words, signs = WORD.findall(value), set(WORD.sub("", value))
        if not words:
            return len(signs - set("[]{}(),")) > 3
        is_path = re.match(r"[~.]{0,2}/[\w.-]+/|[A-Za-z]:\\", value) or "{{" in value or "\x1b" in value
        is_list = len(signs) == 1 and (signs <= set(",:;|") or (signs <= set("@/") and all(map(is_name, words))))
        has_known_word = any(len(word) > 3 and (word in self._public or self._is_sent_on(word)) for word in words)
        is_sent_in_pieces = words_of(value) <= self._values.sent and "'" in signs
        return not (is_path or is_list or has_known_word or is_sent_in_pieces)


class _Learner(Substitution):
    """Notes each word that it is given, and masks it."""

    def __init__(self, values: FetchedValues, public: PublicWords) -> None:
        super().__init__(values, public, self._note)

    def _note(self, word: str) -> str:
        self._values.add(word)
        return MASK

    def _whole(self, value: str) -> str:
        self._values.wholes.add(value)
        return self._note(value)

    def _time(self, time: str) -> str:
        self._values.times.add(time)
        return MASK

    def name(self, name: str) -> str:
        if is_variable_name(name):
            self._values.kept.add(name)
        return name


def decode_base64(text: str) -> str | None:
    """The text that this is base64 of, if it is that of any."""
    if len(text) < (4 if text.endswith("=") else 8) or not re.fullmatch(r"[\w+/-]+={0,2}", text, re.ASCII):
        return None
    with suppress(ValueError):
        decoded = b64decode(text.rstrip("=") + "==", altchars=b"-_").decode()
        # One short password in a few hundred is also base64 of some signs.
        is_by_chance = len(text) < 20 and not text.endswith("=") and not re.fullmatch(r"\w[\w.@-]+\w\n?", decoded)
        if re.sub(r"[\t\r\n]", "", decoded).isprintable() and not is_by_chance:
            return decoded
    return None
