"""The record of one host while it is being made."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from attrs import evolve

from ...model.platform import Platform
from .record import Call, HostRecord
from .runner import TrialRunner
from .trial import Stage, Trial


class Plan(NamedTuple):
    """What the caller of `observe` asked for."""

    stages: frozenset[Stage]
    declared_platforms: tuple[Platform, ...]
    tools: tuple[str, ...]
    options: Mapping[str, Any]
    sample_size: int
    is_offline: bool
    allows_excerpts: bool


class Study:
    """A stage reads what the earlier ones found in `record`, and adds to it through this class."""

    def __init__(self, record: HostRecord, runner: TrialRunner, plan: Plan) -> None:
        self.record, self.runner, self.plan = record, runner, plan
        self.host = record.host
        self.stage: Stage = "loading"

    def trial(self, hook: str, platform: Platform, **details: Any) -> Trial:
        """A trial of the current stage."""
        return Trial(
            host=self.host, stage=self.stage, hook=hook, platform=platform, options=self.plan.options, **details
        )

    def run(self, trial: Trial) -> Call:
        """Make a call, and keep it."""
        return self.keep(self.runner.run(trial))

    def run_all(self, trials: Sequence[Trial]) -> None:
        """Make calls that do not depend on each other, and keep them."""
        for call in self.runner.run_all(trials):
            self.keep(call)

    def repeat(self, baseline: Call, **conditions: Any) -> Call:
        """Make a healthy call again under other conditions, and keep it."""
        return self.keep(self.runner.run(baseline.changed(stage=self.stage, is_extra=True, **conditions), baseline))

    def keep(self, call: Call) -> Call:
        """Add a call to the record."""
        self.record = evolve(self.record, calls=(*self.record.calls, call))
        return call

    @property
    def listings(self) -> list[Call]:
        """The calls of the listing hook that listed anything."""
        return [call for call in self.record.calls_in("listing") if call.versions]

    @property
    def installs(self) -> list[Call]:
        """The calls of the install hook that succeeded, for listed versions."""
        return [call for call in self.record.calls_in("install") if call.installs and not call.is_made_up]
