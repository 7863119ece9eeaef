"""Turn what a run saw into what may be stored.

Masking comes at the end of a run, since a token can be in one answer before a later request shows it to be one.
"""

import os
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple
from urllib.parse import unquote

from ...model.credential_search import find_in_data, find_in_message
from ...model.credentials import MASK, Span, is_credential, kind_of_name
from ...model.known_values import replace_spans
from ...model.secrets import Secrets, fingerprint, mask_random_parameters, named_values
from ..web.http import FinalRefusal, Headers, Request, cause_of, learn_credentials
from .answers import VOLATILE_HEADERS, Answer, Asked, Spool
from .bodies import Bodies
from .catalog import TAGGED_MASK, Key, Traits, key_of, parts_of, traits_of
from .echoes import hide_echoes
from .storage import Exchange


class Variant(NamedTuple):
    """The masked answers to one request of a run."""

    request: Request
    key: Key
    # All of the request's traits, and those of them that tell it from the run's other requests with that key.
    traits: Traits
    own_traits: Traits
    exchanges: list[Exchange]
    # The last answer before masking.
    last: Answer


class Masker:
    """Learns the credentials of a whole run into `secrets`, and masks its exchanges. An env hook's come in disguise."""

    def __init__(self, asked: list[Asked], old: list[Exchange], spool: Spool, secrets: Secrets) -> None:
        self._secrets = secrets
        self._bodies = Bodies(spool, [answer for each in asked if not each.request.origin for answer in each.answers])
        self._learn(asked)
        self._groups: dict[Key, list[Asked]] = {}
        for request, answers in asked:
            key = key_of(request.method, replace_spans(request.url, self._secrets.certain.find(request.url)))
            self._groups.setdefault(key, []).append(Asked(request, _without_repeats(answers)))
        # What a URL shows anyway, such as a short page token, must stay in the answer that leads to that URL.
        self._shown = {piece for key in self._groups for piece in re.split("[/?&=]", key.url)}
        # The fingerprints of the credentials that keep one in their mask: a page's token, say, must lead to that page.
        self._tags = _tags_in(old)
        for group in filter(_needs_traits, self._groups.values()):
            self._tags |= self._telling_credentials(group)

    def _learn(self, asked: list[Asked]) -> None:
        own_variables = {name: value for name, value in os.environ.items() if is_credential(name, value)}
        for request, answers in asked:
            sent = " ".join([request.url, *request.headers.values()])
            self._secrets.learn_variables({name: value for name, value in own_variables.items() if value in sent})
            learn_credentials(self._secrets, request)
            # What an env hook got is made up by now.
            for answer in () if request.origin else answers:
                for name, value in answer.headers.lines():
                    # A header such as Github-Authentication-Token-Expiration has a secret name and no secret.
                    if name == "Set-Cookie" or " " not in value:
                        self._secrets.learn_named({name: value})
        for text in self._bodies.texts():
            self._secrets.learn_data(text)

    def _telling_credentials(self, group: list[Asked]) -> set[str]:
        """The fingerprints of the credentials that differ between the requests of a group."""
        held = [
            {
                _tag(part[start:end])
                for part in parts_of(each.request)
                for start, end in self._find(part, find_in_message(part))
            }
            for each in group
        ]
        common = set.intersection(*held)
        telling = [tags - common for tags in held if tags != common]
        return set().union(*telling) if len(telling) > 1 else set()

    def variants(self) -> Iterator[Variant]:
        """Each request of the run, with its answers as they are to be stored."""
        for key, group in self._groups.items():
            traits = [self._traits(each.request) for each in group]
            common = frozenset.intersection(*traits) if _needs_traits(group) else None
            for (request, answers), all_traits in zip(group, traits, strict=True):
                exchanges = [self._exchange(key, request, answer) for answer in answers]
                own_traits = frozenset() if common is None else all_traits - common
                yield Variant(request, key, all_traits, own_traits, exchanges, answers[-1])

    def _traits(self, request: Request) -> Traits:
        """In a replay, the plugin sends the tagged masks that it has read in the place of their values."""
        masked_parts = map(self._mask_message, parts_of(request)) if self._tags else ()
        return traits_of(request) | {fingerprint(part) for part in masked_parts if re.search(TAGGED_MASK, part)}

    def _exchange(self, key: Key, request: Request, answer: Answer) -> Exchange:
        body, body_file = self._bodies.stored(answer, request, self._mask_data)
        headers = Headers(
            (name, self._mask_header(name, value, request))
            for name, value in answer.headers.lines()
            if not VOLATILE_HEADERS.fullmatch(name)
        )
        return Exchange(
            key.method,
            key.url,
            status=answer.status,
            headers={name: headers.repeated.get(name, first) for name, first in sorted(headers.items())},
            content_length=answer.content_length,
            body=re.findall(r"[^\n]*\n|[^\n]+", body if request.origin else hide_echoes(body, request)),
            body_file=body_file,
            error=self._secrets.redact(cause_of(answer.failure) or "failed") if answer.failure else "",
            final=not answer.status and isinstance(answer.failure, FinalRefusal),
        )

    def _mask_header(self, name: str, value: str, request: Request) -> str:
        if request.origin:
            return value
        if kind_of_name(name) != "harmless":
            # Keep a cookie's name and attributes, and a scheme such as Bearer, by which a plugin finds the value.
            inner_name, content = next(named_values(name, value))
            if is_credential(inner_name, content):
                start = value.index(content, value.find("=") + 1 if name == "Set-Cookie" else 0)
                value = replace_spans(value, [(start, start + len(content))], self._mask_for)
        masked = hide_echoes(self._mask_data(value), request)
        return mask_random_parameters(self._mask_message(masked))

    def _find(self, text: str, by_shape: Iterable[Span]) -> Iterator[Span]:
        hidden = ((start, end) for start, end in by_shape if text[start:end] not in self._shown)
        return chain(self._secrets.certain.find(text), hidden)

    def _mask_data(self, text: str) -> str:
        return replace_spans(text, self._find(text, find_in_data(text)), self._mask_for)

    def _mask_message(self, text: str) -> str:
        return replace_spans(text, self._find(text, find_in_message(text)), self._mask_for)

    def _mask_for(self, value: str) -> str:
        return f"{MASK}-{tag}" if self._tags and (tag := _tag(value)) in self._tags else MASK


def _tag(credential: str) -> str:
    """The same for each spelling of a credential."""
    return fingerprint(unquote(credential.replace("\\/", "/")))


def _tags_in(exchanges: list[Exchange]) -> set[str]:
    texts = (text for exchange in exchanges for text in (*exchange.body, str(exchange.headers)) if MASK in text)
    return {tag for text in texts for tag in re.findall(TAGGED_MASK, text)}


def _substance(answer: Answer) -> object:
    """An answer, less what changes each time."""
    headers = [line for line in answer.headers.lines() if not VOLATILE_HEADERS.fullmatch(line[0])]
    return answer.status, headers, answer.body, str(answer.failure)


def _without_repeats(answers: list[Answer]) -> list[Answer]:
    """A replay repeats the last answer anyway."""
    count = len(answers)
    while count > 1 and _substance(answers[count - 1]) == _substance(answers[count - 2]):
        count -= 1
    return answers[:count]


def _needs_traits(group: list[Asked]) -> bool:
    """Whether one answer can't serve all the requests with one key."""
    first = _substance(group[0].answers[0])
    return len(group) > 1 and any(_substance(answer) != first for each in group for answer in each.answers)
