"""Add a run's exchanges to those that a recording already has."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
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


def _without_outages(catalog: Catalog, new: list[Variant]) -> list[Variant]:
    """Leave out the outages that a replay would give in the place of a good answer."""
    last_answers = {variant.request.url.partition("#")[0]: variant.last for variant in new}
    is_outage = [_leads_to_outage(variant.request.url, variant.last, last_answers) for variant in new]
    renewed = {_replaced_by(catalog, variant) for variant, is_down in zip(new, is_outage, strict=True) if not is_down}

    def hides_good_answer(variant: Variant) -> bool:
        match = catalog.find(variant.request)
        # Where the old answer has a good successor, this is another request: one without the token, say.
        if match is None or (match.key, match.variant) in renewed:
            return False
        return not (match.answers[-1].error or _is_outage_status(match.answers[-1].status))

    return [
        variant for variant, is_down in zip(new, is_outage, strict=True) if not (is_down and hides_good_answer(variant))
    ]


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
