"""Keep credentials out of errors, reports, reprs and recordings. `credentials.py` knows what they look like."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import chain
from typing import TYPE_CHECKING

from .credential_search import PARAMETER, find_in_data, find_in_message
from .credentials import MASK, Span, is_credential, is_words, kind_of_name, looks_random, names_a_release
from .known_values import SHORTEST_SECRET, KnownValues, replace_spans
from .logins import find_logins
from .printed_credentials import asked_for, handed_on, named_in, typed_in
from .text import to_bytes, to_text

if TYPE_CHECKING:
    # Only env hooks need these.
    from .fetched.values import FetchedValues
    from .fetched.words import PublicWords


def is_secret_name(name: str) -> bool:
    """Whether the name of a header or a variable suggests a credential."""
    return kind_of_name(name) != "harmless"


def fingerprint(value: str) -> str:
    """Enough of a hash to tell values apart."""
    from hashlib import sha256

    return sha256(to_bytes(value)).hexdigest()[:8]


def mask_random_parameters(text: str) -> str:
    """Mask the query values that look random. Each may be a commit or an id, so different ones stay different."""
    spans = [found.span("value") for found in re.finditer(PARAMETER, text) if looks_random(found["value"])]
    return replace_spans(text, spans, lambda value: f"{MASK}-{fingerprint(value)}")


def redact(text: str) -> str:
    """Mask all that looks like a credential, in text that a person reads."""
    return mask_random_parameters(replace_spans(text, find_in_message(text)))


def redact_headers(headers: Mapping[str, str]) -> dict[str, str]:
    """Mask the credentials among headers or environment variables."""
    return {name: MASK if is_credential(name, value) else redact(value) for name, value in headers.items()}


def named_values(name: str, value: str) -> Iterator[tuple[str, str]]:
    """What a header or a variable holds: each of its cookies, its login, or its value without a scheme."""
    lower_name = name.lower()
    if lower_name in ("cookie", "set-cookie"):
        for cookie in value.split(";")[: 1 if lower_name == "set-cookie" else None]:
            cookie_name, _, content = cookie.strip().partition("=")
            # Any cookie may be a session's.
            is_named_secret = kind_of_name(cookie_name) == "secret"
            yield cookie_name if is_named_secret else f"{cookie_name}-key", content.strip('"')
    elif scheme := re.fullmatch(r"(?i)(basic|bearer|token|oauth|apikey) +(\S+)", value.strip()):
        yield "authorization", scheme[2]
        if scheme[1].lower() == "basic":
            from binascii import a2b_base64

            with suppress(ValueError):
                user, _, password = to_text(a2b_base64(scheme[2])).partition(":")
                yield from [("user-key", user), ("password", password)]
    else:
        yield name, value.strip()


def url_values(url: str) -> Iterator[tuple[str, str]]:
    """What a URL holds: its login and its parameters."""
    for user, password in find_logins(url):
        yield "user-key", url[slice(*user)]
        yield "password", url[slice(*password)]
    # Within other text, a space or a quote would have ended the URL.
    if unescaped := re.match(r'\w+://[^:/\s]*:(?!\d+/)([^@\n]*[ "][^@\n]*)@', url):
        yield "password", unescaped[1]
    for found in re.finditer(PARAMETER, url):
        yield found["name"], found["value"]


def is_doubtful(name: str, value: str) -> bool:
    """Whether a value is secret only by a vague name, and could as well be the name of a thing."""
    return kind_of_name(name) == "vague" and is_credential(name, value) and is_words(value)


class Secrets:
    """The credentials that a plugin was seen to hold, so that they can be masked wherever they turn up."""

    def __init__(self) -> None:
        self._certain = KnownValues()
        # These are masked in messages, but not in what a plugin reads.
        self._doubtful = KnownValues()
        self._printed = ""
        self._unread_commands: list[tuple[str, str, Mapping[str, str], list[str]]] = []
        self._unread_fetches: list[tuple[str, PublicWords]] = []
        self._fetched: tuple[FetchedValues, PublicWords] | None = None

    @property
    def certain(self) -> KnownValues:
        """The values that are credentials wherever they stand."""
        self._read_commands()
        return self._certain

    def learn(self, value: str) -> None:
        """Learn a value that is a credential."""
        if len(value) >= SHORTEST_SECRET and MASK not in value and not names_a_release(value):
            self._certain.add(value)

    def _learn_pairs(self, pairs: Iterable[tuple[str, str]]) -> None:
        for name, value in pairs:
            if len(value) < SHORTEST_SECRET or not is_credential(name, value):
                continue
            if is_doubtful(name, value):
                self._doubtful.add(value)
            else:
                self.learn(value)

    def learn_named(self, named: Mapping[str, str]) -> None:
        """Learn from headers or environment variables."""
        for name, value in named.items():
            self._learn_pairs(named_values(name, value))
            self.learn_url(value)

    def learn_variables(self, variables: Mapping[str, str]) -> None:
        """Learn from a user's variables. There even a vague name, as `MY_KEY` is, means a credential."""
        self.learn_named(variables)
        for name, value in variables.items():
            if is_credential(name, value):
                self.learn(value.strip())

    def learn_url(self, url: str) -> None:
        """Learn from a URL's login and parameters."""
        if "@" in url or "=" in url:
            self._learn_pairs(url_values(url))

    def learn_data(self, text: str) -> None:
        """Learn the credentials that a server gave."""
        for start, end in find_in_data(text):
            # The `password` of a manual's example would take that word out of every other answer.
            if not re.fullmatch(r"[A-Z]?[a-z_]{,15}", text[start:end]):
                self.learn(text[start:end])

    def learn_command(self, line: str, stdin: str, variables: Mapping[str, str], outputs: list[str]) -> None:
        """Learn the credentials that a command gives, and those that it has from earlier ones. Its stdout is first."""
        self._unread_commands.append((line, stdin, variables, outputs))

    def learn_sent(self, text: str) -> None:
        """Learn the credentials that a request or a command has from the output of the commands so far."""
        self._read_commands()
        if self._printed:
            for value in handed_on(text, self._printed):
                self.learn(value)

    def learn_written(self, text: str) -> None:
        """Learn the credentials that a file such as an .npmrc has from the output of the commands so far."""
        self._read_commands()
        for value in named_in(text, self._printed):
            self.learn(value)

    def _read_commands(self) -> None:
        """Most runs mask nothing, so outputs are not searched until then."""
        commands, self._unread_commands = self._unread_commands, []
        for line, stdin, variables, outputs in commands:
            self.learn_sent("\n".join([line, stdin, *(f"{name}={value}" for name, value in variables.items())]))
            for value in (*typed_in(line, stdin, self._printed), *asked_for(line, outputs[0])):
                self.learn(value)
            for output in filter(None, outputs):
                self.learn_data(output)
                self._printed += f"{output}\n"

    def learn_fetched(self, text: str, public: "PublicWords") -> None:
        """Learn a text that an env hook fetched. All its values are secret, but for the public words."""
        self._unread_fetches.append((text, public))

    def hide_fetched(self, text: str) -> str:
        """Mask what env hooks have fetched, and change nothing else."""
        while self._unread_fetches:
            from .fetched.values import FetchedValues

            fetched, public = self._unread_fetches.pop()
            self._fetched = (self._fetched[0] if self._fetched else FetchedValues()), public
            self._fetched[0].learn(fetched, public)
        return self._fetched[0].hide(text, self._fetched[1]) if self._fetched else text

    def _find(self, text: str) -> Iterator[Span]:
        return chain(self.certain.find(text), self._doubtful.find(text))

    def mask(self, text: str) -> str:
        """Mask the known values, and change nothing else."""
        return self.hide_fetched(replace_spans(text, self._find(text)))

    def redact(self, text: str) -> str:
        """Mask the known values, and all that looks like a credential."""
        if self._fetched or self._unread_fetches:
            text = self.mask(text)
        return mask_random_parameters(replace_spans(text, chain(self._find(text), find_in_message(text))))
