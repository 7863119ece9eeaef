"""The stage that asks whether the downloads are there."""

from collections.abc import Mapping

from attrs import evolve

from ..model.errors import TransportError, UnmatchedError
from ..system.http import Request, Response
from ..system.system import System
from .platforms import is_emulated, native_spellings
from .record import Call, Place, Probe, Sought
from .runner import Unfinished
from .study import Study

_SECONDS_BETWEEN_REQUESTS = 0.2


def probe_downloads(study: Study) -> None:
    """The stage "probes": each package, each file that a hook downloads itself, and what it may have missed."""
    if study.plan.is_offline:
        return
    suffixed = [call for call in study.record.calls_in("inputs") if call.label == "suffix"]
    for call in (*study.installs, *suffixed):
        for package in call.downloads:
            _probe(study, call, package.url, package.headers)
        for url in _native_guesses(call, study.installs):
            _probe(study, call, url, call.result.headers, looks_for="native build")
        for url in _checksum_guesses(call, study.installs):
            _probe(study, call, url, {}, looks_for="checksum")
    for call in study.record.calls_in("install", "lifecycle"):
        for exchange in (each for each in call.exchanges if each.is_stand_in and not call.is_made_up):
            _probe(study, call, exchange.request.url, exchange.request.headers, exchange.place)


def _native_guesses(call: Call, installs: list[Call]) -> list[str]:
    """Where a native build would be, if the call gave an Intel one: by its own URL, and by another version's."""
    if not _gets_intel_build(call, installs):
        return []
    guesses = list(native_spellings(call.result.url))
    same_platform = (other for other in installs if other.platform == call.platform and other.downloads)
    native = next((other.result for other in same_platform if not _gets_intel_build(other, installs)), None)
    if native and native.version in native.url:
        guesses.append(native.url.replace(native.version, call.result.version))
    return [url for url in dict.fromkeys(guesses) if url != call.result.url]


def _gets_intel_build(call: Call, installs: list[Call]) -> bool:
    """Whether macOS or Windows on ARM gets a file that names Intel, or the very file that Intel gets."""
    if not call.downloads or call.platform.arch != "arm64" or call.platform.os == "linux":
        return False
    on_intel = (other for other in installs if other.platform == (call.platform.os, "amd64") and other.downloads)
    is_shared = "universal" not in call.result.url and any(other.result.url == call.result.url for other in on_intel)
    return is_shared or is_emulated(call.result.url, call.platform)


def _checksum_guesses(call: Call, installs: list[Call]) -> list[str]:
    """Where the checksum of an unverified download would be, if other downloads have theirs in a file beside them."""
    if not call.downloads or call.result.checksum:
        return []
    for other in (other for other in installs if other.downloads and other.result.checksum):
        for url in (each.request.url for each in other.exchanges):
            if url.startswith(other.result.url + "."):
                return [call.result.url + url.removeprefix(other.result.url)]
    return []


def _probe(
    study: Study,
    call: Call,
    url: str,
    headers: Mapping[str, str],
    place: Place | None = None,
    *,
    looks_for: Sought = "download",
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
        if looks_for != "download" or call.is_extra:
            return
        raise Unfinished(str(error).partition("\n")[0]) from None
    probe = Probe(call, url, status, failure, place, looks_for)
    study.record = evolve(study.record, probes=(*study.record.probes, probe))
