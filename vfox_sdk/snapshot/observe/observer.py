"""Run the stages on each host, and gather the record."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from typing import Any

from ...hosts import Host
from ...model.platform import Platform
from ...model.text import StrPath
from ...plugin.folders import plugin_directory
from ...system import http as transports
from ...system.deadline import check_timeout
from ...system.folders import temporary_folder
from ...system.system import System
from ...system.threads import sharing_a_thread
from .record import Observations
from .runner import TrialRunner
from .sources import Sources
from .stages import observe_host
from .study import Plan
from .trial import STAGES, Stage
from .upstream import Upstream

_ALL_BUT_PROBES = tuple(stage for stage in STAGES if stage != "probes")


def observe(
    path: StrPath,
    hosts: Sequence[Host],
    *,
    http: transports.Transport | None = None,
    offline: bool = False,
    env: Mapping[str, str] | None = None,
    platforms: Sequence[Platform] = (),
    tools: Sequence[str] = (),
    options: Mapping[str, Any] | None = None,
    stages: Iterable[Stage] = _ALL_BUT_PROBES,
    sample_size: int = 6,
    timeout: float = 40.0,
    allow_excerpts: bool = False,
) -> Observations:
    """Call the hooks of the plugin in the folder `path` on each host.

    Left out, `http` is the network; `offline` refuses every request. The plugin sees only the variables in `env`, and a
    temporary home. With no `platforms`, the common six are tried, and any other that the source names. `tools` are what
    to ask a backend for, and `options` go into each context that has them. The `stages` bring along those that they
    build on. `sample_size` versions are installed. `timeout` is in seconds, for all the calls together, less the wait
    for the upstream.

    With `allow_excerpts`, an install hook reads a very long JSON list whole only once, and wherever an excerpt gives it
    anything but the expected outcome. The listing reads the whole on every platform.
    """
    sources = Sources(plugin_directory(path))
    plan = Plan(
        stages=frozenset(stages),
        declared_platforms=tuple(platforms),
        tools=tuple(tools),
        options=options or {},
        sample_size=max(sample_size, 1),
        is_offline=offline,
        allows_excerpts=allow_excerpts,
    )
    check_timeout(timeout)
    with (
        closing(System(http=transports.offline if offline else http)) as outside,
        temporary_folder() as scratch,
        sharing_a_thread(),
    ):
        runner = TrialRunner(sources, Upstream(outside.http), env or {}, scratch, timeout)
        records = tuple(observe_host(host, runner, plan) for host in hosts)
    return Observations(
        directory=sources.directory,
        sources=sources,
        records=records,
        declared_platforms=plan.declared_platforms,
        is_offline=offline,
        redact=runner.secrets.redact,
    )
