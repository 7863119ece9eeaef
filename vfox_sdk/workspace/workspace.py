"""A temporary folder in which a plugin installs, uses and uninstalls versions as it would on its host."""

import os as _os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Self

from ..hosts import Host, find_kind
from ..hosts.installing import HostCommands, InUse, Site, Wanted, start_installer
from ..model.errors import InputError, StepError, VfoxSdkError, os_cause
from ..model.platform import Platform, native_platform
from ..model.results import EnvVar, Sdk
from ..model.text import StrPath, printable
from ..observe.known_commands import known_result
from ..plugin.caller import call_with
from ..plugin.folders import plugin_directory
from ..plugin.plugin import Options, Plugin, users_system
from ..plugin.project import copy_project
from ..plugin.settings import choose_hosts, known_platform, read_settings
from ..system.cassettes import connect, platform_for, replayed_platforms
from ..system.deadline import Deadline, check_timeout
from ..system.disk.files import Files
from ..system.disk.folders import make_temporary_folder, remove_tree
from ..system.programs.commands import Command, Commands, shell
from ..system.programs.environment import posed_environment, private_environment, variable_name
from ..system.web.http import Transport
from .posing import WindowsFiles, pose_in_vm, skip_command
from .programs import Environment, Output, run_program

DEFAULT_TIMEOUT = 30 * 60.0
_SHOWN_COMMANDS = 5


def create_workspace(
    path: StrPath,
    *,
    host: str | None = None,
    os: str | None = None,
    arch: str | None = None,
    http: Transport | None = None,
    env: Mapping[str, str] | None = None,
    commands: Commands | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    trace: Callable[[str], object] | None = None,
    project: StrPath | None = None,
    real_host: bool = False,
) -> "Workspace":
    """Make a workspace for the plugin in the folder `path`, which is used in place. It is no sandbox.

    The keywords are those of `load_plugin`, but `timeout` is for each step. With the `os` or `arch` of another
    platform, its package is downloaded and unpacked, and commands are only recorded, unless a stand-in answers them.
    A copy of `project`, which defaults to that of `vfox-sdk.toml`, is the working folder.

    With `real_host`, the `mise` or `vfox` on the `PATH` takes each step, with a home and a copy of the plugin inside
    the workspace. It runs on this platform, with the real network and real commands.
    """
    directory = plugin_directory(path)
    platform = known_platform(platform_for(os, arch, replayed_platforms(http, commands)))
    if real_host and (platform != native_platform() or http is not None or commands not in (None, shell)):
        raise InputError("a real host can't pose as another platform, and takes no stand-in and no recording")
    return Workspace(
        directory,
        choose_hosts(directory, host)[0],
        platform,
        http=http,
        env=_os.environ if env is None else env,
        commands=commands,
        timeout=timeout,
        trace=trace,
        project=project,
        real_host=real_host,
    )


class Workspace:
    """Get one from `create_workspace`. Leaving its `with` block removes it."""

    def __init__(
        self,
        directory: str,
        host: Host,
        platform: Platform,
        *,
        http: Transport | None,
        env: Mapping[str, str],
        commands: Commands | None,
        timeout: float,
        trace: Callable[[str], object] | None,
        project: StrPath | None,
        real_host: bool,
    ) -> None:
        self._timeout = check_timeout(timeout)
        self.platform = platform
        # "tool", "backend" or "env".
        self.kind = find_kind(directory)
        # Called with the name and the subject of each step as it starts.
        self.on_step: Callable[[str, str], object] = lambda *_: None
        self.settings = read_settings(directory)
        self._default_tool = next(iter(self.settings.tools), None) if self.kind == "backend" else None
        self._is_real = real_host
        # Whether the plugin's commands get their answers from a recording.
        self.is_replay = platform in replayed_platforms(http, commands)
        self._skips_commands = platform != native_platform() and commands in (None, shell) and not self.is_replay
        # By tool, which is None unless the plugin is a backend.
        self._in_use: dict[str | None, InUse] = {}
        self._plugin: Plugin | None = None
        self._is_removed = False
        self.root = Path(make_temporary_folder())
        # The folder that hooks get as the project's. Without a project, it is `root`.
        self.project = self.root
        try:
            self._base_env = private_environment(str(self.root), env)
            if platform.os != native_platform().os:
                self._base_env = posed_environment(self._base_env, platform.os)
            commands = partial(skip_command, platform) if self._skips_commands else commands
            self._system = users_system(http, commands, self._base_env, trace)
            self._system.files = (WindowsFiles if platform.os == "windows" else Files)(self._base_env["TMPDIR"])
            connect(http, self._system, {"root": str(self.root), "plugin": directory}, platform, replays=self.is_replay)
            if self._skips_commands:
                # Made-up answers are not recorded.
                self._system.run_command = commands
            if project := project or self.settings.project:
                self.open_project(project)
            elif self.kind == "env":
                self._system.work_in(str(self.root))
            self._installer = self._start_real_host(directory, host) if real_host else self._load(directory, host)
        except BaseException:
            remove_tree(self.root)
            raise

    def _load(self, directory: str, host: Host) -> HostCommands:
        on_new_vm = partial(pose_in_vm, self.platform)
        self._plugin = Plugin(directory, host, self._system, self.platform, self._timeout, on_new_vm)
        call = partial(call_with, self._plugin)
        return start_installer(Site(host, self.platform, str(self.root), self._system, self._plugin, call, self.step))

    def _start_real_host(self, directory: str, host: Host) -> HostCommands:
        from .real_host import start_real_host

        # We can't see which variables the plugin reads.
        self._system.learn_secrets(self._base_env)
        installer = start_real_host(directory, host, str(self.root), self._system, self.step)
        # A program that calls the host must find this one's folders, and not the user's.
        self._base_env = self._system.env
        return installer

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.cleanup()

    def cleanup(self) -> None:
        """Remove the workspace. It may be called twice."""
        if not self._is_removed:
            if self._plugin:
                self._plugin.close()
            remove_tree(self.root)
            self._is_removed = True

    @property
    def plugin(self) -> Plugin:
        """The loaded plugin."""
        if self._plugin is None:
            raise InputError("the real host has loaded the plugin, so its hooks can't be called from here")
        return self._plugin

    @property
    def default_paths(self) -> list[str]:
        """The entries of `PATH` that the host has added by itself, for versions that gave none."""
        return [in_use.default_path for in_use in self._in_use.values() if in_use.default_path]

    @property
    def variables(self) -> tuple[EnvVar, ...]:
        """What the versions in use set, with one item for each entry of `PATH`."""
        return tuple(variable for in_use in self._in_use.values() for variable in in_use.variables)

    @property
    def skipped_commands(self) -> list[Command]:
        """The commands that were not run, since they are for another platform."""
        asked = self.plugin.commands if self._skips_commands else []
        return [command for command in asked if known_result(command.line, self.platform) is None]

    @contextmanager
    def step(self, name: str, subject: str) -> Iterator[None]:
        """Announce a step and give it its time. A failure in it becomes a `StepError`."""
        self._check_exists()
        self.on_step(name, self._system.redact(subject))
        self._system.deadline = Deadline(self._timeout)
        self._system.begin_call()
        try:
            yield
        except (VfoxSdkError, OSError) as error:
            cause = os_cause(error) if isinstance(error, OSError) else str(error).removeprefix(f"{name}: ")
            lines = [f"{name} failed for {subject}: {cause}", *self._about_skipped_commands()]
            failure = StepError(self._system.redact("\n".join(lines)), name)
            failure.activity = tuple(self._system.recent_activity())
            raise failure from error

    def redact(self, text: str) -> str:
        """Mask the credentials that the plugin has read or sent."""
        return self._system.redact(text)

    def open_project(self, project: StrPath) -> None:
        """Make a copy of this folder the project and the working folder, in the place of any earlier one."""
        self._check_exists()
        if not _os.path.isdir(project):
            raise InputError(f"the project {_os.path.abspath(project)} is no folder")
        self.project = self.root / "project"
        if Path(project) != self.project:
            remove_tree(self.project)
            copy_project(_os.path.abspath(project), str(self.project))
        self._system.work_in(str(self.project))

    def lists_versions_for(self, version: str) -> bool:
        """Whether the host asks the plugin for its versions when a user installs this one."""
        return self._installer.lists_versions_for(version)

    def list_versions(self, tool: str | None = None, *, options: Options = None) -> list[str]:
        """The versions that the plugin lists, newest first."""
        return self._installer.list_versions(self._wanted("", tool, self.settings.options_with(options)))

    def install(self, version: str, tool: str | None = None, *, options: Options = None) -> Sdk:
        """Install what the host makes of `version`. If a step up to the last install hook fails, nothing of it stays.

        `tool` is for a backend plugin, and defaults to the first in `vfox-sdk.toml`. `options` are as in mise.toml.
        They win over those of `vfox-sdk.toml`.
        """
        return self._installer.install(self._wanted(version, tool, self.settings.options_with(options)))

    def use(
        self,
        version: str = "latest",
        tool: str | None = None,
        *,
        options: Options = None,
        project: StrPath | None = None,
    ) -> Mapping[str, str]:
        """Select an installed version, or the newest that starts with it, and give the environment for programs.

        An env plugin has no versions: it gets `options`, and the project. A `project` that is given here is used in
        place, and copied only for a real host.
        """
        if project is not None and self._is_real:
            self.open_project(project)
            project = None
        if project is not None or self.kind == "env":
            self._system.work_in(_os.path.abspath(project or self.project))
        # With no options, an installed version keeps those of its install.
        if options or self.kind == "env":
            options = self.settings.options_with(options)
        wanted = self._wanted(version, tool, options, project)
        try:
            self._in_use[wanted.tool] = self._installer.use(wanted)
        except StepError:
            self._in_use.pop(wanted.tool, None)
            raise
        return self._environment()

    def run(self, args: Sequence[StrPath], cwd: StrPath | None = None, *, timeout: float = 30.0) -> Output:
        """Run a program from the `PATH` of the version in use, with no shell. `cwd` starts from `root`."""
        if self.platform != native_platform() and not self.is_replay:
            raise InputError(f"a program for {self.platform} can't be run on {native_platform()}")
        folder = str(self.root / (cwd or ""))
        return run_program(args, self._environment(), folder, check_timeout(timeout), self._system.session)

    @property
    def files(self) -> Files:
        """The files as the plugin sees them. A replay makes a large folder's entries only when this looks at them."""
        return self._system.files

    @property
    def has_skipped_program(self) -> bool:
        """Whether `run` has given a recorded output, since the replay has only the outline of the install."""
        return bool(self._system.session and self._system.session.has_skipped_program)

    def uninstall(self, version: str, tool: str | None = None) -> None:
        """Remove an installed version, unless the plugin's hook for that fails."""
        wanted = self._wanted(version, tool)
        self._installer.uninstall(wanted)
        in_use = self._in_use.get(wanted.tool)
        if in_use and in_use.sdk and in_use.sdk.version == version:
            del self._in_use[wanted.tool]

    def _about_skipped_commands(self) -> Iterator[str]:
        """What a failure must admit: on the platform itself, it might not happen."""
        if skipped := self.skipped_commands:
            yield f"The result is open: these skipped commands might fix that. Run smoke on {self.platform} to be sure:"
            yield from (f"  {printable(self.redact(command.line))}" for command in skipped[:_SHOWN_COMMANDS])

    def _check_exists(self) -> None:
        if self._is_removed:
            raise InputError("the workspace has been cleaned up")

    def _wanted(
        self, version: str, tool: str | None, options: Options = None, project: StrPath | None = None
    ) -> Wanted:
        self._check_exists()
        self._system.learn_options(options or {})
        return Wanted(version, tool or self._default_tool, options or {}, _os.path.abspath(project or self.project))

    def _environment(self) -> Environment:
        env = Environment({variable_name(name): value for name, value in self._base_env.items()})
        entries = [variable.value for variable in self.variables if variable.key == "PATH"]
        entries += env.get("PATH", "").split(_os.pathsep)
        env.update({variable_name(variable.key): variable.value for variable in self.variables})
        env["PATH"] = _os.pathsep.join(dict.fromkeys(filter(None, entries)))
        return env
