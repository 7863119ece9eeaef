"""A temporary folder in which a plugin installs, uses and uninstalls versions as it would under vfox."""

import os
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Self

from attrs import evolve

from ..hosts import find_host
from ..hosts.vfox.install_folders import place_package
from ..hosts.vfox.versions import dotted_version
from ..model.errors import InputError, PluginError, StepError, VfoxSdkError, os_cause
from ..model.platform import native_platform
from ..model.results import EnvVar, Package, Sdk
from ..model.text import StrPath
from ..plugin.plugin import Plugin
from ..system.commands import Commands
from ..system.deadline import Deadline, check_timeout
from ..system.environment import private_environment, variable_name
from ..system.files import Files
from ..system.folders import make_temporary_folder, remove_tree
from ..system.http import Transport
from ..system.system import System
from .fetching import bring_in
from .programs import Environment, Output, run_program

DEFAULT_TIMEOUT = 30 * 60.0


def create_workspace(
    plugin_path: StrPath,
    *,
    http: Transport | None = None,
    env: Mapping[str, str] | None = None,
    commands: Commands | None = None,
    timeout: float = DEFAULT_TIMEOUT,
) -> "Workspace":
    """Make a workspace for the plugin, which is used in place. It is no sandbox.

    `http`, `env` and `commands` are as in `load_plugin`. `timeout` is in seconds, for each step.
    """
    return Workspace(plugin_path, http, os.environ if env is None else env, commands, timeout)


class Workspace:
    """Get one from `create_workspace`. Leaving its `with` block removes it."""

    def __init__(
        self,
        plugin_path: StrPath,
        http: Transport | None,
        env: Mapping[str, str],
        commands: Commands | None,
        timeout: float,
    ) -> None:
        self._timeout = check_timeout(timeout)
        self.root = Path(make_temporary_folder())
        try:
            self._base_env = private_environment(str(self.root), env)
            self._system = System(
                http=http, commands=commands, env=self._base_env, files=Files(self._base_env["TMPDIR"])
            )
            self.plugin = Plugin(plugin_path, find_host("vfox"), self._system, native_platform(), timeout)
        except BaseException:
            remove_tree(self.root)
            raise
        # Called with the name and the subject of each step as it starts.
        self.on_step: Callable[[str, str], object] = lambda *_: None
        # What EnvKeys gave for the version in use.
        self.variables: tuple[EnvVar, ...] = ()
        self._installed: dict[str, tuple[Sdk, ...]] = {}
        self._current = ""
        self._is_removed = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.cleanup()

    def cleanup(self) -> None:
        if not self._is_removed:
            self.plugin.close()
            remove_tree(self.root)
            self._is_removed = True

    @contextmanager
    def step(self, name: str, subject: str) -> Iterator[None]:
        if self._is_removed:
            raise InputError("the workspace has been cleaned up")
        self.on_step(name, self._system.redact(subject))
        self._system.deadline = Deadline(self._timeout)
        try:
            yield
        except (VfoxSdkError, OSError) as error:
            cause = os_cause(error) if isinstance(error, OSError) else str(error).removeprefix(f"{name}: ")
            raise StepError(self._system.redact(f"{name} failed for {subject}: {cause}"), name) from error

    def install(self, version: str) -> Sdk:
        """Install a version, or `latest`. If a step up to PostInstall fails, nothing of the version stays."""
        if version in self._installed:
            return self._installed[version][0]
        package, (main, *additions) = self._resolve(version)
        if main.version in self._installed:
            return self._installed[main.version][0]
        try:
            for each, sdk in zip((package, *package.addition), (main, *additions), strict=True):
                bring_in(self._system, each, sdk.path, self.step)
            if self.plugin.has_hook("PostInstall"):
                with self.step("PostInstall", main.version):
                    self.plugin.post_install(main, additions=additions)
        except BaseException:
            remove_tree(os.path.dirname(main.path))
            raise
        self._installed[main.version] = (main, *additions)
        if self.plugin.has_hook("Fingerprint"):
            with self.step("Fingerprint", main.version):
                self.plugin.fingerprint(main, additions=additions)
        return main

    def _resolve(self, version: str) -> tuple[Package, tuple[Sdk, ...]]:
        name = self.plugin.metadata.name
        if version == "latest":
            with self.step("Available", name):
                releases = self.plugin.available()
                if not releases:
                    raise PluginError("the plugin lists no version")
                version = releases[0].version
        with self.step("PreInstall", version):
            package = self.plugin.pre_install(version)
            if package is None or not package.version:
                raise PluginError("the plugin gave no version to install")
            return package, place_package(str(self.root / "sdks" / name), name, package)

    def _sdks_of(self, version: str) -> tuple[Sdk, ...]:
        if version not in self._installed:
            raise InputError(f"version {version} is not installed (installed: {', '.join(self._installed) or 'none'})")
        return self._installed[version]

    def use(self, version: str) -> Mapping[str, str]:
        """Select an installed version, or the newest that starts with it, and give the environment for programs."""
        chosen = None
        if self.plugin.has_hook("PreUse"):
            with self.step("PreUse", version):
                installed = [
                    Sdk(main.name, main.version, os.path.dirname(main.path)) for main, *_ in self._installed.values()
                ]
                chosen = self.plugin.pre_use(
                    version, installed=installed, previous_version=self._current, cwd=self.root
                )
        if not chosen and version not in self._installed:
            matches = (each for each in self._installed if version == "latest" or each.startswith(version + "."))
            chosen = max(matches, key=dotted_version, default=None)
        sdks = self._sdks_of(chosen or version)
        with self.step("EnvKeys", sdks[0].version):
            self._deselect()
            (self.root / "current").mkdir()
            main, *additions = (self._link(sdk, "add-" * (sdk is not sdks[0]) + sdk.name) for sdk in sdks)
            self.variables = self.plugin.env_keys(main, additions=additions)
            if not self.variables:
                raise PluginError("the plugin gave no environment variable")
        self._current = main.version
        return self._environment()

    def _deselect(self) -> None:
        self._current, self.variables = "", ()
        remove_tree(self.root / "current")

    def _link(self, sdk: Sdk, name: str) -> Sdk:
        link = str(self.root / "current" / name)
        remove_tree(link)
        if sys.platform == "win32":
            import _winapi

            # A junction needs no privilege, where a symbolic link does.
            _winapi.CreateJunction(sdk.path, link)
        else:
            os.symlink(sdk.path, link)
        return evolve(sdk, path=link)

    def _environment(self) -> Environment:
        env = Environment({variable_name(name): value for name, value in self._base_env.items()})
        paths = [each.value for each in self.variables if each.key == "PATH"] + env.get("PATH", "").split(os.pathsep)
        env.update({variable_name(each.key): each.value for each in self.variables})
        env["PATH"] = os.pathsep.join(dict.fromkeys(filter(None, paths)))
        return env

    def run(self, args: Sequence[StrPath], cwd: StrPath | None = None, *, timeout: float = 30.0) -> Output:
        """Run a program from the `PATH` of the version in use, with no shell. `cwd` starts from `root`."""
        return run_program(args, self._environment(), str(self.root / (cwd or "")), check_timeout(timeout))

    def uninstall(self, version: str) -> None:
        main, *additions = self._sdks_of(version)
        if self.plugin.has_hook("PreUninstall"):
            with self.step("PreUninstall", version):
                self.plugin.pre_uninstall(main, additions=additions)
        with self.step("delete", version):
            if self._current == version:
                self._deselect()
            remove_tree(os.path.dirname(main.path))
            del self._installed[version]
