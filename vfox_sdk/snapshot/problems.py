"""What went wrong while the plugin was observed: the failures that stop a snapshot, and those that it only names."""

from collections.abc import Iterator

from ..model.errors import InputError, PluginError, TransportError, UnmatchedError, VfoxSdkError
from ..observe import Call, Exchange, HostRecord, Observations
from ..observe.trial import ENV_HOOKS, INSTALL_HOOKS, LISTING_HOOKS, UNLISTED, USING_HOOKS
from ..observe.untried import untried_calls, what_it_needs
from ..plugin.explanation import with_relative_paths
from ..system.web.outages import is_outage, is_rate_limit
from .cases import Cases
from .outcomes import is_crash

_SEE_CHECK = "run `vfox-sdk plugin check` to see how to fix it"
_TOKEN_HINT = ", a rate limit. If the plugin can send a token, pass it on, as with --env GITHUB_TOKEN"
# Nobody can use a plugin without these.
_VITAL_HOOKS = (*LISTING_HOOKS, *INSTALL_HOOKS, "PostInstall", *USING_HOOKS, *ENV_HOOKS)


def describe(call: Call) -> str:
    """The place and the cause of a call's error, and when it happens."""
    place = f"{call.error_place}: " if call.error_place else ""
    when = f" after {call.fault.name}" if call.fault else ""
    return f"{place}{call.hook or 'loading'} on {call.host.name}, {call.platform}{when}: {call.problem}"


def find_crashes(observations: Observations) -> list[str]:
    """One line for each crash that a user could meet, by its place."""
    firsts: dict[object, Call] = {}
    for call in (call for record in observations.records for call in record.calls):
        if is_crash(call) and not call.want and call.label not in (UNLISTED, "control"):
            firsts.setdefault(call.error_place or (call.hook, call.problem), call)
    return [_shown(describe(call), observations) for call in firsts.values()]


def find_untried(observations: Observations) -> list[str]:
    """A line for each hook that never reached its end."""
    lines: dict[str, str] = {}
    for record in observations.records:
        for call in untried_calls(record):
            # A snapshot gets the real package along with the real commands.
            lines.setdefault(call.hook, what_it_needs(call).replace("pass --probe", "pass --run-commands"))
        for call, *_ in record.never_finished():
            lines.setdefault(call.hook, f"{call.hook} never reaches its end ({call.error_place}: {call.problem})")
        for call in (call for call in record.calls if call.is_real and call.hook == "MiseEnv" and not call.sets):
            failed = next((f", after `{run.command.line}` failed" for run in call.commands if run.status), "")
            lines.setdefault(call.hook, f"MiseEnv sets no variable with real commands{failed}")
    return [_shown(line, observations) for line in lines.values()]


def _shown(text: str, observations: Observations) -> str:
    return observations.redact(with_relative_paths(text, observations.directory))


def find_outage(call: Call) -> Exchange | None:
    """The first request whose failure might pass, and so says nothing about the version or the platform."""
    asked = (each for each in call.failed_exchanges if not (call.fault and call.fault.hits(each.request.url)))
    return next((each for each in asked if is_outage(each.response) and not each.is_unrecorded), None)


def refusal(failure: VfoxSdkError) -> VfoxSdkError:
    """The error with which a snapshot ends."""
    return type(failure)(f"{failure}\nNo snapshot was written.")


def refuse_incomplete(observations: Observations) -> None:
    """Raise unless the record shows what the plugin does when its upstream is well."""
    for record in observations.records:
        for failure in (*_upstream_failures(record), *_real_failures(record), *_plugin_failures(record)):
            raise refusal(type(failure)(_shown(str(failure), observations)))


def _upstream_failures(record: HostRecord) -> Iterator[VfoxSdkError]:
    for call in record.calls_in("loading", "listing", "install", "inputs", "lifecycle", "real"):
        if call.has_made_up_tool:
            continue
        if call.want and call.want.kind == "recording" and not call.is_extra:
            lacks_request = any(each.is_unrecorded for each in call.exchanges)
            step = "--fetch-missing to ask the upstream for" if lacks_request else "--run-commands to record"
            yield UnmatchedError(f"{call.error}\nPass {step} what the recording lacks.")
        outage = find_outage(call)
        is_limited = bool(outage and outage.response and is_rate_limit(outage.response))
        # A server may well choke on a version that does not exist. That costs only this call its case.
        if outage and (is_limited or not call.is_extra):
            asked, hint = f"{outage.request.method} {outage.request.url}", _TOKEN_HINT if is_limited else ""
            yield TransportError(f"the upstream did not answer {asked}: {outage.problem}{hint}")


def _real_failures(record: HostRecord) -> Iterator[VfoxSdkError]:
    """The real life may fail for want of a program or a login, which no case should expect."""
    for life in (life for life in record.lives if life.trial.is_real):
        for call in (call for call in life.calls if call.error and call.hook in _VITAL_HOOKS):
            yield PluginError(f"with real commands, the plugin fails: {describe(call)}")
        if problem := life.package_problem:
            yield PluginError(f"the real package failed at the step `{problem.step}`: {problem.message}")


def _plugin_failures(record: HostRecord) -> Iterator[VfoxSdkError]:
    if record.loading.error:
        yield PluginError(f"the plugin does not load: {describe(record.loading)}; {_SEE_CHECK}")
    for reason in record.unfinished.values():
        yield PluginError(f"the calls on {record.host.name} could not be finished, since {reason}")
    for calls in record.never_finished():
        crashes = [call for call in calls if is_crash(call) and not call.want and call.label != UNLISTED]
        if crashes and calls[0].hook in _VITAL_HOOKS and not any(call.want for call in calls):
            yield PluginError(f"the plugin crashes for every user: {describe(crashes[0])}; {_SEE_CHECK}")

    listings = record.calls_in("listing")
    for tool in dict.fromkeys(call.tool for call in listings):
        calls = [call for call in listings if call.tool == tool]
        # A list that comes from a command can't be had unless that runs. The other hooks can still be tested.
        if any(call.versions or (call.want and not call.exchanges and not call.has_made_up_tool) for call in calls):
            continue
        if calls[0].has_made_up_tool:
            yield InputError("name a tool that this backend lists, with --tool or with `tools` in vfox-sdk.toml")
        yield PluginError(f"{calls[0].hook} lists no version on any platform: {_why_empty(calls)}")


def _why_empty(listings: list[Call]) -> str:
    call = next((call for call in listings if call.exchanges), listings[0])
    if call.error or not call.exchanges:
        return call.problem or "it asks for nothing"
    return f"{call.exchanges[-1].request.url} answered with HTTP {call.exchanges[-1].status}"


def refuse_lost_hooks(old: Cases, new: Cases, untried: list[str]) -> None:
    """Raise if a hook that the old snapshot saw at work has no such case any more."""
    for host, hooks in new.hooks.items():
        for hook in (hook for hook in hooks if _has_good_case(old, host, hook) and not _has_good_case(new, host, hook)):
            cause = next((line for line in untried if line.startswith(f"{hook} ")), _SEE_CHECK)
            raise refusal(PluginError(f"{hook} would lose its last good case on {host}: {cause}"))


def _has_good_case(cases: Cases, host: str, hook: str) -> bool:
    outcomes = (run.expected[hook] for run in cases.runs(host) if hook in run.expected)
    must_give = hook in (*LISTING_HOOKS, "PreInstall", "EnvKeys", "MiseEnv")
    return any("error" not in outcome and (not must_give or "result" in outcome) for outcome in outcomes)
