"""Make one call at a time, each in a fresh, confined VM, within the time that there is."""

import os
from collections.abc import Mapping
from itertools import count
from time import monotonic
from typing import Any, NamedTuple

from ..model.errors import DeadlineError, LimitError, LuaError, PluginError, UnmatchedError
from ..model.secrets import Secrets
from ..plugin.caller import HookCaller, make_context
from ..plugin.converters import lua_converter
from ..system.folders import remove_tree
from .contexts import prepare_context
from .record import Call, Place
from .sources import Sources
from .surroundings import TRACING, Surroundings
from .trial import SPACED_FOLDER, Trial
from .upstream import Upstream

# One call may take this share of the time, but no less than a second, since a busy machine is no fault of a hook.
_SHARE_OF_ONE_CALL = 1 / 8
_SHORTEST_CALL_SECONDS = 1.0


class Unfinished(Exception):
    """A stage can't make its calls. The message says why, in words that follow "since"."""


class Loaded(NamedTuple):
    """What a plugin that has only loaded shows of itself."""

    definitions: Mapping[str, Place] = {}
    global_names: frozenset[str] = frozenset()


class TrialRunner:
    """`timeout` is for all the calls together, and does not count the wait for the upstream."""

    def __init__(
        self, sources: Sources, upstream: Upstream, env: Mapping[str, str], scratch: str, timeout: float
    ) -> None:
        self.sources, self.upstream = sources, upstream
        self.secrets = Secrets()
        self.secrets.learn_named(env)
        self._env, self._scratch, self._timeout = env, scratch, timeout
        self._folder_numbers = count()
        self._started = monotonic()
        # The hooks that ran past their deadline, by host. Another call would only use up the time.
        self._endless: set[tuple[str, str]] = set()

    def load(self, trial: Trial) -> tuple[Call, Loaded]:
        """Only load the plugin."""
        loaded = [Loaded()]
        return self._run(trial, None, loaded), loaded[-1]

    def run(self, trial: Trial, baseline: Call | None = None) -> Call:
        """Make the call. `baseline` is the healthy call that it repeats."""
        return self._run(trial, baseline, [])

    def _run(self, trial: Trial, baseline: Call | None, loaded: list[Loaded]) -> Call:
        if (trial.host.name, trial.hook) in self._endless:
            raise Unfinished(f"{trial.hook} does not end in time")
        allowed = max(self._timeout * _SHARE_OF_ONE_CALL, _SHORTEST_CALL_SECONDS)
        seconds = min(allowed, self._time_left())

        folder = os.path.join(self._scratch, str(next(self._folder_numbers)))
        root = os.path.join(folder, SPACED_FOLDER)
        try:
            around = Surroundings(trial, baseline, root, self.sources, self.upstream, self._env)
            outcome = self._call(trial, around, root, seconds, loaded)
        finally:
            remove_tree(folder)

        if isinstance(outcome.get("error"), DeadlineError):
            if seconds < allowed:
                raise self._out_of_time()
            if not baseline:
                self._endless.add((trial.host.name, trial.hook))
        self._learn_secrets(around)
        return Call(
            **trial.as_fields(),
            **outcome,
            baseline=baseline,
            root=root,
            exchanges=tuple(around.exchanges),
            commands=tuple(around.commands),
            variables_read=dict(around.system.variables_read),
            guess=around.guess,
        )

    def _time_left(self) -> float:
        seconds = self._timeout - (monotonic() - self._started - self.upstream.waited)
        if seconds <= 0:
            raise self._out_of_time()
        return seconds

    def _out_of_time(self) -> Unfinished:
        return Unfinished(f"the timeout of {self._timeout:g}s ran out")

    def _call(
        self, trial: Trial, around: Surroundings, root: str, seconds: float, loaded: list[Loaded]
    ) -> dict[str, Any]:
        """The fields of a `Call` that say how it went."""
        outcome: dict[str, Any] = {}
        try:
            with HookCaller(
                self.sources.directory, trial.host, around.system, trial.platform, seconds, around.enter
            ) as plugin:
                around.is_loading = False
                assert around.vm
                if not trial.hook:
                    loaded.append(_describe(plugin, trial, around))
                    return {"result": plugin.metadata, "result_keys": around.vm.call(TRACING, "metadata_keys")[0]}

                outcome["definition"] = around.place(*plugin.definition(trial.hook) or (None, None))
                offered = prepare_context(trial, plugin.metadata.name, root)
                outcome["context"] = lua_converter().unstructure(make_context(trial.host.hooks[trial.hook], **offered))
                if trial.after_pre_install:
                    plugin.call_with("PreInstall", version=trial.version)
                outcome["result"] = plugin.call_with(trial.hook, **offered)
                outcome["result_keys"] = around.vm.call(TRACING, "result_keys")[0]
        except (PluginError, DeadlineError, LimitError, UnmatchedError) as error:
            outcome["error"] = error.with_traceback(None)
            if isinstance(error, LuaError):
                outcome["error_place"] = around.place(error.file, error.line)
        return outcome

    def _learn_secrets(self, around: Surroundings) -> None:
        self.secrets.learn_named(around.system.variables_read)
        for exchange in around.exchanges:
            self.secrets.learn_named(exchange.request.headers)
            self.secrets.learn_url(exchange.request.url)


def _describe(plugin: HookCaller, trial: Trial, around: Surroundings) -> Loaded:
    assert around.vm
    found = {name: definition for name in trial.host.hooks if (definition := plugin.definition(name))}
    # A hook may be made by `load`, and then has no file of its own.
    fallback = Place(trial.host.layout(plugin.path).entry_files[0], 1)
    definitions = {name: around.place(*definition) or fallback for name, definition in found.items()}
    return Loaded(definitions, frozenset(around.vm.call(TRACING, "global_names")[0]))
