"""What went wrong while the plugin was observed: the failures that stop a snapshot, and the crashes that it names."""

from ..model.errors import InputError, LuaError, PluginError, TransportError, UnmatchedError, VfoxSdkError
from ..observe import Call, Exchange, HostRecord, Observations
from ..observe.record import NOT_FOUND
from ..observe.trial import LISTING_HOOKS

_SEE_CHECK = "run `vfox-sdk plugin check` to see how to fix it"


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
    return [observations.redact(describe(call)) for call in firsts.values()]


def refuse_incomplete(observations: Observations) -> None:
    """Raise unless the record shows what the plugin does when its upstream is well."""
    for record in observations.records:
        if error := _upstream_failure(record) or _plugin_failure(record):
            kind, message = error
            raise kind(observations.redact(f"{message}\nNo snapshot was written."))


def _upstream_failure(record: HostRecord) -> tuple[type[VfoxSdkError], str] | None:
    for call in record.calls:
        # Made-up input can make a URL that no server or recording knows.
        if call.fault or call.mirror or call.guess or (call.is_made_up and call.hook not in LISTING_HOOKS):
            continue
        if call.unrecorded and not call.is_extra:
            return UnmatchedError, f"{call.hook or 'loading'}: {call.unrecorded.failure}"
        for exchange in call.failed_exchanges:
            if is_outage(exchange, call):
                asked = f"{exchange.request.method} {exchange.request.url}"
                return TransportError, f"the upstream did not answer {asked}: {exchange.problem}"
    return None


def is_outage(exchange: Exchange, call: Call) -> bool:
    """Whether a failed request might succeed later, so that it says nothing about the version or the platform."""
    if exchange.is_unrecorded or exchange.status in NOT_FOUND:
        return False
    if exchange.response is None or exchange.status >= 500 or exchange.status in (401, 407, 408, 429):
        return True
    # A bucket says 403 of a file that it lacks, and GitHub says it of a rate limit.
    headers, body = exchange.response.headers, exchange.response.read()
    is_limited = (
        "Retry-After" in headers or headers.get("X-Ratelimit-Remaining") == "0" or b"rate limit" in body.lower()
    )
    return is_limited or (call.stage in ("loading", "listing") and not call.is_extra)


def _plugin_failure(record: HostRecord) -> tuple[type[VfoxSdkError], str] | None:
    if record.loading.error:
        return PluginError, f"the plugin does not load: {describe(record.loading)}; {_SEE_CHECK}"
    if reason := next(iter(record.unfinished.values()), None):
        return PluginError, f"the calls on {record.host.name} could not be finished, since {reason}"

    listings = record.calls_in("listing")
    for tool in dict.fromkeys(call.tool for call in listings):
        calls = [call for call in listings if call.tool == tool]
        # A list that comes from a command can't be had, since none is run. The other hooks can still be tested.
        if any(call.versions or call.guess for call in calls):
            continue
        if calls[0].is_made_up:
            return InputError, "name a tool that this backend lists, with --tool or with `tools` in vfox-sdk.toml"
        if crashed := next(filter(is_crash, calls), None):
            return PluginError, f"the plugin crashes, and lists no version: {describe(crashed)}; {_SEE_CHECK}"
        if any(call.exchanges for call in calls):
            return PluginError, f"{calls[0].hook} lists no version on any platform: {_why_empty(calls)}"
    return None


def _why_empty(listings: list[Call]) -> str:
    call = next(call for call in listings if call.exchanges)
    last = call.exchanges[-1]
    return call.problem if call.error else f"{last.request.url} answered with HTTP {last.status}"
