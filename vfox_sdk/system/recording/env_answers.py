"""The requests of env hooks and their answers, in disguise."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from attrs import evolve

from ...model.secrets import Secrets
from ..origins import PLAIN_HEADERS, Origin, secret_headers
from ..web.http import FinalRefusal, Headers, Refusal, Request, cause_of
from .answers import VOLATILE_HEADERS, Answer, Asked, Spool
from .bodies import Text, text_of
from .disguise import BINARY_STAND_IN, Disguise, Fetch
from .steps import Package


def fetches_of_requests(asked: list[Asked]) -> Iterator[Fetch]:
    """What each request of an env hook sent and got."""
    for request, answers in asked:
        if request.origin:
            got = [value for answer in answers for _, value in _secret_headers(answer)]
            got += [body.text for answer in answers if (body := _text_of(answer))]
            server = request.url.partition("://")[2].partition("/")[0].partition("?")[0].rpartition("@")[2]
            yield Fetch(request.origin, [_url_of(request), *request.headers.values()], got, server)


def disguised(asked: Asked, disguise: Disguise, spool: Spool) -> Asked:
    """A request as a replay will send it, with the answers that it is to get. Only an env hook's changes."""
    request, answers = asked
    if not (origin := request.origin):
        return asked
    url = disguise.sent(_url_of(request), origin)
    headers = {name: disguise.fetched_only(value, origin) for name, value in request.headers.items()}
    return Asked(
        evolve(request, url=url, headers=headers), [_disguised(each, url, origin, disguise, spool) for each in answers]
    )


def public_packages(packages: Mapping[str, Package], asked: list[Asked]) -> dict[str, Package]:
    """The packages that no env hook downloaded."""
    bodies = (answer.body for each in asked if each.request.origin for answer in each.answers)
    secret = {body.name for body in bodies if isinstance(body, Path)}
    return {sha256: package for sha256, package in packages.items() if sha256 not in secret}


def _disguised(answer: Answer, url: str, origin: Origin, disguise: Disguise, spool: Spool) -> Answer:
    text = _text_of(answer)
    # Nothing can stand in for a binary body.
    body = text.encode(disguise.got(text.text, origin, url)) if text else BINARY_STAND_IN.encode()
    headers = [(name, value) for name, value in answer.headers.lines() if name in PLAIN_HEADERS]
    headers += [(name, disguise.got(value, origin, f"{url} {name}")) for name, value in _secret_headers(answer)]
    if "Content-Length" in answer.headers:
        headers.append(("Content-Length", str(len(body))))
    failure = answer.failure
    if failure:
        kind = FinalRefusal if isinstance(failure, FinalRefusal) else Refusal
        failure = kind(disguise.values.hide(cause_of(failure), origin.public))
    return Answer(
        answer.status,
        Headers(headers),
        -1 if answer.content_length < 0 else len(body),
        spool.add([body]) if isinstance(answer.body, Path) else body,
        failure,
    )


def _text_of(answer: Answer) -> Text | None:
    """Zero bytes may also part the values of a list."""
    text = text_of(answer)
    if text is None and isinstance(answer.body, bytes) and answer.body.isascii():
        return Text(answer.body.decode(), "utf-8", is_gzipped=False)
    return text


def _secret_headers(answer: Answer) -> list[tuple[str, str]]:
    return [line for line in secret_headers(answer.headers) if not VOLATILE_HEADERS.fullmatch(line[0])]


def _url_of(request: Request) -> str:
    secrets = Secrets()
    secrets.learn_variables(request.variables)
    return secrets.mask(request.url)
