"""Which calls are made, stage by stage.

| Stage | Its calls |
|---|---|
| loading | The plugin only loads. |
| listing | Available, or BackendListVersions for each tool, on each platform. |
| install | PreInstall or BackendInstall, for a sample of the versions on each platform that lists them. |
| | Where there is no list, a made-up version shows whether the platform is refused. |
| inputs | The same hook for what else users type, by `label`: "suffix", "latest", "prefix" and "unknown". |
| lifecycle | Every other hook, on each platform that is not refused. |
| variants | A call that ran commands or missed files, again with commands that print or fail and files that exist. |
| branches | The furthest of those, again with output that the source looks for, and with a later command failing. |
| faults | A call that made requests, again with each of them failing in each way, and then all at once. |
| mirrors | A call that read a variable, again with a made-up mirror in it, with and without a final `/`. |
| reordered | The listing again, with what the host leaves to chance in the opposite order. |
| probes | A HEAD request for each download. A call whose own download is missing, again without it. |
"""

from collections.abc import Callable
from typing import NamedTuple

from attrs import evolve

from ...hosts import Host
from ...model.platform import COMMON_PLATFORMS, Platform
from . import installs, lifecycle, probes, repeats
from .platforms import named_platforms
from .record import Call, HostRecord
from .runner import TrialRunner, Unfinished
from .study import Plan, Study
from .trial import STAGES, Stage, Trial

NOT_LOADING = "the plugin does not load"


class _Step(NamedTuple):
    make_calls: Callable[[Study], None]
    builds_on: Stage


_STEPS: dict[Stage, _Step] = {
    "listing": _Step(installs.list_versions, "loading"),
    "install": _Step(installs.install_versions, "listing"),
    "inputs": _Step(installs.try_other_inputs, "install"),
    "lifecycle": _Step(lifecycle.call_other_hooks, "install"),
    "variants": _Step(repeats.vary_commands_and_files, "lifecycle"),
    "branches": _Step(repeats.take_other_branches, "variants"),
    "faults": _Step(repeats.inject_faults, "lifecycle"),
    "mirrors": _Step(repeats.set_mirrors, "lifecycle"),
    "reordered": _Step(repeats.reverse_order, "listing"),
    "probes": _Step(probes.probe_downloads, "lifecycle"),
}


def with_foundations(stages: frozenset[Stage]) -> list[Stage]:
    """These stages and all that they build on, in order."""
    wanted = {"loading", *stages}
    for stage in reversed(_STEPS):
        if stage in wanted:
            wanted.add(_STEPS[stage].builds_on)
    return [stage for stage in STAGES if stage in wanted]


def observe_host(host: Host, runner: TrialRunner, plan: Plan) -> HostRecord:
    """Run the planned stages on one host."""
    platforms = plan.declared_platforms or (*COMMON_PLATFORMS, *named_platforms(runner.sources.reachable(host)))
    stages = with_foundations(plan.stages)
    unfinished: dict[Stage, str] = {}
    try:
        loading = _load(host, runner, platforms)
        if loading.error:
            unfinished = dict.fromkeys(stages[1:], NOT_LOADING)
    except Unfinished as reason:
        loading = Call(host=host, stage="loading", platform=platforms[0])
        unfinished = dict.fromkeys(stages, str(reason))

    kinds = {host.hooks[name].kind for name in loading.definitions}
    record = HostRecord(
        host=host,
        kind="backend" if "backend" in kinds else "env" if kinds == {"env"} else "tool",
        platforms=platforms,
        loading=loading,
        calls=(loading,),
    )
    study = Study(record, runner, plan)
    for stage in [] if unfinished else stages[1:]:
        study.stage = stage
        try:
            _STEPS[stage].make_calls(study)
        except Unfinished as reason:
            unfinished[stage] = str(reason)
    return evolve(study.record, unfinished=unfinished)


def _load(host: Host, runner: TrialRunner, platforms: tuple[Platform, ...]) -> Call:
    """Load on the first platform that the plugin does not refuse while it loads."""
    attempts = []
    for platform in platforms:
        call = runner.run(Trial(host=host, stage="loading", platform=platform))
        if not call.is_refusal:
            return call
        attempts.append(call)
    return attempts[0]
