"""The plugin as a host's installer sees it in a trial: each call is kept, and a life goes on past a stopped one."""

import os
import re
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from attrs import evolve

from ..lua.chunks import Compiler
from ..lua.vm import Vm
from ..model.errors import DeadlineError, LimitError, LuaError, PluginError, ResultError, UnmatchedError, VfoxSdkError
from ..model.hooks import Hook
from ..plugin.caller import HookCaller
from ..plugin.converters import lua_converter
from ..plugin.coverage import Hits
from ..plugin.folders import relative_name
from .answers import names_an_archive
from .call import Call, Want
from .folders import Folders
from .trial import INSTALL_HOOKS, LISTING_HOOKS, Guess, Place, Trial
from .verdicts import with_verdict
from .world import Notes, World

_TRACING = "observe/tracing"
_STACK_DEPTH = 6
_LAST_PATTERN = re.compile(r"the last new pattern was at (.*):(\d+)$")
_CHECKSUMS = ("sha256", "sha512", "sha1", "md5")
# What the host gets from a hook that gave nothing. Any other hook may give nil.
_EMPTY_RESULTS: Mapping[str, Any] = {
    "EnvKeys": [{"key": "PATH", "value": ""}],
    "BackendInstall": {},
    "BackendExecEnv": {"env_vars": []},
    "MiseEnv": {},
    "MisePath": [],
    "MiseInstallSatisfied": {"satisfied": True},
}
# What a plugin can do to a call. Any other error is ours or the caller's.
PLUGINS_ERRORS = (PluginError, DeadlineError, LimitError, UnmatchedError)


class LifeIsOver(Exception):
    """The trial has seen what it is about, or the host would go no further.

    It carries any error of ours or the caller's past the installer, which would take that for the plugin's.
    """


class Instruments(NamedTuple):
    """What each VM of a life is given."""

    # The seconds that one call may take.
    timeout: float
    # It stands in for the host's, to add probes or faults.
    compiler: Compiler | None
    on_new_vm: Callable[[Vm], object] | None
    # The seconds since 1970 at which its clock starts. With None, it has the real one.
    clock: int | None


class WatchedPlugin(HookCaller):
    """With no `loading`, it loads at once, so that `describe` can tell what it has."""

    def __init__(
        self, trial: Trial, world: World, folders: Folders, loading: Call | None, instruments: Instruments
    ) -> None:
        self._trial, self._world, self._folders, self._instruments = trial, world, folders, instruments
        self._definitions = loading.definitions if loading else {}
        self.calls: list[Call] = []
        self.hits: dict[Vm, Hits] = {}
        # While it is set, the host installs this version without the plugin, and no call is made.
        self.given_version: str | None = None
        world.stack = self._stack
        if instruments.clock is not None:
            world.ignore_line_ends()
        super().__init__(
            folders.plugin,
            trial.host._replace(shares_vm=lambda *_: True) if trial.keeps_vm else trial.host,
            world.system,
            trial.platform,
            instruments.timeout,
            self._enter,
            compiler=instruments.compiler,
            metadata=loading.result if loading else None,
        )
        world.plugin_name = self.metadata.name

    def has_hook(self, name: str) -> bool:
        return name in self._definitions

    def describe(self) -> dict[str, Any]:
        """The fields of the call that only loads."""
        found = {name: definition for name in self._host.hooks if (definition := self.definition(name))}
        # A hook may be made by `load`, and then has no file of its own.
        fallback = Place(self._host.layout(self.path).entry_files[0], 1)
        self._count_hits()
        return {
            "result": self.metadata,
            "result_keys": self._ask_vm("metadata_keys"),
            "definitions": {name: place_of(self.path, *each) or fallback for name, each in found.items()},
            "global_names": frozenset(self._ask_vm("global_names", list(self._host.modules))),
        }

    def reject(self, reason: str) -> None:
        """Note that the host can't go on with what the last hook gave."""
        if not self.calls[-1].error and not self.calls[-1].wants:
            self.calls[-1] = evolve(self.calls[-1], rejection=reason)

    # The VM

    def unload(self) -> None:
        if not self._trial.keeps_vm:
            super().unload()

    def _enter(self, vm: Vm) -> None:
        vm.call(_TRACING, "pose_as", self._trial.platform.os)
        if self._trial.reversed_order:
            vm.call(self._host.reverse_order, "reverse_order")
        if self._instruments.clock is not None:
            vm.call(_TRACING, "set_clock", self._instruments.clock)
        if self._trial.returns_errors:
            vm.call(_TRACING, "return_errors")
        if self._trial.spoils_outputs:
            vm.call(_TRACING, "spoil_outputs", "cmd" in self._host.modules)
        if self._instruments.on_new_vm:
            self._instruments.on_new_vm(vm)

    def _load(self, *coming_call: Any) -> Any:
        self._world.is_loading = True
        try:
            return super()._load(*coming_call)
        finally:
            self._world.is_loading = False

    def _ask_vm(self, function: str, *arguments: Any) -> Any:
        assert self._vm
        return self._vm.call(_TRACING, function, *arguments)[0]

    def _count_hits(self) -> None:
        if self._vm and self._instruments.compiler:
            self.hits[self._vm] = self._vm.counters()

    def _stack(self) -> tuple[Place, ...]:
        is_in_lua = self._vm and (self._world.notes.hook or self._world.is_loading)
        frames = self._vm.places(_STACK_DEPTH) if self._vm and is_in_lua else []
        return tuple(filter(None, (place_of(self.path, *frame) for frame in frames)))

    # Calls

    def _call_raw(self, hook: Hook, context: object) -> Any:
        trial = self._trial
        if hook.name in LISTING_HOOKS and hook.name != trial.hook:
            # A host keeps the list, and the one entry that matters is the trial's version.
            version = self.given_version or trial.version
            return [{"version": version}] if hook.name == "Available" else {"versions": [version]}
        if self.given_version is not None:
            return self._in_place_of(hook.name, self.given_version)

        call, raw = self._watch(hook, context)
        self.calls.append(call)
        is_installing = hook.name in (*INSTALL_HOOKS, "PostInstall")
        has_gone_wrong = call.verdict != "finished" or (hook.name in INSTALL_HOOKS and not call.installs)
        ends_install = is_installing and has_gone_wrong and call.verdict != "stopped" and not trial.goes_on
        if hook.name == trial.hook or ends_install or isinstance(call.error, DeadlineError):
            raise LifeIsOver
        if has_gone_wrong or hook.name == "PreUse":
            self._world.has_made_up_package |= is_installing
            return self._in_place_of(hook.name, trial.version)
        if hook.name == "PreInstall" and not trial.is_real:
            self._world.has_made_up_package = True
            archives = (each.url for each in call.downloads if names_an_archive(each.url))
            self._world.unpacked_names = {url.rpartition("/")[2] for url in archives}
            return _with_made_up_download(raw)
        return raw

    def _in_place_of(self, hook: str, version: str) -> Any:
        return {"version": version} if hook == "PreInstall" else _EMPTY_RESULTS.get(hook)

    def _watch(self, hook: Hook, context: object) -> tuple[Call, Any]:
        """Make a call, and give it with the result as the host takes it."""
        plain, raw = lua_converter().unstructure(context), None
        self._begin_notes(hook.name, plain)
        outcome: dict[str, Any] = {"definition": self._definitions.get(hook.name), "definitions": self._definitions}
        try:
            raw = super()._call_raw(hook, context)
            outcome["result"] = None if raw is None else lua_converter().structure(raw, hook.result)
        except PLUGINS_ERRORS as error:
            outcome |= failure_fields(error, self.path)
        except (VfoxSdkError, OSError) as error:
            raise LifeIsOver(error) from None
        failure = outcome.get("error")
        if self._previous_hook is not None and not isinstance(failure, DeadlineError | LimitError):
            if not failure or isinstance(failure, ResultError):
                outcome["result_keys"] = self._ask_vm("result_keys")
            self._world.notes.wants += (Want("option", key) for key in self._ask_vm("missing_options"))
            self._count_hits()
        turn = sum(call.hook == hook.name for call in self.calls)
        return finish_call(self._trial, self._world, self._folders, context=plain, turn=turn, **outcome), raw

    def _begin_notes(self, hook: str, context: Mapping[str, Any]) -> None:
        trial, path = self._trial, context.get("path", "")
        notes = Notes(hook, trial.guesses.get(hook, Guess()), "" if os.path.exists(path) else path)
        if trial.has_made_up_tool:
            notes.wants.append(Want("tool"))
        if hook == "PostInstall" and self.calls and self.calls[-1].hook == "PreInstall" and not self.calls[-1].installs:
            # It may need what that hook leaves in the VM.
            notes.wants.append(Want("hook", "PreInstall"))
        self._world.notes = notes
        self._world.system.variables_read.clear()
        self._world.system.files_fetched.clear()
        self._world.files.changed_paths.clear()


def finish_call(trial: Trial, world: World, folders: Folders, **outcome: Any) -> Call:
    """The call that the world has notes of, with its verdict. What follows is the host's own doing."""
    notes, variables_read = world.notes, dict(world.system.variables_read)
    world.notes = Notes()
    unset = (Want("variable", name) for name, value in variables_read.items() if not value)
    is_later_hook = trial.stage == "install" and notes.hook not in INSTALL_HOOKS
    call = Call(
        **trial.changed(hook=notes.hook, stage="lifecycle" if is_later_hook else trial.stage).as_fields(),
        **outcome,
        root=folders.root,
        exchanges=tuple(notes.exchanges),
        commands=tuple(notes.commands),
        printed=bytes(notes.printed),
        variables_read=variables_read,
        files_fetched=tuple(world.system.files_fetched),
        changed_files=world.files.describe_changes(),
        wants=(*unset, *notes.wants),
        has_read_excerpt=notes.has_read_excerpt,
    )
    return with_verdict(call)


def failure_fields(error: VfoxSdkError, directory: str) -> dict[str, Any]:
    """The fields of a call that ended in this error."""
    place = None
    if isinstance(error, LuaError):
        place = place_of(directory, error.file, error.line)
    elif stuck_at := _LAST_PATTERN.search(str(error)):
        place = place_of(directory, stuck_at[1], int(stuck_at[2]))
    return {"error": error.with_traceback(None), "error_place": place}


@lru_cache(maxsize=1024)
def place_of(directory: str, file: str | None, line: int | None) -> Place | None:
    """A place in one of the plugin's files, if that is what these are."""
    return Place(relative_name(file, directory), line) if file and line and os.path.isfile(file) else None


def _with_made_up_download(package: Mapping[str, Any]) -> dict[str, Any]:
    """An archive leaves an empty folder, and any other file a stand-in under its own name. Nothing is verified."""
    url = package.get("url") or ""
    is_bare_file = url.startswith(("http://", "https://")) and not names_an_archive(url)
    left_out = (*_CHECKSUMS, "attestation", *(() if is_bare_file else ("url",)))
    kept = {key: value for key, value in package.items() if key not in left_out}
    return kept | ({"addition": list(map(_with_made_up_download, kept["addition"]))} if kept.get("addition") else {})
