"""A plugin's VM, which lives as long as it would on the host, and calls of its hooks by name."""

from collections.abc import Callable, Mapping
from threading import RLock
from typing import Any, Self

import attrs

from ..hosts import Host, hook_names
from ..lua.chunks import Compiler
from ..lua.supervisor import supervised_call
from ..lua.vm import Vm
from ..model.errors import PluginError, ResultError, VfoxSdkError
from ..model.hooks import Hook
from ..model.platform import Platform
from ..model.results import Metadata
from ..model.shapes import shape_of
from ..model.text import StrPath, to_bytes
from ..system.deadline import Deadline, check_timeout
from ..system.parallel.threads import release_threads
from ..system.programs.commands import Command
from ..system.system import System
from ..system.web.http import Request
from .converters import as_printed, lua_converter, read_context
from .folders import plugin_directory
from .host_hints import find_hook, with_host_hint
from .vms import start_vm


def make_context(hook: Hook, **offered: Any) -> Any:
    """A hook's context, from those of the offered fields that it has."""
    names = (field.name for field in attrs.fields(hook.context))
    return hook.context(**{name: offered[name] for name in names if name in offered})


class HookCaller:
    """The part of `Plugin` that knows no hook in particular.

    `on_new_vm` gets each VM before the plugin loads into it. Where the host takes a hook's error for no result,
    `forgiving` does so too, with a warning. `compiler` stands in for the host's. A caller that knows the `metadata`
    already saves the first load.
    """

    def __init__(
        self,
        path: StrPath,
        host: Host,
        system: System,
        platform: Platform,
        timeout: float,
        on_new_vm: Callable[[Vm], object] | None = None,
        *,
        forgiving: bool = False,
        compiler: Compiler | None = None,
        metadata: Metadata | None = None,
    ) -> None:
        self._host, self._system, self._platform = host, system, platform
        self._on_new_vm, self._forgiving, self._compiler = on_new_vm, forgiving, compiler
        self._lock = RLock()
        self._vm: Vm | None = None
        self._is_closed = False
        # The hook that ran last in the VM, "" if it has only loaded the plugin, and None if it can't serve.
        self._previous_hook: str | None = None
        try:
            self._timeout = check_timeout(timeout)
            self.path = plugin_directory(path)
            self.metadata: Metadata = metadata or lua_converter().structure(self._load(), Metadata)
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Plugin {self.metadata.name} at {self.path}>"

    def close(self) -> None:
        """Free the VM, and its files and connections."""
        with self._lock:
            self._is_closed = True
            if self._vm:
                self._vm.close()
            self._system.close()
        release_threads()

    def unload(self) -> None:
        """Free the VM and its open files, as the end of a host's command does. A later call loads the plugin anew."""
        with self._lock:
            self._previous_hook = None
            if self._vm:
                self._vm.close()

    @property
    def host(self) -> str:
        """The name of the host that it runs on: "vfox" or "mise"."""
        return self._host.name

    @property
    def requests(self) -> list[Request]:
        """Every request so far, in order, with each step of a redirect."""
        return list(self._system.requests)

    @property
    def commands(self) -> list[Command]:
        """Every command so far, in order, refused ones too."""
        return list(self._system.commands)

    @property
    def activity(self) -> list[str]:
        """One masked line for each of the last requests and commands of the latest call, with what came of it."""
        return self._system.recent_activity()

    def has_hook(self, name: str) -> bool:
        """Whether the plugin defines a hook that its host would call."""
        return self.definition(name) is not None

    def definition(self, name: str) -> tuple[str, int] | None:
        """The file and line where a hook is defined, or None if the plugin lacks it or the host never calls it."""
        if name not in self._host.hooks and name in hook_names():
            return None
        hook = find_hook(self._host, name)
        with self._lock:
            if self._previous_hook is None:
                self._load()
            assert self._vm
            return self._vm.call(self._host.loader, "definition", hook.name) or None

    def call(self, hook: str, context: Mapping[str, Any] | None = None) -> Any:
        """Call a hook by name. The context and the result are plain data with the host's keys, as in `plugin run`."""
        found = find_hook(self._host, hook)
        result = self._call_raw(found, read_context({} if context is None else context, found.context))
        return None if result is None else as_printed(result, shape_of(found.result, found.without))

    def _call_raw(self, hook: Hook, context: object) -> Any:
        plain = lua_converter().unstructure(context)
        with self._lock:
            if self._system.session:
                self._system.session.hook = f"{hook.name} {plain.get('tool') or ''}".strip()
            if self._previous_hook is None or not self._host.shares_vm(self._previous_hook, hook.name, plain):
                self._load(hook.name, plain)
            self._previous_hook = hook.name
            assert self._vm
            self._vm.services(self._host.loader).exact_context = plain
            try:
                return self._ask(self._deadline_for(hook), "call", hook.name, plain, prefix=f"{hook.name}: ")
            except PluginError as error:
                if not (self._forgiving and hook.error_is_none and self.has_hook(hook.name)):
                    raise
                release = f"{self._host.name} {self._host.version}"
                warning = f"warning: {release} takes this error for no result, and shows nothing: {error}\n"
                self._system.output(to_bytes(warning))
                return None

    def _load(self, *coming_call: Any) -> Any:
        """Load the plugin into a fresh VM, and give its metadata."""
        if self._is_closed:
            raise VfoxSdkError("the plugin is closed")
        if self._vm:
            self._vm.close()
        self._previous_hook = None
        self._system.deadline = Deadline(self._timeout)
        self._vm = start_vm(self._host, self._system, self._compiler)
        if self._on_new_vm:
            self._on_new_vm(self._vm)
        if coming_call:
            self._vm.services(self._host.loader).exact_context = coming_call[1]
        metadata = self._ask(Deadline(self._timeout), "load", self.path, *self._platform, *coming_call)
        self._previous_hook = ""
        return metadata

    def _deadline_for(self, hook: Hook) -> Deadline:
        limit = self._host.time_limit(hook.name, self._system.env)
        return Deadline(*limit) if limit and limit.seconds < self._timeout else Deadline(self._timeout)

    def _ask(self, deadline: Deadline, function: str, *arguments: Any, prefix: str = "") -> Any:
        """Call a function of the host's loader, and raise its failure."""
        assert self._vm
        self._system.begin_call()
        self._system.deadline = deadline
        try:
            # Lua leaves out the results that are nil.
            result, failure, *_ = *supervised_call(self._vm, self._host.loader, function, *arguments), None, None
            deadline.check()
            if failure:
                message = with_host_hint(prefix + failure["message"], self._host, self.path)
                raise self._error(self._vm, {**failure, "message": message})
        except VfoxSdkError as error:
            error.activity = tuple(self._system.recent_activity())
            raise
        finally:
            if self._vm.is_abandoned:
                self._previous_hook = None
        return result

    def _error(self, vm: Vm, failure: dict[str, Any]) -> VfoxSdkError:
        if failure["kind"] == "result":
            return ResultError(self._system.redact(failure["message"]), failure["path"])
        return PluginError(failure["message"]) if failure["kind"] == "plugin" else vm.lua_error(failure)


def call_with(caller: HookCaller, hook: str, /, **offered: Any) -> Any:
    """Call a hook with those of the offered fields that its context has on this host, and type its result.

    It is no method, so that it stays out of the public `Plugin`.
    """
    found = find_hook(caller._host, hook)
    result = caller._call_raw(found, make_context(found, **offered))
    return None if result is None else lua_converter().structure(result, found.result)
