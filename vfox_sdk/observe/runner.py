"""Live trials, each in a world of its own, within the time that there is."""

import os
import tempfile
from collections.abc import Callable
from functools import partial
from time import monotonic

from ..hosts import Host
from ..lua.vm import Vm
from ..model.errors import DeadlineError
from ..plugin.coverage import OwnFiles
from . import life
from .call import Call
from .folders import prepare_folders
from .record import Life
from .trial import Trial
from .watching import Instruments
from .world import Outside

# One call may take this share of the time, but no less than a second, since a busy machine is no fault of a hook.
_SHARE_OF_ONE_CALL = 1 / 8
_SHORTEST_CALL_SECONDS = 1.0
# A real trial waits for downloads and builds, so its time is its own.
_REAL_CALL_SECONDS = 30 * 60.0

# Takes a host, a file's path and its source, and gives the code that the host's engine loads.
HostCompiler = Callable[[Host, str, bytes], bytes]


class Unfinished(Exception):
    """A stage can't make its calls. The message says why, in words that follow "since"."""


def endless(hook: str) -> str:
    """The reason for calls that were not made, or not finished, since a hook ran past its deadline."""
    return f"{hook} does not end in time"


class TrialRunner:
    """`timeout` is for all the trials together, and counts neither real ones nor the wait for the upstream.

    `compiler` stands in for each host's, and `on_new_vm` gets each VM before the plugin loads into it. `clock` is the
    time at which each VM's clock starts, if that is not the real one.
    """

    def __init__(
        self,
        outside: Outside,
        scratch: str,
        timeout: float,
        compiler: HostCompiler | None = None,
        on_new_vm: Callable[[Vm], object] | None = None,
        clock: int | None = None,
    ) -> None:
        self.outside, self._clock = outside, clock
        self._scratch, self._timeout, self._compiler, self._on_new_vm = scratch, timeout, compiler, on_new_vm
        self._call_seconds = max(timeout * _SHARE_OF_ONE_CALL, _SHORTEST_CALL_SECONDS)
        self._seconds_used = 0.0
        self._folder = tempfile.mkdtemp(dir=scratch)
        # By host: the last call that only loaded the plugin, and the hooks that ran past their deadline.
        self._loadings: dict[str, Call] = {}
        self._endless: dict[str, str] = {}

    def live(self, trial: Trial) -> Life:
        """Live a trial. The first on each host is one of the stage "loading", in which the plugin loads."""
        out_of_time = Unfinished(f"the timeout of {self._timeout:g}s ran out")
        seconds = min(self._call_seconds, self._timeout - self._seconds_used)
        if seconds <= 0:
            raise out_of_time
        if trial.host_name in self._endless:
            # Another life would only use up the time.
            raise Unfinished(endless(self._endless[trial.host_name]))

        started, waited = monotonic(), self.outside.upstream.waited
        has_own_time = trial.is_real and not self.outside.commands.are_replayed_in(trial)
        lived = self._live(trial, _REAL_CALL_SECONDS if has_own_time else seconds)
        if not has_own_time:
            self._seconds_used += monotonic() - started - (self.outside.upstream.waited - waited)
        if lived.false_start:
            raise Unfinished(f"{trial.host_name} stops before any hook: {lived.false_start}")
        for call in lived.calls:
            if isinstance(call.error, DeadlineError):
                # What it left running may still use the folder.
                self._folder = tempfile.mkdtemp(dir=self._scratch)
                if seconds < self._call_seconds:
                    raise out_of_time
                if call.verdict == "failed" and not call.is_extra:
                    self._endless[trial.host_name] = call.hook
        return lived

    def _live(self, trial: Trial, seconds: float) -> Life:
        outside, compiler = self.outside, self._compiler
        runs_commands = outside.commands.are_run_in(trial)
        directory = outside.sources.directory
        folders = prepare_folders(self._folder, trial, directory, outside.project, copies_plugin=runs_commands)
        if compiler and not os.path.samefile(folders.plugin, directory):
            compiler = OwnFiles(folders.plugin).compile_with_probes
        instruments = Instruments(seconds, compiler and partial(compiler, trial.host), self._on_new_vm, self._clock)
        if trial.stage != "loading":
            return life.live(trial, self._loadings[trial.host_name], outside, folders, instruments)
        loaded = life.load(trial, outside, folders, instruments)
        self._loadings[trial.host_name] = loaded.calls[0]
        return loaded
