"""The stage that asks whether the downloads are there."""

from collections.abc import Iterator, Mapping

from attrs import evolve

from ..model.errors import TransportError, UnmatchedError
from ..system.http import Request, Response
from ..system.system import System
from .platforms import is_emulated, native_spellings, other_platform
from .record import Call, Place, Probe
from .runner import Unfinished
from .study import Study

_SECONDS_BETWEEN_REQUESTS = 0.2


def probe_downloads(study: Study) -> None:
    """The stage "probes": each package, each file that a hook downloads itself, and native builds that may exist."""
    if study.plan.is_offline:
        return
    suffixed = [call for call in study.record.calls_in("inputs") if call.label == "suffix"]
    for call in (*study.installs, *suffixed):
        for package in call.downloads:
            _probe(study, call, package.url, package.headers)
        for url in _native_guesses(call, study.installs):
            _probe(study, call, url, call.result.headers, is_native_guess=True)
    for call in study.record.calls_in("install", "lifecycle"):
        for exchange in (each for each in call.exchanges if each.is_stand_in and not call.is_made_up):
            _probe(study, call, exchange.request.url, exchange.request.headers, exchange.place)


def _native_guesses(call: Call, installs: list[Call]) -> Iterator[str]:
    """Where a native build would be, if the call gave an emulated one: by its own URL, and by other versions'."""
    if not call.downloads or not is_emulated(call.result.url, call.platform):
        return
    guesses = list(native_spellings(call.result.url))
    for other in installs:
        if other.platform == call.platform and other.downloads and not other_platform(other.result.url, call.platform):
            if other.result.version in other.result.url:
                guesses.append(other.result.url.replace(other.result.version, call.result.version))
            break
    yield from (url for url in dict.fromkeys(guesses) if url != call.result.url)


def _probe(
    study: Study,
    call: Call,
    url: str,
    headers: Mapping[str, str],
    place: Place | None = None,
    *,
    is_native_guess: bool = False,
) -> None:
    """Send a HEAD request as the host would, and keep what it got."""

    def send(request: Request) -> Response:
        return study.runner.upstream.ask(evolve(request, delay=_SECONDS_BETWEEN_REQUESTS))

    status, failure = 0, ""
    try:
        status = study.host.fetch(System(http=send, env={}), "HEAD", url, headers)[1].status_code
    except TransportError as error:
        failure = str(error)
    except UnmatchedError as error:
        if is_native_guess or call.is_extra:
            return
        raise Unfinished(str(error).partition("\n")[0]) from None
    probe = Probe(call, url, status, failure, place, is_native_guess)
    study.record = evolve(study.record, probes=(*study.record.probes, probe))
