"""Which calls are made, stage by stage.

| Stage | Its calls |
|---|---|
| loading | The plugin only loads. |
| listing | Available, or BackendListVersions for each tool, on each platform. |
| install | A life for a sample of the versions on each platform that lists them. It has one call of this stage, that |
| | of PreInstall or BackendInstall. Where there is no list, a made-up version shows whether the platform is refused. |
| inputs | The same hook for what else users type, by `label`: "suffix", "latest", "prefix" and "unknown". |
| lifecycle | Every later call of those lives, the hooks that no life leads to, and PreUse with several versions. |
| real | The life of the newest version with its real package, and with real commands if the caller allows them. |
| variants | A call that ran commands or missed files, again with other guesses, and with each command failing. |
| | A hook that sets variables, again with those set: its `label` is "again". |
| faults | A call that made requests, again with each of them failing in each way, and then all at once. |
| mirrors | A call that read a variable, again with a made-up mirror in it, with and without a final `/`. |
| reordered | The listing again, with what the host leaves to chance in the opposite order. |
| contrasts | Calls as no user has them, only to compare: the hook for variables in the install's VM, a failed request |
| | with its error returned, and with the `label` "plus", a version that has a `+`. |
| probes | A HEAD request for each download. A call whose own download is missing, again without it. |
"""

from collections.abc import Callable
from typing import NamedTuple

from attrs import evolve

from ..hosts import Host
from ..model.platform import COMMON_PLATFORMS, Platform
from . import installs, lifecycle, probes, repeats
from .call import Call
from .platforms import named_platforms
from .record import HostRecord, Life
from .runner import TrialRunner, Unfinished
from .settling import settle
from .study import Plan, Study
from .trial import STAGES, Stage, Trial

NOT_LOADING = "the plugin does not load"
# Those whose calls are what users bring about. The others repeat these.
_USERS_STAGES = ("listing", "install", "inputs", "lifecycle", "real")


class _Step(NamedTuple):
    make_calls: Callable[[Study], None]
    builds_on: Stage


_STEPS: dict[Stage, _Step] = {
    "listing": _Step(installs.list_versions, "loading"),
    "install": _Step(installs.install_versions, "listing"),
    "inputs": _Step(installs.try_other_inputs, "install"),
    "lifecycle": _Step(lifecycle.call_other_hooks, "install"),
    "real": _Step(installs.install_for_real, "lifecycle"),
    "variants": _Step(repeats.vary_commands_and_files, "lifecycle"),
    "faults": _Step(repeats.inject_faults, "lifecycle"),
    "mirrors": _Step(repeats.set_mirrors, "lifecycle"),
    "reordered": _Step(repeats.reverse_order, "listing"),
    "contrasts": _Step(repeats.make_contrasts, "faults"),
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
    platforms = plan.declared_platforms or (*COMMON_PLATFORMS, *named_platforms(runner.outside.sources.reachable(host)))
    stages = with_foundations(plan.stages)
    unfinished: dict[Stage, str] = {}
    try:
        loaded = _load(host, runner, platforms)
        if loaded.calls[0].error:
            unfinished = dict.fromkeys(stages[1:], NOT_LOADING)
    except Unfinished as reason:
        nothing = Call(host_name=host.name, stage="loading", platform=platforms[0])
        loaded, unfinished = Life(trial=nothing, calls=(nothing,)), dict.fromkeys(stages, str(reason))

    (loading,) = loaded.calls
    kinds = {host.hooks[name].kind for name in loading.definitions}
    record = HostRecord(
        host=host,
        kind="backend" if "backend" in kinds else "env" if kinds == {"env"} else "tool",
        platforms=platforms,
        loading=loading,
        lives=(loaded,),
        calls=(loading,),
    )
    study = Study(record, runner, plan)
    for stage in [] if unfinished else stages[1:]:
        study.stage = stage
        try:
            _STEPS[stage].make_calls(study)
            if stage in _USERS_STAGES:
                settle(study)
        except Unfinished as reason:
            unfinished[stage] = str(reason)
    return evolve(study.record, unfinished=unfinished)


def _load(host: Host, runner: TrialRunner, platforms: tuple[Platform, ...]) -> Life:
    """Load on the first platform that the plugin does not refuse while it loads."""
    attempts = []
    for platform in platforms:
        life = runner.live(Trial(host_name=host.name, stage="loading", platform=platform))
        if life.calls[0].verdict != "refused":
            return life
        attempts.append(life)
    return attempts[0]
