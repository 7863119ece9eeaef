"""Add a run's exchanges to those that a recording already has."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import dropwhile
from urllib.parse import urljoin

from attrs import evolve

from ..client import REDIRECT_STATUSES
from .answers import Answer
from .catalog import Catalog, Key, Traits
from .masking import Variant
from .storage import Exchange

# Besides 5xx: a login that has expired, a rate limit, or a server that gave up.
_OUTAGE_STATUSES = (401, 403, 407, 408, 429)
_MOST_REDIRECTS = 10

# Names one variant in a recording.
_Slot = tuple[Key, Traits | None]


def merge(old: list[Exchange], new: Iterable[Variant]) -> list[Exchange]:
    """New answers replace the old ones to the same request, unless they are an outage. All others stay."""
    catalog = Catalog(old)
    kept: dict[_Slot, list[Exchange]] = {
        (key, traits): answers
        for key, variants in catalog.variants.items()
        for traits, answers in variants.answers.items()
    }
    added: dict[_Slot, list[Exchange]] = {}
    for variant in _without_outages(catalog, list(new)):
        traits = variant.own_traits
        if known := catalog.variants.get(variant.key):
            kept.pop(_replaced_by(catalog, variant), None)
            traits |= {trait for trait in variant.traits if trait in known.by_trait}
        answers = added.setdefault((variant.key, traits), [])
        answers += (evolve(exchange, traits=sorted(traits)) for exchange in variant.exchanges)
        # A replay repeats the last answer anyway.
        while len(answers) > 1 and answers[-1] == answers[-2]:
            answers.pop()
    by_key = sorted({**kept, **added}.items(), key=lambda item: item[0][0])
    return [exchange for _, answers in by_key for exchange in answers]


def _replaced_by(catalog: Catalog, variant: Variant) -> _Slot:
    """The old variant that is the same request as a new one. The slot is empty if there is none."""
    known = catalog.variants.get(variant.key)
    nearest = known.nearest(variant.traits) if known else None
    return variant.key, nearest if nearest is not None and nearest <= variant.traits else None


def _without_outages(catalog: Catalog, new: list[Variant]) -> Iterator[Variant]:
    """Leave out what would make a replay meet an outage where it now gets a good answer."""
    last_answers = {variant.request.url.partition("#")[0]: variant.last for variant in new}
    judged = [(variant, _leads_to_outage(variant.request.url, variant.last, last_answers)) for variant in new]
    renewed = {_replaced_by(catalog, variant) for variant, is_outage in judged if not is_outage}
    # A new first page would lead to the page that failed, where the old one leads to pages that we have.
    broken_lists = {
        _address(variant)
        for variant, is_outage in judged
        if is_outage and variant.last.status != 401 and "?" in variant.key.url and not _good_slot(catalog, variant)
    }
    for variant, is_outage in judged:
        good = _good_slot(catalog, variant)
        # Where the old answer has a good successor, this is another request: one without the token, say.
        hides_good_answer = is_outage and good not in renewed
        if good is None:
            yield variant
        elif not (hides_good_answer or _address(variant) in broken_lists):
            yield variant if is_outage else _without_first_outages(catalog, variant)


def _without_first_outages(catalog: Catalog, variant: Variant) -> Variant:
    """A retry got past an outage. A host that does not retry would meet it in a replay, where it met none before."""
    match = catalog.find(variant.request)
    if match and _is_outage(match.answers[0]):
        return variant
    return variant._replace(exchanges=list(dropwhile(_is_outage, variant.exchanges)))


def _address(variant: Variant) -> str:
    return variant.key.url.partition("?")[0]


def _good_slot(catalog: Catalog, variant: Variant) -> _Slot | None:
    """Where a replay finds its answer to the request, unless it has none or only outages."""
    match = catalog.find(variant.request)
    if match is None or all(map(_is_outage, match.answers)):
        return None
    return match.key, match.variant


def _is_outage(exchange: Exchange) -> bool:
    return bool(exchange.error) or _is_outage_status(exchange.status)


def _is_outage_status(status: int) -> bool:
    return status >= 500 or status in _OUTAGE_STATUSES


def _leads_to_outage(url: str, answer: Answer, last_answers: Mapping[str, Answer]) -> bool:
    """Whether an answer is an outage, or a redirect to one, such as to a page about maintenance."""
    for _ in range(_MOST_REDIRECTS):
        if answer.status not in REDIRECT_STATUSES:
            break
        with suppress(ValueError):
            url = urljoin(url, answer.headers.get("Location", "")).partition("#")[0]
        answer = last_answers.get(url, answer)
    return answer.failure is not None or _is_outage_status(answer.status)
