"""A text is words and the punctuation between them. A word is public or secret as a whole."""

import re
from collections.abc import Iterable
from functools import cached_property, lru_cache

# What gives a text its structure. Any other sign, as in `db-1.internal` or `a$b`, joins the pieces of one word.
DELIMITERS = r""":,;|=/@?&\#\\"'`()\[\]{}<>\s\x00-\x1f"""
_LETTER = r"(?:[\w\udc80-\udcff]|%[0-9A-Fa-f]{2})"
WORD = re.compile(rf"{_LETTER}(?:(?:(?!{_LETTER})[^{DELIMITERS}])*+{_LETTER})*+")
PIECE = re.compile(r"[^\W_]+")

# Letters in one case or in humps, with a number in few places: `oauth2`, `AES256`, `DBPassword`, `apiV2Key`.
_HUMPS = r"(?:[A-Z]{1,5}(?=[A-Z][a-z]{2})|[a-z]*+)(?:[A-Z][a-z]{2,}+|Id)*+[A-Z]*+"
_PIECE_OF_NAME = rf"{_HUMPS}\d{{,4}}+{_HUMPS}\d{{,2}}"
_LENGTH_CHECK = r"(?:#[\w.]{1,80}|len\([\w.]{,80}\)) *(==|~=|[<>]=?) *(\d{1,4})\b"

# The words of formats and protocols, and those of an error, which would be of no use without them.
_COMMON_WORDS = """
    true false null nil none yes no on off ok export declare set setenv unset env echo source eval
    http https ftp ssh git file tcp udp postgres postgresql mysql mongodb redis amqp localhost 127.0.0.1 0.0.0.0 ::1
    usr local bin sbin lib opt etc var tmp dev home linux darwin windows amd64 arm64 x86_64 aarch64
    json yaml xml html text utf-8 encoding version bearer basic rel next prev first last path domain secure httponly
    api body default doctype exceeded h1 head hook hooks lua mise plugin result something table title went wrong
    a about access account again already an and any are argument as at attempt authenticate authenticated
    authentication authorized available bad be because been before but by call can cannot check code command
    config configuration configured connect connection could credentials currently denied did directory do does down
    empty enter environment error errors exist exists exit expected expired fail failed failure fatal field find flag
    for forbidden found from gateway get has have host if in index internal invalid is it item its key limit load
    locked log logged login many may message method missing must name need needs network not note of only open
    operation option or out parse password permission permitted please profile project rate read refused request
    requests required response retry run secret secrets see server service session should sign signed status string
    such that the there this time timed timeout to token too try type unable unauthorized unavailable unexpected
    unknown unlock usage use user valid value variable vault warning was were when while will with without you your
"""


def words_of(text: str) -> set[str]:
    """The words of a text, in lower case."""
    return set(WORD.findall(text.lower()))


@lru_cache(maxsize=1024)
def is_name(text: str) -> bool:
    """Whether a text reads as the name of a field or a variable, as `DB_PW`, `clientId` and `app/db-host` do."""
    if re.search(r"-\d{3}", text):
        # So a passphrase is made.
        return False
    pieces = re.split(r"[-_./: ]", text)
    return any(map(str.isalpha, text)) and all(len(each) < 40 and re.fullmatch(_PIECE_OF_NAME, each) for each in pieces)


def is_variable_name(text: str) -> bool:
    """Whether a text is a name in the manner of `DB_PW`."""
    return text.isupper() and text.isidentifier() and is_name(text)


@lru_cache(maxsize=256)
def _terms_of(text: str) -> frozenset[str]:
    """The words of a text that may be Lua, and what it has before or after a joining sign, as `prod-` and `.json`."""
    # In a pattern, `%-` is a plain sign and `%s*` is no part of a word.
    as_matched = re.sub(r"%(\W)|%\w[*+-]?|\\[nrt]|\.[*+-]|[$^*]", lambda found: found[1] or " ", text.lower())
    starts = re.findall(r"(?<![\w.-])[\w.-]{2,40}[-_.](?![\w.-])", as_matched)
    ends = re.findall(r"(?<![\w.-])[-_.][\w.-]{2,40}(?![\w.-])", as_matched)
    return frozenset({*words_of(text), *words_of(as_matched), *starts, *ends})


class PublicWords:
    """The words that some texts hold, in any letter case. The texts are not read until someone asks."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._unread = texts

    @cached_property
    def _texts(self) -> list[str]:
        return list(self._unread)

    @cached_property
    def _checked_lengths(self) -> set[int]:
        comparisons = (found for text in self._texts for found in re.findall(_LENGTH_CHECK, text))
        return {int(number) + (operator in (">", "<=")) for operator, number in comparisons}

    @cached_property
    def _terms(self) -> frozenset[str]:
        return _terms_of(_COMMON_WORDS).union(*map(_terms_of, self._texts))

    def __contains__(self, word: str) -> bool:
        # A count or a status is no secret, and a plugin may loop over it.
        return word.lower() in self._terms or (len(word) <= 2 and word.isdigit())

    def checked_length(self, word: str) -> int:
        """The greatest length that the source asks of a text, as `#key < 32` does, and that the word has. Else 0."""
        return max((length for length in self._checked_lengths if length <= len(word)), default=0)

    def split(self, word: str) -> tuple[str, str, str]:
        """A word as its public start, its middle, and its public end."""
        signs = [found.start() for found in re.finditer(r"[-_.]", word)] if len(word) < 200 else []
        start = max((at + 1 for at in signs if word[: at + 1] in self and at + 1 < len(word)), default=0)
        end = min((at for at in signs if at > start and word[at:] in self), default=len(word))
        return word[:start], word[start:end], word[end:]
