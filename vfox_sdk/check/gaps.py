"""What a check did not try, and why. Each reason is in words that follow "since"."""

from collections.abc import Iterator

from ..model.errors import DeadlineError, LuaError
from ..observe import Call, Exchange, HostRecord, Observations, Stage
from ..observe.runner import endless
from ..observe.stages import NOT_LOADING, with_foundations
from ..plugin.explanation import with_relative_paths
from .calls import rests_on_guess
from .evidence import Evidence
from .rule import Rule

OFFLINE = "the check is offline"
UPSTREAM_DOWN = "the upstream is down"


class Gaps:
    """Gathers them, one rule on one host at a time. With `names_load_error`, a reason says what no finding will."""

    def __init__(self, observations: Observations, *, names_load_error: bool) -> None:
        self._observations, self._names_load_error = observations, names_load_error
        self.skipped: dict[str, str] = {}
        self.incomplete: dict[str, None] = {}
        self.upstream_error: str | None = None

    def add(self, rule: Rule, evidence: Evidence) -> None:
        """Note what keeps a rule from seeing all that it should."""
        if rule.needs_upstream and self._observations.is_offline:
            self.skipped[rule.id] = OFFLINE
            return
        for record in filter(None, map(evidence.record_of, rule.hosts or [evidence.host.name])):
            needed = with_foundations(frozenset(rule.needs)) if rule.needs and record is evidence.record else []
            for stage in with_foundations(frozenset((*rule.needs, *rule.reads))):
                for reason in self._reasons(record, stage, rule.needs_upstream):
                    reason = self._observations.redact(reason)
                    self.incomplete[reason] = None
                    if stage in needed:
                        self.skipped.setdefault(rule.id, reason)

    @property
    def unrecorded(self) -> tuple[str, ...]:
        """The requests of extra calls that the recording lacks."""
        calls = (call for record in self._observations.records for call in record.calls if call.is_extra)
        requests = (_label(call.unrecorded) for call in calls if call.unrecorded and not call.fault)
        return tuple(dict.fromkeys(map(self._observations.redact, requests)))

    def _reasons(self, record: HostRecord, stage: Stage, needs_upstream: bool) -> Iterator[str]:
        on_host = f" on {record.host.name}" if len(self._observations.records) > 1 else ""
        calls = [call for call in record.calls_in(stage) if not call.is_extra]
        if record.loading.error:
            if stage == "loading":
                yield from self._failed_requests(calls)
                yield NOT_LOADING + on_host + (self._load_error(record.loading) if self._names_load_error else "")
            return
        if stage == "loading":
            sources = self._observations.sources
            names = sources.reachable_names(record.host)
            yield from (f"{name} does not parse" for name in names if isinstance(sources.read(name), LuaError))
        if stage in record.unfinished:
            yield record.unfinished[stage]
        yield from (endless(call.hook) for call in calls if isinstance(call.error, DeadlineError))
        yield from self._failed_requests(calls)
        if stage == "listing" and needs_upstream:
            for tool in dict.fromkeys(call.tool for call in calls):
                yield from _without_list(record, [call for call in calls if call.tool == tool], on_host)
        if stage == "install" and needs_upstream:
            failed = (call for call in calls if call.hook == "PreInstall" and not call.installs)
            yield from (_needs_guess(call) for call in failed if rests_on_guess(record, call))

    def _load_error(self, loading: Call) -> str:
        problem = with_relative_paths(loading.problem, self._observations.directory)
        return f" ({loading.error_place}: {problem})" if loading.error_place else f" ({problem})"

    def _failed_requests(self, calls: list[Call]) -> Iterator[str]:
        if self._observations.is_offline:
            return
        lists_anything = any(call.versions for call in calls)
        for call in calls:
            if call.unrecorded:
                yield f"the recording has no answer to {_label(call.unrecorded)}"
                return
            # Where nothing at all is listed, even a 404 is the upstream's doing.
            has_no_list = call.stage == "listing" and not lists_anything
            failed = next(iter(call.failed_exchanges), None) if has_no_list else call.outage
            if failed and not _has_succeeded(call):
                problem = self._observations.redact(f"{failed.request.url}: {failed.problem}")
                self.upstream_error = self.upstream_error or problem
                yield UPSTREAM_DOWN
                return


def _has_succeeded(call: Call) -> bool:
    if call.stage == "listing":
        return bool(call.versions)
    return call.installs if call.stage == "install" else not call.error


def _label(exchange: Exchange) -> str:
    return f"{exchange.request.method} {exchange.request.url}"


def _without_list(record: HostRecord, calls: list[Call], on_host: str) -> Iterator[str]:
    empty = [call for call in calls if not call.versions and not call.failed_exchanges]
    if guessed := next((call for call in empty if rests_on_guess(record, call)), None):
        yield _needs_guess(guessed)
    elif len(empty) == len(calls):
        yield f"{calls[0].hook} lists no version{on_host}"


def _needs_guess(call: Call) -> str:
    return f"{call.hook} needs {call.guess}, which a check does not give it"
