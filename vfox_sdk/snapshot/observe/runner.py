"""Make calls, each in a fresh, confined VM, within the time that there is."""

import os
import re
import tempfile
from collections.abc import Hashable, Iterator, Mapping, Sequence
from contextlib import closing
from time import monotonic
from typing import Any

from ...model.errors import DeadlineError, LimitError, LuaError, PluginError, ResultError, UnmatchedError
from ...model.secrets import Secrets
from ...plugin.caller import HookCaller, make_context
from ...plugin.converters import lua_converter
from ...system.folders import remove_tree
from .contexts import layout_of, prepare_context
from .record import Call
from .sources import Sources
from .surroundings import Surroundings
from .trial import SPACED_FOLDER, Place, Trial
from .upstream import Upstream

# One call may take this share of the time, but no less than a second, since a busy machine is no fault of a hook.
_SHARE_OF_ONE_CALL = 1 / 8
_SHORTEST_CALL_SECONDS = 1.0
# Calls that take this long are worth a worker on each core.
_SLOW_CALL_SECONDS = 0.08
_MOST_WORKERS = 6
_LAST_PATTERN = re.compile(r"the last new pattern was at (.*):(\d+)$")

# The fields of a `Call` that say how it went. Unlike a whole call, they can be sent from a worker.
_Outcome = dict[str, Any]


class Unfinished(Exception):
    """A stage can't make its calls. The message says why, in words that follow "since"."""


def endless(hook: str) -> str:
    """The reason for calls that were not made, or not finished, since a hook ran past its deadline."""
    return f"{hook} does not end in time"


class TrialRunner:
    """`timeout` is for all the calls together, and does not count the wait for the upstream."""

    def __init__(
        self, sources: Sources, upstream: Upstream, env: Mapping[str, str], scratch: str, timeout: float
    ) -> None:
        self.sources, self.upstream = sources, upstream
        self.secrets = Secrets()
        self.secrets.learn_named(env)
        self._env, self._scratch, self._timeout = env, scratch, timeout
        self._call_seconds = max(timeout * _SHARE_OF_ONE_CALL, _SHORTEST_CALL_SECONDS)
        self._started = monotonic()
        # The hooks that ran past their deadline, by host. Another call would only use up the time.
        self._endless: set[tuple[str, str]] = set()
        # Making and removing folders costs more than most calls do, so one that a call left alone serves the next
        # call of this process that needs the same in it.
        self._unchanged_folders: dict[Hashable, str] = {}

    def run(self, trial: Trial, baseline: Call | None = None) -> Call:
        """Make the call. `baseline` is the healthy call that it repeats."""
        return self._as_call(trial, baseline, self._attempt(trial, baseline))

    def run_all(self, trials: Sequence[Trial]) -> Iterator[Call]:
        """Make the calls, and give them in order. If the first is slow, the others run on every core."""
        started = self._seconds_used()
        yield from map(self.run, trials[:1])
        is_slow = self._seconds_used() - started > _SLOW_CALL_SECONDS
        yield from self._run_in_workers(trials[1:]) if is_slow else map(self.run, trials[1:])

    def _run_in_workers(self, trials: Sequence[Trial]) -> Iterator[Call]:
        from ...system.workers import map_in_order

        def here(index: int) -> _Outcome:
            return self._attempt(trials[index], None)

        def in_worker(index: int) -> _Outcome:
            # A new request makes it raise, and then this process makes the call in its turn.
            self.upstream.is_closed = True
            return here(index)

        jobs = min(os.cpu_count() or 1, _MOST_WORKERS)
        with closing(map_in_order(here, range(len(trials)), jobs, in_worker)) as outcomes:
            for trial, outcome in zip(trials, outcomes, strict=True):
                yield self._as_call(trial, None, outcome)

    def _seconds_used(self) -> float:
        return monotonic() - self._started - self.upstream.waited

    def _attempt(self, trial: Trial, baseline: Call | None) -> _Outcome:
        out_of_time = Unfinished(f"the timeout of {self._timeout:g}s ran out")
        seconds = min(self._call_seconds, self._timeout - self._seconds_used())
        if seconds <= 0:
            raise out_of_time
        if (trial.host.name, trial.hook) in self._endless:
            raise Unfinished(endless(trial.hook))

        layout = os.getpid(), layout_of(trial)
        folder = self._unchanged_folders.pop(layout, None) or tempfile.mkdtemp(dir=self._scratch)
        root = os.path.join(folder, SPACED_FOLDER)
        around = Surroundings(trial, baseline, root, self.sources, self.upstream, self._env)
        outcome = self._call(trial, around, root, seconds)
        if around.files.has_changed or isinstance(outcome.get("error"), DeadlineError):
            remove_tree(folder)
        else:
            self._unchanged_folders[layout] = folder
        if isinstance(outcome.get("error"), DeadlineError) and seconds < self._call_seconds:
            raise out_of_time
        return outcome | {
            "root": root,
            "exchanges": tuple(around.exchanges),
            "commands": tuple(around.commands),
            "variables_read": dict(around.system.variables_read),
            "written_names": frozenset(around.files.written_names),
            "guess": around.guess,
            "has_read_excerpt": around.has_read_excerpt,
        }

    def _call(self, trial: Trial, around: Surroundings, root: str, seconds: float) -> _Outcome:
        outcome: _Outcome = {}
        directory = self.sources.directory
        try:
            with HookCaller(directory, trial.host, around.system, trial.platform, seconds, around.enter) as plugin:
                around.plugin_name = plugin.metadata.name
                if not trial.hook:
                    return _describe_plugin(plugin, trial, around)
                outcome["definition"] = around.place(*plugin.definition(trial.hook) or (None, None))
                offered = prepare_context(trial, plugin.metadata.name, root)
                outcome["context"] = lua_converter().unstructure(make_context(trial.host.hooks[trial.hook], **offered))
                if trial.after_pre_install:
                    plugin.call_with("PreInstall", version=trial.version, options=trial.options)
                try:
                    outcome["result"] = plugin.call_with(trial.hook, **offered)
                except ResultError as error:
                    outcome["error"] = error.with_traceback(None)
                outcome["result_keys"] = around.ask_vm("result_keys")
        except (PluginError, DeadlineError, LimitError, UnmatchedError) as error:
            outcome["error"] = error.with_traceback(None)
            if isinstance(error, LuaError):
                outcome["error_place"] = around.place(error.file, error.line)
            elif stuck_at := _LAST_PATTERN.search(str(error)):
                outcome["error_place"] = around.place(stuck_at[1], int(stuck_at[2]))
        return outcome

    def _as_call(self, trial: Trial, baseline: Call | None, outcome: _Outcome) -> Call:
        call = Call(**trial.as_fields(), **outcome, baseline=baseline)
        if isinstance(call.error, DeadlineError) and not baseline:
            self._endless.add((trial.host.name, trial.hook))
        self.secrets.learn_named(call.variables_read)
        for exchange in call.exchanges:
            self.secrets.learn_named(exchange.request.headers)
            self.secrets.learn_url(exchange.request.url)
        return call


def _describe_plugin(plugin: HookCaller, trial: Trial, around: Surroundings) -> _Outcome:
    """What a plugin that has only loaded shows of itself."""
    found = {name: definition for name in trial.host.hooks if (definition := plugin.definition(name))}
    # A hook may be made by `load`, and then has no file of its own.
    fallback = Place(trial.host.layout(plugin.path).entry_files[0], 1)
    return {
        "result": plugin.metadata,
        "result_keys": around.ask_vm("metadata_keys"),
        "definitions": {name: around.place(*definition) or fallback for name, definition in found.items()},
        "global_names": frozenset(around.ask_vm("global_names")),
    }
