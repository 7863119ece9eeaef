"""The record of one host while it is being made."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any, NamedTuple

from attrs import evolve

from ..model.platform import Platform
from .call import Call
from .guessing import Guesser
from .record import HostRecord, Life
from .runner import TrialRunner
from .trial import Stage, Trial
from .verdicts import answer_key, with_verdict


class Plan(NamedTuple):
    """What the caller of `observe` asked for."""

    stages: frozenset[Stage]
    declared_platforms: tuple[Platform, ...]
    tools: tuple[str, ...]
    sample_size: int
    is_offline: bool
    allows_excerpts: bool
    downloads_packages: bool


class Study:
    """A stage reads what the earlier ones found in `record`, and adds to it through this class."""

    def __init__(self, record: HostRecord, runner: TrialRunner, plan: Plan) -> None:
        self.record, self.runner, self.plan = record, runner, plan
        self.host, self.outside = record.host, runner.outside
        self.stage: Stage = "loading"
        self.guesser = Guesser(runner.live)
        # The made-up answers that some call has reached its end with.
        self._harmless: set[Hashable] = set()

    def trial(self, platform: Platform, **details: Any) -> Trial:
        """A trial of the current stage."""
        return Trial(host_name=self.host.name, stage=self.stage, platform=platform, **details)

    def live(self, trial: Trial) -> Life:
        """Take a trial as far as it goes, and keep all its calls."""
        return self.keep(self.guesser.furthest_life(trial))

    def repeat(self, baseline: Call, **conditions: Any) -> Call:
        """Make a call again under other conditions, after the calls that lead to it, and keep it."""
        trial = baseline.changed(stage=self.stage, is_extra=True, is_real=False, goes_on=True)
        life = self.runner.live(trial.changed(**conditions))
        # An earlier hook may have run out of time.
        if not life.calls or life.calls[-1].hook != baseline.hook:
            return baseline
        call = evolve(with_verdict(life.calls[-1], self._harmless), baseline=baseline)
        self.keep(evolve(life, calls=(*life.calls[:-1], call)), [call])
        return call

    def keep(self, life: Life, calls: Sequence[Call] | None = None) -> Life:
        """Add a life to the record, with these of its calls or with all."""
        calls = life.calls if calls is None else calls
        for call in (call for call in calls if call.verdict == "finished" and not call.baseline):
            self._harmless.update(answer_key(call, want) for want in call.wants)
        self.record = evolve(self.record, lives=(*self.record.lives, life), calls=(*self.record.calls, *calls))
        return life

    def revise(self, judge: Callable[[Call], Call]) -> None:
        """Give each call of the current stage's lives the verdict that `judge` comes to, now that all are known."""
        lives = [life for life in self.record.lives if life.trial.stage == self.stage]
        revised = {call: judge(call) for life in lives for call in life.calls}

        def each_of(calls: Sequence[Call]) -> tuple[Call, ...]:
            return tuple(revised.get(call, call) for call in calls)

        all_lives = tuple(evolve(life, calls=each_of(life.calls)) for life in self.record.lives)
        self.record = evolve(self.record, lives=all_lives, calls=each_of(self.record.calls))

    def without_harmless_wants(self, call: Call) -> Call:
        """A crash is the hook's own if other calls have done well with the same made-up answers."""
        is_crash = call.error_kind == "crash" and call.want is not None and call.want in call.wants
        return with_verdict(call, self._harmless) if is_crash else call

    @property
    def listings(self) -> list[Call]:
        """The calls of the listing hook that listed anything."""
        return [call for call in self.record.calls_in("listing") if call.versions]

    @property
    def installs(self) -> list[Call]:
        """The calls of the install hook that succeeded, for listed versions."""
        return [call for call in self.record.calls_in("install") if call.installs and not call.label]
