"""A loaded plugin, with one typed method for each hook."""

from __future__ import annotations

import os as _os
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any, Literal

from ..lua.supervisor import OnCallersThread
from ..model.results import EnvVar, Package, Release, Sdk, sdk_fields
from ..model.text import StrPath
from ..system.cassettes import connect, platform_for, replayed_platforms
from ..system.programs.commands import Commands
from ..system.system import System
from ..system.web.http import Transport
from .caller import call_with
from .configured import ConfiguredCaller
from .folders import plugin_directory
from .settings import choose_hosts, read_settings

if TYPE_CHECKING:
    from ..hosts.mise.results import EnvResult, InstallStatus, Tool

# A tool's options, as a user configures them in mise.toml. vfox has none, and ignores them.
Options = Mapping[str, Any] | None


def load_plugin(
    path: StrPath,
    *,
    host: str | None = None,
    os: str | None = None,
    arch: str | None = None,
    env: Mapping[str, str] | None = None,
    http: Transport | None = None,
    commands: Commands | None = None,
    timeout: float = 60.0,
    trace: Callable[[str], object] | None = None,
) -> Plugin:
    """Load the plugin in the folder `path` into a VM of its own.

    `host` is "vfox" or "mise". It defaults to the first in the plugin's `vfox-sdk.toml`, else to the one that its
    README and metadata show. `os` and `arch` are Go's names, and default to this machine's. Left out, `env` is the real
    environment, `http` the real network, and commands are refused. `timeout` is in seconds, for loading and for each
    call. `trace` gets a masked line for each request and command. Hooks get the file's `options` and `project`, unless
    a call gives its own.
    """
    directory = plugin_directory(path)
    replayed = replayed_platforms(http, commands)
    chosen, platform = choose_hosts(directory, host)[0], platform_for(os, arch, replayed)
    system = users_system(http, commands, env, trace)
    connect(http, system, {"plugin": directory}, platform, replays=bool(replayed))
    return Plugin(path, chosen, system, platform, timeout, forgiving=True, settings=read_settings(directory))


def users_system(
    http: Transport | None,
    commands: Commands | None,
    env: Mapping[str, str] | None,
    trace: Callable[[str], object] | None,
) -> System:
    """A system whose stand-ins run on the user's own thread, and not on the one that Lua runs on."""
    return System(
        http=None if http is None else OnCallersThread(http),
        commands=None if commands is None else OnCallersThread(commands),
        env=env,
        trace=trace,
    )


class Plugin(ConfiguredCaller):
    """Get one from `load_plugin`. Leaving its `with` block, or `close`, frees its VM, files and connections."""

    # Tool plugins

    def available(self, args: Iterable[str] = ()) -> tuple[Release, ...]:
        """The versions that can be installed, newest first."""
        return call_with(self, "Available", args=_texts(args)) or ()

    def pre_install(self, version: str, *, options: Options = None) -> Package | None:
        """What to download for a version."""
        package: Package | None = call_with(self, "PreInstall", version=version, options=options or {})
        return package

    def env_keys(self, sdk: Sdk, *, additions: Iterable[Sdk] = (), options: Options = None) -> tuple[EnvVar, ...]:
        """The variables that using an installed version sets."""
        return call_with(self, "EnvKeys", options=options or {}, **sdk_fields(sdk, additions)) or ()

    def post_install(
        self, sdk: Sdk, *, additions: Iterable[Sdk] = (), root_path: StrPath | None = None, options: Options = None
    ) -> None:
        """Finish an install. `root_path` defaults to the host's: on vfox, the folder that holds `sdk.path`."""
        root = self._host.root_of(sdk) if root_path is None else _os.fspath(root_path)
        call_with(
            self,
            "PostInstall",
            root_path=root,
            runtime_version=sdk.version,
            options=options or {},
            **sdk_fields(sdk, additions),
        )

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
        choice = call_with(
            self,
            "PreUse",
            cwd=self._folder(cwd),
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
        choice = call_with(
            self,
            "ParseLegacyFile",
            filepath=file,
            filename=_os.path.basename(file),
            installed_versions=_texts(installed_versions),
            strategy=strategy,
        )
        return _version(choice)

    def pre_uninstall(self, sdk: Sdk, *, additions: Iterable[Sdk] = (), options: Options = None) -> None:
        """Prepare the removal of a version."""
        call_with(self, "PreUninstall", options=options or {}, **sdk_fields(sdk, additions))

    def detect(self) -> tuple[Sdk, ...]:
        """The versions that were installed by other means."""
        return tuple(
            Sdk(self.metadata.name, sdk.version, sdk.path, sdk.note) for sdk in call_with(self, "Detect") or ()
        )

    def fingerprint(self, sdk: Sdk, *, additions: Iterable[Sdk] = ()) -> Mapping[str, str]:
        """Facts about an installed version."""
        result = call_with(self, "Fingerprint", **sdk_fields(sdk, additions))
        return result.facts if result else {}

    def mise_install_satisfied(self, sdk: Sdk, *, options: Options = None) -> InstallStatus:
        """Whether an installed version needs no more work."""
        status: InstallStatus = call_with(self, "MiseInstallSatisfied", options=options or {}, **sdk_fields(sdk))
        return status

    # Backend plugins

    def backend_list_versions(self, tool: str, *, options: Options = None) -> tuple[str, ...]:
        """The versions of a tool, oldest first."""
        return tuple(call_with(self, "BackendListVersions", tool=tool, options=options or {}).versions)

    def backend_install(
        self, tool: str, version: str, install_path: StrPath, download_path: StrPath, *, options: Options = None
    ) -> None:
        """Install a version of a tool. mise makes both folders first; here that is up to you, or to a workspace."""
        call_with(self, "BackendInstall", **_about_tool(tool, version, install_path, download_path, options))

    def backend_exec_env(
        self, tool: str, version: str, install_path: StrPath, *, options: Options = None
    ) -> tuple[EnvVar, ...]:
        """The variables that using an installed version of a tool sets."""
        return tuple(
            call_with(self, "BackendExecEnv", **_about_tool(tool, version, install_path, "", options)).env_vars
        )

    def backend_uninstall(
        self, tool: str, version: str, install_path: StrPath, download_path: StrPath = "", *, options: Options = None
    ) -> None:
        """Prepare the removal of a version of a tool."""
        call_with(self, "BackendUninstall", **_about_tool(tool, version, install_path, download_path, options))

    def backend_list_tools(self) -> tuple[Tool, ...]:
        """The tools that `mise search` offers."""
        return tuple(call_with(self, "BackendListTools").tools)

    def backend_search_tools(self, query: str) -> tuple[Tool, ...]:
        """The tools that `mise search` finds for a query."""
        return tuple(call_with(self, "BackendSearchTools", query=query).tools)

    # Env plugins

    def mise_env(self, *, options: Options = None, config_root: StrPath | None = None) -> EnvResult:
        """The variables that the plugin sets. `config_root` defaults to the settings' project, or to our folder."""
        result: EnvResult = call_with(self, "MiseEnv", options=options or {}, config_root=self._folder(config_root))
        return result

    def mise_path(self, *, options: Options = None, config_root: StrPath | None = None) -> tuple[str, ...]:
        """The folders that the plugin puts before `PATH`."""
        return tuple(call_with(self, "MisePath", options=options or {}, config_root=self._folder(config_root)))

    def _folder(self, path: StrPath | None) -> str:
        return self._project_folder() if path is None else _os.fspath(path)


def _about_tool(
    tool: str, version: str, install_path: StrPath, download_path: StrPath, options: Options
) -> dict[str, Any]:
    """The fields that contexts have for a version of a backend's tool."""
    return {
        "tool": tool,
        "version": version,
        "install_path": _os.fspath(install_path),
        "download_path": _os.fspath(download_path),
        "options": options or {},
    }


def _texts(values: Iterable[str]) -> tuple[str, ...]:
    return (values,) if isinstance(values, str) else tuple(values)


def _version(choice: Any) -> str | None:
    return (choice.version or None) if choice else None
