"""Add a run's exchanges to those that a recording already has."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import dropwhile
from urllib.parse import urljoin

from attrs import evolve

from ..web.client import REDIRECT_STATUSES
from ..web.http import Response
from ..web.outages import is_missing, is_outage, is_web_page
from .answers import Answer
from .catalog import Catalog, Key, Traits
from .masking import Variant
from .storage import Exchange

_MOST_REDIRECTS = 10
# This much of a body tells what kind of answer it is.
_SAMPLE_SIZE = 4096

# Names one variant in a recording.
_Slot = tuple[Key, Traits | None]


def merge(old: list[Exchange], new: Iterable[Variant], *, is_upstream_down: bool = False) -> list[Exchange]:
    """New answers replace the old ones to the same request, unless they are an outage. All others stay.

    From an upstream that is down, every answer counts as an outage.
    """
    catalog = Catalog(old)
    kept: dict[_Slot, list[Exchange]] = {
        (key, traits): answers
        for key, variants in catalog.variants.items()
        for traits, answers in variants.answers.items()
    }
    added: dict[_Slot, list[Exchange]] = {}
    for variant in _without_outages(catalog, list(new), is_upstream_down):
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


def _without_outages(catalog: Catalog, new: list[Variant], is_upstream_down: bool) -> Iterator[Variant]:
    """Leave out what would make a replay meet an outage where it now gets a good answer."""
    last_answers = {variant.request.url.partition("#")[0]: variant.last for variant in new}
    ends = [_follow_redirects(variant.request.url, variant.last, last_answers) for variant in new]
    # One file may be gone. Where nothing at all is there, a proxy or a broken server is answering.
    is_upstream_down = is_upstream_down or all(end is None or is_outage(end) or is_missing(end) for end in ends)
    judged = [
        (variant, is_upstream_down or is_outage(end) or _is_login_page(end, variant, catalog))
        for variant, end in zip(new, ends, strict=True)
    ]
    renewed = {_replaced_by(catalog, variant) for variant, has_failed in judged if not has_failed}
    # A new first page would lead to the page that failed, where the old one leads to pages that we have.
    broken_lists = {
        _address(variant)
        for variant, has_failed in judged
        if has_failed and variant.last.status != 401 and "?" in variant.key.url and not _good_slot(catalog, variant)
    }
    for variant, has_failed in judged:
        good = _good_slot(catalog, variant)
        # Where the old answer has a good successor, this is another request: one without the token, say.
        hides_good_answer = has_failed and good not in renewed
        if good is None:
            yield variant
        elif not (hides_good_answer or _address(variant) in broken_lists):
            yield variant if has_failed else _without_first_outages(catalog, variant)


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
    return is_outage(_stored_response(exchange))


def _is_login_page(end: Response | None, variant: Variant, catalog: Catalog) -> bool:
    """Whether a request ends at a web page, where a replay gives data or a file."""
    match = catalog.find(variant.request)
    if not (match and end and end.status_code == 200 and is_web_page(end)):
        return False
    old = match.answers[-1]
    if old.status in REDIRECT_STATUSES:
        return old.headers.get("Location") != variant.exchanges[-1].headers.get("Location")
    response = _stored_response(old)
    return response is not None and response.status_code == 200 and not _is_or_claims_to_be_html(response)


def _is_or_claims_to_be_html(response: Response) -> bool:
    """An index may be a fragment of HTML, or lie in a side file."""
    return "html" in response.headers.get("Content-Type", "") or is_web_page(response)


def _stored_response(exchange: Exchange) -> Response | None:
    return None if exchange.error else Response(exchange.status, "".join(exchange.body), exchange.headers)


def _follow_redirects(url: str, answer: Answer, last_answers: Mapping[str, Answer]) -> Response | None:
    """The answer in which a request ended, with the start of its body. None if it failed."""
    for _ in range(_MOST_REDIRECTS):
        if answer.status not in REDIRECT_STATUSES:
            break
        with suppress(ValueError):
            url = urljoin(url, answer.headers.get("Location", "")).partition("#")[0]
        answer = last_answers.get(url, answer)
    if answer.failure:
        return None
    if isinstance(answer.body, bytes):
        return Response(answer.status, answer.body, answer.headers)
    with answer.body.open("rb") as file:
        return Response(answer.status, file.read(_SAMPLE_SIZE), answer.headers)
