"""Run the stages on each host, and gather the record."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from typing import Any

from ..hosts import Host, find_kind
from ..lua.vm import Vm
from ..model.errors import InputError
from ..model.platform import native_platform
from ..model.secrets import Secrets
from ..model.text import StrPath
from ..plugin.coverage import OwnFiles
from ..plugin.folders import plugin_directory
from ..plugin.settings import read_settings
from ..system.cassettes import Cassette
from ..system.deadline import check_timeout
from ..system.disk.folders import temporary_folder
from ..system.parallel.threads import sharing_a_thread
from ..system.programs.commands import Commands
from ..system.system import System
from ..system.web import http as transports
from .real_commands import RealCommands
from .record import Observations
from .runner import HostCompiler, TrialRunner
from .sources import Sources
from .stages import observe_host
from .study import Plan
from .trial import STAGES, Stage
from .upstream import Upstream
from .world import Outside

_ALL_BUT_PROBES = tuple(stage for stage in STAGES if stage != "probes")


@contextmanager
def open_runner(
    directory: str,
    *,
    http: transports.Transport | None,
    commands: Commands | None = None,
    env: Mapping[str, str] | None = None,
    options: Mapping[str, Any] | None = None,
    timeout: float,
    compiler: HostCompiler | None = None,
    on_new_vm: Callable[[Vm], object] | None = None,
    clock: int | None = None,
    inside: str | None = None,
) -> Iterator[TrialRunner]:
    """What lives the trials of a plugin, until the block ends. The keywords are as for `observe` and `TrialRunner`.

    Its temporary folder lies `inside` that one, if it is given.
    """
    check_timeout(timeout)
    settings, secrets = read_settings(directory), Secrets()
    env = {**(http.variables if isinstance(http, Cassette) else {}), **(env or {})}
    # A command that really runs must find its programs.
    env = {**({"PATH": os.environ.get("PATH", "")} if commands else {}), **env}
    secrets.learn_named({**os.environ, **env} if commands else env)
    with closing(System(http=http)) as system, temporary_folder(inside) as scratch, sharing_a_thread():
        outside = Outside(
            sources=Sources(directory),
            upstream=Upstream(system.http, scratch),
            commands=RealCommands(http, commands, scratch, keeps_login=find_kind(directory) == "env"),
            env=env,
            options=settings.options_with(options),
            project=settings.project,
            secrets=secrets,
        )
        yield TrialRunner(outside, scratch, timeout, compiler, on_new_vm, clock)


def observe(
    path: StrPath,
    hosts: Sequence[Host],
    *,
    http: transports.Transport | None = None,
    commands: Commands | None = None,
    offline: bool = False,
    env: Mapping[str, str] | None = None,
    tools: Sequence[str] = (),
    options: Mapping[str, Any] | None = None,
    stages: Iterable[Stage] = _ALL_BUT_PROBES,
    sample_size: int = 6,
    timeout: float = 40.0,
    allow_excerpts: bool = False,
    download_packages: bool = False,
    clock: int | None = None,
) -> Observations:
    """Take the plugin in the folder `path` through its life on each host, on the platforms of its settings.

    Left out, `http` is the network; `offline` refuses every request. The plugin sees only the variables in `env`, and a
    temporary home. `tools` are what to ask a backend for, and `options` win over those of the settings. The `stages`
    bring along those that they build on. `sample_size` versions are installed. `timeout` is in seconds, for all the
    calls together, less the wait for the upstream. `clock` is as for `TrialRunner`.

    In the stage "real", the newest version gets its real package with `download_packages`. With `commands` it does so
    too, and its commands go there, or to `http` if that replays some. The other lives borrow those answers.

    With `allow_excerpts`, an install hook reads a very long JSON list whole only once, and wherever an excerpt gives it
    anything but the expected outcome. The listing reads the whole on every platform.
    """
    directory = plugin_directory(path)
    plan = Plan(
        stages=frozenset(stages),
        declared_platforms=read_settings(directory).platforms,
        tools=tuple(tools),
        sample_size=max(sample_size, 1),
        is_offline=offline,
        allows_excerpts=allow_excerpts,
        downloads_packages=download_packages and not offline,
    )
    if commands and plan.declared_platforms and native_platform() not in plan.declared_platforms:
        raise InputError(f"commands can't be run here, since {native_platform()} is not among the plugin's `platforms`")
    own_files = OwnFiles(directory)
    with open_runner(
        directory,
        http=transports.offline if offline else http,
        commands=commands,
        env=env,
        options=options,
        timeout=timeout,
        compiler=own_files.compile_with_probes,
        clock=clock,
    ) as runner:
        records = tuple(observe_host(host, runner, plan) for host in hosts)
    return Observations(
        directory=directory,
        sources=runner.outside.sources,
        own_files=own_files,
        records=records,
        declared_platforms=plan.declared_platforms,
        is_offline=offline,
        redact=runner.outside.secrets.redact,
    )
