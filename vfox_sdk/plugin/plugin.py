"""A loaded plugin, with one typed method for each hook."""

import os as _os
from collections.abc import Iterable, Mapping
from threading import RLock
from typing import Any, Literal, Self

from ..lua.vm import Vm
from ..model import contexts
from ..model.errors import PluginError, ResultError, VfoxSdkError
from ..model.hooks import HOOKS, find_hook
from ..model.platform import native_platform
from ..model.results import EnvVar, Metadata, Package, Release, Sdk
from ..model.shapes import shape_of
from ..model.text import StrPath
from ..system.commands import Command, Commands
from ..system.deadline import Deadline, check_timeout
from ..system.http import Request, Transport
from ..system.system import System
from .converters import as_printed, lua_converter, read_context
from .folders import plugin_directory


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
    return Plugin(path, Vm(System(http=http, commands=commands, env=env)), os=os, arch=arch, timeout=timeout)


class Plugin:
    """Get one from `load_plugin`. Leaving its `with` block, or `close`, frees its VM, files and connections."""

    def __init__(self, path: StrPath, vm: Vm, *, os: str | None, arch: str | None, timeout: float) -> None:
        self._vm, self._system, self._lock = vm, vm.system, RLock()
        try:
            self._timeout = check_timeout(timeout)
            self.path = plugin_directory(path)
            metadata = self._ask("load", self.path, os or native_platform().os, arch or native_platform().arch)
        except BaseException:
            self.close()
            raise
        self.metadata: Metadata = lua_converter().structure(metadata, Metadata)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Plugin {self.metadata.name} at {self.path}>"

    def close(self) -> None:
        with self._lock:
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
        with self._lock:
            return bool(self._vm.call("hosts/vfox/loader", "definition", find_hook(name).name))

    def call(self, hook: str, context: Mapping[str, Any] | None = None) -> Any:
        """Call a hook by name. The context and the result are plain data with vfox's keys, as in `plugin run`."""
        found = find_hook(hook)
        result = self._call_raw(hook, read_context({} if context is None else context, found.context))
        return None if result is None else as_printed(result, shape_of(found.result, found.without))

    def available(self, args: Iterable[str] = ()) -> tuple[Release, ...]:
        return self._call("Available", contexts.AvailableContext(_texts(args))) or ()

    def pre_install(self, version: str) -> Package | None:
        package: Package | None = self._call("PreInstall", contexts.PreInstallContext(version))
        return package

    def env_keys(self, sdk: Sdk, *, additions: Iterable[Sdk] = ()) -> tuple[EnvVar, ...]:
        return self._call("EnvKeys", contexts.EnvKeysContext(sdk, sdk.path, _by_name(sdk, additions))) or ()

    def post_install(self, sdk: Sdk, *, additions: Iterable[Sdk] = (), root_path: StrPath | None = None) -> None:
        """`root_path` defaults to the folder that holds `sdk.path`."""
        root = _os.path.dirname(sdk.path) if root_path is None else _os.fspath(root_path)
        self._call("PostInstall", contexts.PostInstallContext(root, _by_name(sdk, additions)))

    def pre_use(
        self,
        version: str,
        *,
        installed: Iterable[Sdk] = (),
        previous_version: str = "",
        scope: Literal["project", "global", "session"] = "project",
        cwd: StrPath | None = None,
    ) -> str | None:
        folder = _os.getcwd() if cwd is None else _os.fspath(cwd)
        by_version = {sdk.version: sdk for sdk in installed}
        return _version(
            self._call("PreUse", contexts.PreUseContext(folder, scope, version, previous_version, by_version))
        )

    def parse_legacy_file(
        self,
        path: StrPath,
        *,
        installed_versions: Iterable[str] = (),
        strategy: Literal["specified", "latest_installed", "latest_available"] = "specified",
    ) -> str | None:
        file = _os.path.abspath(path)
        context = contexts.ParseLegacyFileContext(file, _os.path.basename(file), _texts(installed_versions), strategy)
        return _version(self._call("ParseLegacyFile", context))

    def pre_uninstall(self, sdk: Sdk, *, additions: Iterable[Sdk] = ()) -> None:
        self._call("PreUninstall", contexts.PreUninstallContext(sdk, _by_name(sdk, additions)))

    def detect(self) -> tuple[Sdk, ...]:
        found = self._call("Detect", contexts.DetectContext()) or ()
        return tuple(Sdk(self.metadata.name, sdk.version, sdk.path, sdk.note) for sdk in found)

    def fingerprint(self, sdk: Sdk, *, additions: Iterable[Sdk] = ()) -> Mapping[str, str]:
        result = self._call("Fingerprint", contexts.FingerprintContext(sdk.path, sdk.version, _by_name(sdk, additions)))
        return result.facts if result else {}

    def _call(self, hook: str, context: object) -> Any:
        result = self._call_raw(hook, context)
        return None if result is None else lua_converter().structure(result, HOOKS[hook].result)

    def _call_raw(self, hook: str, context: object) -> Any:
        return self._ask("call", hook, lua_converter().unstructure(context), prefix=f"{hook}: ")

    def _ask(self, function: str, *arguments: Any, prefix: str = "") -> Any:
        with self._lock:
            self._system.deadline = deadline = Deadline(self._timeout)
            result, failure, *_ = *self._vm.call("hosts/vfox/loader", function, *arguments), None
            deadline.check()
        if failure:
            raise self._error({**failure, "message": prefix + failure["message"]})
        return result

    def _error(self, failure: dict[str, Any]) -> VfoxSdkError:
        if failure.get("kind") == "result":
            return ResultError(self._system.redact(failure["message"]), failure["path"])
        return PluginError(failure["message"]) if failure.get("kind") == "plugin" else self._vm.lua_error(failure)


def _texts(values: Iterable[str]) -> tuple[str, ...]:
    return (values,) if isinstance(values, str) else tuple(values)


def _by_name(main: Sdk, additions: Iterable[Sdk]) -> dict[str, Sdk]:
    return {sdk.name: sdk for sdk in (main, *additions)}


def _version(choice: Any) -> str | None:
    return (choice.version or None) if choice else None
