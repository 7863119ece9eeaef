"""Live a snapshot's cases again, on its recording."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from ..lua.vm import Vm
from ..model.errors import DeadlineError, VfoxSdkError
from ..model.platform import Platform, native_platform
from ..model.source_folders import RECORDING_FILE
from ..observe.observer import open_runner
from ..observe.record import Life
from ..observe.runner import HostCompiler, TrialRunner, Unfinished
from ..observe.trial import Trial
from ..plugin.coverage import Hits
from ..system.recording.replayer import Replayer
from ..system.recording.storage import Recording
from .cases import Cases, Run
from .outcomes import first_difference, outcomes_of

# 2026-01-01, so that no outcome depends on the day of the test.
CLOCK = 1_767_225_600


class Repeated(NamedTuple):
    """What came of a run."""

    # It is empty if all was as expected. Its paths are absolute.
    difference: str
    hits: Sequence[Hits] = ()
    # The error of the plugin's that the difference tells of, if it does.
    error: VfoxSdkError | None = None


def read_answers(directory: str) -> Replayer:
    """The recording of the plugin's snapshot."""
    return Replayer(Recording.read(os.path.join(directory, RECORDING_FILE)))


class Repeater:
    """Get one from `open_repeater`."""

    def __init__(self, runner: TrialRunner, cases: Cases, host_name: str) -> None:
        self._runner, self.directory = runner, runner.outside.sources.directory
        runs = cases.runs(host_name)
        # A plugin may refuse a platform while it loads, which a case then expects of its first hook.
        served = (run for run in runs if not any("error" in outcome for outcome in run.expected.values()))
        platform = next((run.trial.platform for run in (*served, *runs)), native_platform())
        # Its difference says why no run can pass, or why passing them would not be enough.
        self.loading = self._load(host_name, platform, cases.hooks.get(host_name))

    def _load(self, host_name: str, platform: Platform, known_hooks: Sequence[str] | None) -> Repeated:
        try:
            loaded = self.live(Trial(host_name=host_name, stage="loading", platform=platform))
        except Unfinished as reason:
            return _out_of_time(reason)
        (call,) = loaded.calls
        if known_hooks is None:
            return Repeated(f"the snapshot has no cases for {host_name}", loaded.hits)
        if call.error:
            return Repeated(f"the plugin does not load: {call.error}", loaded.hits, call.error)
        added = [f"{hook} was added, and has no case" for hook in call.definitions if hook not in known_hooks]
        removed = [f"{hook} was removed" for hook in known_hooks if hook not in call.definitions]
        return Repeated("; ".join([*added, *removed]), loaded.hits)

    def live(self, trial: Trial) -> Life:
        """The life of a trial on the recording."""
        return self._runner.live(trial)

    def repeat(self, run: Run) -> Repeated:
        """Make a run's calls, and compare them with what it expects."""
        try:
            life = self.live(run.trial)
        except Unfinished as reason:
            return _out_of_time(reason)
        outcomes = outcomes_of(life, self.directory)
        if outcomes == run.expected:
            return Repeated("", life.hits)
        failed = next(
            (call for call in life.calls if call.error and "error" not in run.expected.get(call.hook, ())), None
        )
        if failed and failed.hook in outcomes:
            # Its own words have its place, and for a request that the recording lacks, the nearest one.
            return Repeated(str(failed.error), life.hits, failed.error)
        return Repeated(first_difference(run.expected, outcomes), life.hits)


def _out_of_time(reason: Unfinished) -> Repeated:
    error = DeadlineError(f"deadline exceeded: {reason}")
    return Repeated(str(error), error=error)


@contextmanager
def open_repeater(
    directory: str,
    cases: Cases,
    answers: Replayer,
    host_name: str,
    *,
    timeout: float,
    compiler: HostCompiler | None = None,
    on_new_vm: Callable[[Vm], object] | None = None,
    inside: str | None = None,
) -> Iterator[Repeater]:
    """Load the plugin on a host, for the time of a `with` block. The keywords are as for `open_runner`."""
    with open_runner(
        directory,
        http=answers,
        env=cases.env,
        options=cases.options,
        timeout=timeout,
        compiler=compiler,
        on_new_vm=on_new_vm,
        clock=CLOCK,
        inside=inside,
    ) as runner:
        yield Repeater(runner, cases, host_name)
