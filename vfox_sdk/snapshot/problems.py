"""What went wrong while the plugin was observed: the failures that stop a snapshot, and the crashes that it names."""

from typing import NamedTuple

from ..model.errors import InputError, LuaError, PluginError, TransportError, UnmatchedError, VfoxSdkError
from ..plugin.explanation import with_relative_paths
from .observe import Call, Exchange, HostRecord, Observations
from .observe.trial import LISTING_HOOKS

_SEE_CHECK = "run `vfox-sdk plugin check` to see how to fix it"
_TOKEN_HINT = ", a rate limit. If the plugin can send a token, pass it on, as with --env GITHUB_TOKEN"


class _Failure(NamedTuple):
    kind: type[VfoxSdkError]
    message: str


def is_crash(call: Call) -> bool:
    """Whether it ended in a way that no author chose: a Lua error, a result that the host refuses, or no end at all."""
    if call.error is None or call.unrecorded:
        return False
    return not isinstance(call.error, LuaError) or call.error_kind in ("crash", "missing", "abort")


def describe(call: Call) -> str:
    """The place and the cause of a call's error, and when it happens."""
    place = f"{call.error_place}: " if call.error_place else ""
    when = f" after {call.fault.name}" if call.fault else ""
    return f"{place}{call.hook or 'loading'} on {call.host.name}, {call.platform}{when}: {call.problem}"


def find_crashes(observations: Observations) -> list[str]:
    """One line for each crash that a user could meet, by its place."""
    firsts: dict[object, Call] = {}
    for record in observations.records:
        for call in record.calls:
            if is_crash(call) and not call.guess and not (call.is_made_up and call.hook not in LISTING_HOOKS):
                firsts.setdefault(call.error_place or (call.hook, call.problem), call)
    lines = (with_relative_paths(describe(call), observations.directory) for call in firsts.values())
    return [observations.redact(line) for line in lines]


def refuse_incomplete(observations: Observations) -> None:
    """Raise unless the record shows what the plugin does when its upstream is well."""
    for record in observations.records:
        if failure := _upstream_failure(record) or _plugin_failure(record):
            raise failure.kind(observations.redact(f"{failure.message}\nNo snapshot was written."))


def _upstream_failure(record: HostRecord) -> _Failure | None:
    for call in record.calls_in("loading", "listing", "install", "inputs", "lifecycle"):
        if call.unrecorded and not call.is_extra and not call.is_made_up:
            return _Failure(UnmatchedError, f"{call.hook or 'loading'}: {call.unrecorded.failure}")
        outage = find_outage(call)
        # A server may well choke on a version that does not exist. That costs only this call its case.
        if outage and not (_has_made_up_input(call) and _has_answers(record) and not _is_rate_limit(outage)):
            asked = f"{outage.request.method} {outage.request.url}"
            hint = _TOKEN_HINT if _is_rate_limit(outage) else ""
            return _Failure(TransportError, f"the upstream did not answer {asked}: {outage.problem}{hint}")
    return None


def _has_made_up_input(call: Call) -> bool:
    return call.is_made_up or call.label in ("unknown", "prefix", "latest")


def _has_answers(record: HostRecord) -> bool:
    return any(each.response and not each.problem for call in record.calls for each in call.exchanges)


def find_outage(call: Call) -> Exchange | None:
    """The first request whose failure might pass, and so says nothing about the version or the platform."""
    real = (each for each in call.failed_exchanges if not (call.fault and call.fault.url in (None, each.request.url)))
    return next((each for each in real if _might_pass(each, call)), None)


def _might_pass(exchange: Exchange, call: Call) -> bool:
    if exchange.is_unrecorded:
        return False
    if exchange.response is None or exchange.status >= 500 or _is_rate_limit(exchange):
        return True
    if exchange.status == 403:
        # A storage bucket says this of a file that it lacks.
        is_from_bucket = b"AccessDenied" in exchange.response.read() or exchange.request.method == "HEAD"
        return not is_from_bucket and not call.is_extra
    return exchange.status in (401, 407, 408)


def _is_rate_limit(exchange: Exchange) -> bool:
    if exchange.response is None or exchange.status != 403:
        return exchange.status == 429
    headers, body = exchange.response.headers, exchange.response.read()
    return "Retry-After" in headers or headers.get("X-Ratelimit-Remaining") == "0" or b"rate limit" in body.lower()


def _plugin_failure(record: HostRecord) -> _Failure | None:
    if record.loading.error:
        return _Failure(PluginError, f"the plugin does not load: {describe(record.loading)}; {_SEE_CHECK}")
    if reason := next(iter(record.unfinished.values()), None):
        return _Failure(PluginError, f"the calls on {record.host.name} could not be finished, since {reason}")

    listings = record.calls_in("listing")
    for tool in dict.fromkeys(call.tool for call in listings):
        calls = [call for call in listings if call.tool == tool]
        # A list that comes from a command can't be had, since none is run. The other hooks can still be tested.
        if any(call.versions or (call.guess and not call.exchanges) for call in calls):
            continue
        if calls[0].is_made_up:
            return _Failure(
                InputError, "name a tool that this backend lists, with --tool or with `tools` in vfox-sdk.toml"
            )
        if crashed := next((call for call in calls if is_crash(call) and not call.guess), None):
            return _Failure(PluginError, f"the plugin crashes, and lists no version: {describe(crashed)}; {_SEE_CHECK}")
        if any(call.exchanges for call in calls):
            return _Failure(PluginError, f"{calls[0].hook} lists no version on any platform: {_why_empty(calls)}")
    return None


def _why_empty(listings: list[Call]) -> str:
    call = next(call for call in listings if call.exchanges)
    last = call.exchanges[-1]
    return call.problem if call.error else f"{last.request.url} answered with HTTP {last.status}"


def find_gaps(observations: Observations) -> list[str]:
    """A note for each way in which the calls could not be those that a user makes."""
    notes = []
    for record in observations.records:
        listings = record.calls_in("listing")
        if listings and listings[0].is_made_up:
            notes.append(f"the tool {listings[0].tool!r} is made up; name real ones with `tools` in vfox-sdk.toml")
        if listings and not any(call.versions for call in listings):
            guess = next((call.guess for call in listings if call.guess), "")
            cause = f"depends on {guess}, which the test makes up" if guess else "lists no version"
            notes.append(f"{listings[0].hook} {cause}, so the other hooks get a made-up version")
    return [observations.redact(note) for note in dict.fromkeys(notes)]
