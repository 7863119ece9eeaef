"""A loaded plugin, with one typed method for each hook."""

import os as _os
from collections.abc import Callable, Iterable, Mapping
from threading import RLock
from typing import Any, Literal, Self

import attrs

from ..hosts import Host, find_host
from ..lua.vm import Vm
from ..model.errors import InputError, PluginError, ResultError, VfoxSdkError
from ..model.hooks import Hook
from ..model.platform import Platform, native_platform
from ..model.results import EnvVar, Metadata, Package, Release, Sdk
from ..model.shapes import shape_of
from ..model.text import StrPath
from ..system.commands import Command, Commands
from ..system.deadline import Deadline, check_timeout
from ..system.http import Request, Transport
from ..system.system import System
from .converters import as_printed, lua_converter, read_context
from .folders import plugin_directory
from .vms import start_vm


def load_plugin(
    path: StrPath,
    *,
    os: str | None = None,
    arch: str | None = None,
    env: Mapping[str, str] | None = None,
    http: Transport | None = None,
    commands: Commands | None = None,
    timeout: float = 60.0,
) -> "Plugin":
    """Load the plugin in the folder `path` into a VM of its own.

    `os` and `arch` are Go's names, and default to this machine's. Left out, `env` is the real environment, `http`
    the real network, and commands are refused. `timeout` is in seconds, for loading and for each call.
    """
    platform = Platform(os or native_platform().os, arch or native_platform().arch)
    return Plugin(path, find_host("vfox"), System(http=http, commands=commands, env=env), platform, timeout)


class Plugin:
    """Get one from `load_plugin`. Leaving its `with` block, or `close`, frees its VM, files and connections."""

    def __init__(
        self,
        path: StrPath,
        host: Host,
        system: System,
        platform: Platform,
        timeout: float,
        on_new_vm: Callable[[Vm], object] | None = None,
    ) -> None:
        self._host, self._system, self._platform, self._on_new_vm = host, system, platform, on_new_vm
        self._lock = RLock()
        self._vm: Vm | None = None
        # The hook that ran last in the VM, or nothing if it has only loaded the plugin.
        self._previous_hook = ""
        try:
            self._timeout = check_timeout(timeout)
            self.path = plugin_directory(path)
            self.metadata: Metadata = lua_converter().structure(self._load(), Metadata)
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
        with self._lock:
            if self._vm:
                self._vm.close()
            self._system.close()

    @property
    def requests(self) -> list[Request]:
        """Every request so far, in order, with each step of a redirect."""
        return list(self._system.requests)

    @property
    def commands(self) -> list[Command]:
        """Every command so far, in order, refused ones too."""
        return list(self._system.commands)

    def has_hook(self, name: str) -> bool:
        """Whether the plugin defines a hook that its host would call."""
        return self.definition(name) is not None

    def definition(self, name: str) -> tuple[str, int] | None:
        """The file and line where a hook is defined, or None if the plugin lacks it."""
        with self._lock:
            assert self._vm
            return self._vm.call(self._host.loader, "definition", find_hook(self._host, name).name) or None

    def call(self, hook: str, context: Mapping[str, Any] | None = None) -> Any:
        """Call a hook by name. The context and the result are plain data with the host's keys, as in `plugin run`."""
        found = find_hook(self._host, hook)
        result = self._call_raw(found, read_context({} if context is None else context, found.context))
        return None if result is None else as_printed(result, shape_of(found.result, found.without))

    def available(self, args: Iterable[str] = ()) -> tuple[Release, ...]:
        """The versions that can be installed, newest first."""
        return self._call("Available", args=_texts(args)) or ()

    def pre_install(self, version: str) -> Package | None:
        """What to download for a version."""
        package: Package | None = self._call("PreInstall", version=version)
        return package

    def env_keys(self, sdk: Sdk, *, additions: Iterable[Sdk] = ()) -> tuple[EnvVar, ...]:
        """The variables that using an installed version sets."""
        return self._call("EnvKeys", **_about(sdk, additions)) or ()

    def post_install(self, sdk: Sdk, *, additions: Iterable[Sdk] = (), root_path: StrPath | None = None) -> None:
        """Finish an install. `root_path` defaults to the host's: on vfox, the folder that holds `sdk.path`."""
        root = self._host.root_of(sdk) if root_path is None else _os.fspath(root_path)
        self._call("PostInstall", root_path=root, **_about(sdk, additions))

    def pre_use(
        self,
        version: str,
        *,
        installed: Iterable[Sdk] = (),
        previous_version: str = "",
        scope: Literal["project", "global", "session"] = "project",
        cwd: StrPath | None = None,
    ) -> str | None:
        """The version that the plugin picks for what a user typed, if it picks one."""
        choice = self._call(
            "PreUse",
            cwd=_os.getcwd() if cwd is None else _os.fspath(cwd),
            scope=scope,
            version=version,
            previous_version=previous_version,
            installed_sdks={sdk.version: sdk for sdk in installed},
        )
        return _version(choice)

    def parse_legacy_file(
        self,
        path: StrPath,
        *,
        installed_versions: Iterable[str] = (),
        strategy: Literal["specified", "latest_installed", "latest_available"] = "specified",
    ) -> str | None:
        """The version that a file such as `.nvmrc` asks for, if it asks for one."""
        file = _os.path.abspath(path)
        choice = self._call(
            "ParseLegacyFile",
            filepath=file,
            filename=_os.path.basename(file),
            installed_versions=_texts(installed_versions),
            strategy=strategy,
        )
        return _version(choice)

    def pre_uninstall(self, sdk: Sdk, *, additions: Iterable[Sdk] = ()) -> None:
        """Prepare the removal of a version."""
        self._call("PreUninstall", **_about(sdk, additions))

    def detect(self) -> tuple[Sdk, ...]:
        """The versions that were installed by other means."""
        return tuple(Sdk(self.metadata.name, sdk.version, sdk.path, sdk.note) for sdk in self._call("Detect") or ())

    def fingerprint(self, sdk: Sdk, *, additions: Iterable[Sdk] = ()) -> Mapping[str, str]:
        """Facts about an installed version."""
        result = self._call("Fingerprint", **_about(sdk, additions))
        return result.facts if result else {}

    def _call(self, name: str, **offered: Any) -> Any:
        """Call a hook with those of the offered fields that its context has on this host."""
        hook = find_hook(self._host, name)
        fields = {field.name: offered[field.name] for field in attrs.fields(hook.context) if field.name in offered}
        result = self._call_raw(hook, hook.context(**fields))
        return None if result is None else lua_converter().structure(result, hook.result)

    def _call_raw(self, hook: Hook, context: object) -> Any:
        with self._lock:
            if self._previous_hook and not self._host.shares_vm(self._previous_hook, hook.name):
                self._load()
            self._previous_hook = hook.name
            return self._ask("call", hook.name, lua_converter().unstructure(context), prefix=f"{hook.name}: ")

    def _load(self) -> Any:
        """Load the plugin into a fresh VM, and give its metadata."""
        if self._vm:
            self._vm.check_open()
            self._vm.close()
        self._system.deadline = Deadline(self._timeout)
        self._vm = start_vm(self._host, self._system)
        if self._on_new_vm:
            self._on_new_vm(self._vm)
        return self._ask("load", self.path, *self._platform)

    def _ask(self, function: str, *arguments: Any, prefix: str = "") -> Any:
        assert self._vm
        self._system.deadline = deadline = Deadline(self._timeout)
        result, failure, *_ = *self._vm.call(self._host.loader, function, *arguments), None
        deadline.check()
        if failure:
            raise self._error(self._vm, {**failure, "message": prefix + failure["message"]})
        return result

    def _error(self, vm: Vm, failure: dict[str, Any]) -> VfoxSdkError:
        if failure["kind"] == "result":
            return ResultError(self._system.redact(failure["message"]), failure["path"])
        return PluginError(failure["message"]) if failure["kind"] == "plugin" else vm.lua_error(failure)


def find_hook(host: Host, name: str) -> Hook:
    """One of the host's hooks, by its name."""
    if name not in host.hooks:
        raise InputError(f'unknown hook "{name}"; the hooks are {", ".join(host.hooks)}')
    return host.hooks[name]


def _texts(values: Iterable[str]) -> tuple[str, ...]:
    return (values,) if isinstance(values, str) else tuple(values)


def _about(sdk: Sdk, additions: Iterable[Sdk]) -> dict[str, Any]:
    """The fields that contexts have for an installed version."""
    sdk_info = {each.name: each for each in (sdk, *additions)}
    return {"main": sdk, "path": sdk.path, "version": sdk.version, "sdk_info": sdk_info}


def _version(choice: Any) -> str | None:
    return (choice.version or None) if choice else None
