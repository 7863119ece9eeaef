"""What a check did not try, and why. Each reason is in words that follow "since"."""

from collections.abc import Iterator

from ..model.errors import DeadlineError, LuaError
from ..observe import Call, HostRecord, Observations, Stage
from ..observe.runner import endless
from ..observe.stages import NOT_LOADING, with_foundations
from ..observe.untried import untried_calls, what_it_needs
from ..plugin.explanation import with_relative_paths
from .evidence import Evidence
from .grid import lives_of_listed_versions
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
        self._untried = {record: self._untried_calls(record) for record in observations.records}
        self._known_reasons: dict[tuple[HostRecord, Stage], list[str]] = {}

    def add(self, rule: Rule, evidence: Evidence) -> None:
        """Note what keeps a rule from seeing all that it should."""
        if rule.needs_upstream and self._observations.is_offline:
            self.skipped[rule.id] = OFFLINE
            return
        for record in filter(None, map(evidence.record_of, rule.hosts or [evidence.host.name])):
            needed = with_foundations(frozenset(rule.needs)) if rule.needs and record is evidence.record else []
            for stage in with_foundations(frozenset((*rule.needs, *rule.reads))):
                if (record, stage) not in self._known_reasons:
                    reasons = map(self._observations.redact, self._reasons(record, stage))
                    self._known_reasons[record, stage] = list(reasons)
                for reason in self._known_reasons[record, stage]:
                    self.incomplete[reason] = None
                    if stage in needed:
                        self.skipped.setdefault(rule.id, reason)

    @property
    def untried(self) -> dict[str, str]:
        """Each hook that never reached its end for want of a real answer, and what it needs."""
        calls = (call for calls in self._untried.values() for call in reversed(calls))
        return {call.hook: self._observations.redact(what_it_needs(call)) for call in calls}

    @property
    def unrecorded(self) -> tuple[str, ...]:
        """The requests of extra calls that the recording lacks."""
        calls = (call for record in self._observations.records for call in record.calls if call.is_extra)
        wants = (call.want for call in calls if call.want and call.want.kind == "recording" and not call.fault)
        return tuple(dict.fromkeys(self._observations.redact(want.name) for want in wants))

    def _untried_calls(self, record: HostRecord) -> list[Call]:
        """Also where the hooks finish for old versions, the newest must get through on some platform."""
        calls = untried_calls(record)
        lives = [life for life in lives_of_listed_versions(self._observations) if life.trial.host == record.host]
        for tool in dict.fromkeys(life.trial.tool for life in lives) if not calls else ():
            of_tool = [life for life in lives if life.trial.tool == tool]
            newest = [life for life in of_tool if life.trial.version == of_tool[0].trial.version]
            if not any(life.calls[0].installs and not life.stopped for life in newest):
                calls += [life.stopped for life in newest if life.stopped][:1]
        return calls

    def _reasons(self, record: HostRecord, stage: Stage) -> Iterator[str]:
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
        if self._observations.is_offline:
            return
        yield from self._failed_requests(calls)
        if stage == "listing" and calls and not any(call.versions or call.want for call in calls):
            yield f"{calls[0].hook} lists no version{on_host}"
        for call in self._untried[record]:
            # A request that failed has been named above.
            if call.stage == stage and call.want and call.want.kind not in ("upstream", "recording", "hook"):
                yield what_it_needs(call)

    def _load_error(self, loading: Call) -> str:
        problem = with_relative_paths(loading.problem, self._observations.directory)
        return f" ({loading.error_place}: {problem})" if loading.error_place else f" ({problem})"

    def _failed_requests(self, calls: list[Call]) -> Iterator[str]:
        for call in () if self._observations.is_offline else calls:
            if call.want and call.want.kind == "recording":
                yield f"the recording has no answer to {call.want.name}"
                return
            if call.want and call.want.kind == "upstream":
                failed = next(each for each in call.failed_exchanges if call.want.name.endswith(each.request.url))
                problem = self._observations.redact(f"{failed.request.url}: {failed.problem}")
                self.upstream_error = self.upstream_error or problem
                yield UPSTREAM_DOWN
                return
