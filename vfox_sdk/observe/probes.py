"""The stage that asks whether the downloads are there."""

from collections.abc import Iterator, Mapping
from itertools import pairwise

from attrs import evolve

from ..model.errors import TransportError, UnmatchedError
from ..system.system import System
from ..system.web.http import Request, Response
from .call import NOT_FOUND, Call
from .platforms import is_emulated, native_spellings
from .record import Probe, Sought
from .runner import Unfinished
from .study import Study
from .trial import UNLISTED, Place

_SECONDS_BETWEEN_REQUESTS = 0.2
_MOST_FALLBACKS = 4


def probe_downloads(study: Study) -> None:
    """The stage "probes": each package, each file that a hook downloads itself, and what it may have missed."""
    if study.plan.is_offline:
        return
    suffixed = [call for call in study.record.calls_in("inputs") if call.label == "suffix"]
    for call in (*study.installs, *suffixed):
        for package in call.downloads:
            _keep(study, _probe(study, call, package.url, package.headers))
        for url in _checksum_guesses(call, study.installs):
            _keep(study, _probe(study, call, url, {}, looks_for="checksum"))
    for call in (*study.installs, *suffixed, *_newest_emulated(study)):
        for url in _native_guesses(call, study.installs):
            _keep(study, _probe(study, call, url, call.result.headers, looks_for="native build"))
    for call in study.record.calls_in("install", "lifecycle"):
        if call.label != UNLISTED:
            _probe_own_downloads(study, call)
            _probe_downloads_of_commands(study, call)


def _keep(study: Study, *probes: Probe | None) -> None:
    study.record = evolve(study.record, probes=(*study.record.probes, *filter(None, probes)))


def _probe_own_downloads(study: Study, call: Call) -> None:
    """If one is missing, the hook is called again without it, since it may turn to another or do without."""
    probes: dict[str, Probe | None] = {}
    latest = call
    for _ in range(_MOST_FALLBACKS):
        for each in (each for each in latest.exchanges if each.is_package and each.request.url not in probes):
            probes[each.request.url] = _probe(study, call, each.request.url, each.request.headers, each.place)
        missing = frozenset(url for url, probe in probes.items() if probe and probe.status in NOT_FOUND)
        if missing == latest.missing_downloads:
            break
        latest = study.repeat(call, missing_downloads=missing)
    for probe in filter(None, probes.values()):
        _keep(study, probe._replace(without_it=latest) if probe.url in latest.missing_downloads else probe)


def _probe_downloads_of_commands(study: Study, call: Call) -> None:
    """If one is missing, the hook is called again with that command failing."""
    outputs = {want.name for want in call.wants if want.is_telling_output}
    for number, run in enumerate(call.commands, 1):
        for url in run.downloads if "||" not in run.command.line else ():
            probe = _probe(study, evolve(call, is_extra=True), url, {}, run.place)
            if probe and probe.status in NOT_FOUND:
                _keep(study, probe._replace(call=call, without_it=study.repeat(call, failing_command=number)))
        if run.command.line in outputs:
            # A later URL may be made of what this did not really print.
            return


def _newest_emulated(study: Study) -> Iterator[Call]:
    """Where the sample has native builds and then Intel ones, bisect the list between them.

    A plugin that draws that line in the wrong place shows it at the first version that it gives an Intel build.
    """
    for listing in study.listings:
        calls = [call for call in study.installs if call.platform == listing.platform and call.downloads]
        for native, emulated in pairwise(calls):
            if _gets_intel_build(native, study.installs) or not is_emulated(emulated.result.url, emulated.platform):
                continue
            start, end = (listing.versions.index(call.version) for call in (native, emulated))
            between = listing.versions[start + 1 : end]
            while between:
                middle = len(between) // 2
                call = study.repeat(emulated, version=between[middle])
                if call.downloads and is_emulated(call.result.url, call.platform):
                    yield call
                    between = between[:middle]
                else:
                    between = between[middle + 1 :]
            break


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
) -> Probe | None:
    """Send a HEAD request as the host would. A recording may lack one that goes beyond the plain downloads."""

    def send(request: Request) -> Response:
        return study.outside.upstream.ask(evolve(request, delay=_SECONDS_BETWEEN_REQUESTS))

    try:
        response = study.host.fetch(System(http=send, env={}), "HEAD", url, headers)[1]
    except TransportError as error:
        return Probe(call, url, 0, str(error), place, looks_for)
    except UnmatchedError as error:
        if looks_for != "download" or call.is_extra:
            return None
        raise Unfinished(str(error).partition("\n")[0]) from None
    is_page = response.headers.get("Content-Type", "").startswith("text/html")
    return Probe(call, url, response.status_code, "", place, looks_for, is_page)
