"""Find the credentials that a command prints with no name beside them: by what was asked for, or by their later use."""

import re
from collections.abc import Iterator

from .credential_search import find_in_data, find_in_message
from .credentials import is_words, kind_of_name, names_a_release

_LONG_WORD = r"\w[\w+~-]{11,}+(?:\.[\w+~-]{8,}+)*+=*+"
# One that is no part of a path, a URL's address or a file's name.
_FREE_WORD = rf"(?<![\w/\\.+~-]){_LONG_WORD}(?![/\\]|\.\w)"
# A commit or a checksum.
_DIGEST = r"(?i)[0-9a-f]{12}|[0-9a-f]{40}|[0-9a-f]{64}|[0-9a-f]{128}|sha\d+-.*"


def asked_for(line: str, output: str) -> Iterator[str]:
    """The one word that a command such as `gh auth token` prints."""
    if len(output) > 8192 or len(words := output.split()) != 1 or re.match(r"[~.]?/|\w:\\|\w+://|\{", words[0]):
        return
    # A command that is given a credential, as `curl` is, prints something else.
    is_given_one = re.search(r"(?i)authorization|\$\{?\w*(token|key|pass|secret)", line) or any(find_in_message(line))
    if not is_given_one and any(kind_of_name(word) == "secret" for word in line.split() if "://" not in word):
        yield words[0]


def typed_in(line: str, stdin: str, printed: str) -> Iterator[str]:
    """The one word that a command such as `docker login --password-stdin` has from earlier ones as its input."""
    if re.search(r"(?i)pass|token|secret|login|auth", line) and len(words := stdin.split()) == 1:
        yield from {words[0]}.intersection(printed.split())


def named_in(text: str, printed: str) -> Iterator[str]:
    """What a text has from the output of earlier commands, in the place of a credential."""
    named = [text[start:end] for find in (find_in_message, find_in_data) for start, end in find(text)]
    yield from (value for value in named if value in printed)
    # As a .netrc has it.
    if passwords := set(re.findall(r"\bpassword\s+(\S+)", text)):
        yield from passwords.intersection(map(str.strip, printed.splitlines()))


def handed_on(sent: str, printed: str) -> Iterator[str]:
    """What a command or a request has from the output of earlier commands, and uses or spells as a credential."""
    yield from named_in(sent, printed)
    for word in filter(_is_random, set(re.findall(_LONG_WORD, sent))):
        places = (found.start() for found in re.finditer(re.escape(word), printed)) if word in printed else ()
        if any((free := re.compile(_FREE_WORD).match(printed, place)) and free[0] == word for place in places):
            yield word


def _is_random(word: str) -> bool:
    """Words may end in a build's number or a date. A long number among them makes them a passphrase."""
    has_letters = re.search("[A-Za-z]{2}", word) is not None
    is_plain = is_words(word) and not re.search(r"\d{4}[-_][A-Za-z]", word)
    return has_letters and not (is_plain or names_a_release(word) or re.fullmatch(_DIGEST, word))
