"""The stages that list versions and ask for their install."""

from collections.abc import Iterator

from ...model.platform import COMMON_PLATFORMS, Platform
from . import versions
from .contexts import MADE_UP_VERSION
from .record import CONTROL_PLATFORM, Call
from .study import Study
from .trial import INSTALL_HOOKS, LISTING_HOOKS, Trial

UNKNOWN_VERSION = "987.65.43"
MADE_UP_TOOL = "tool"


def _hook_among(study: Study, names: tuple[str, ...]) -> str | None:
    """The one of these hooks that the plugin has, and that belongs to its kind."""
    defined = (name for name in names if name in study.record.definitions)
    return next((name for name in defined if study.host.hooks[name].kind == study.record.kind), None)


def tools_of(study: Study) -> tuple[str, ...]:
    """The tools to ask for. Any plugin but a backend has one, with no name."""
    return (study.plan.tools or (MADE_UP_TOOL,)) if study.record.kind == "backend" else ("",)


def _trial(study: Study, hook: str, platform: Platform, tool: str, version: str = "") -> Trial:
    is_extra = platform not in (study.plan.declared_platforms or COMMON_PLATFORMS)
    is_made_up = study.record.kind == "backend" and not study.plan.tools
    return study.trial(hook, platform, tool=tool, version=version, is_extra=is_extra, is_made_up=is_made_up)


def list_versions(study: Study) -> None:
    """The stage "listing"."""
    if hook := _hook_among(study, LISTING_HOOKS):
        for tool in tools_of(study):
            study.run_all([_trial(study, hook, platform, tool) for platform in study.record.platforms])


def install_versions(study: Study) -> None:
    """The stage "install"."""
    if hook := _hook_among(study, INSTALL_HOOKS):
        for tool in tools_of(study):
            _install_versions(study, hook, tool)


def _install_versions(study: Study, hook: str, tool: str) -> None:
    listings = [call for call in study.record.calls_in("listing") if call.tool == tool]
    listed = {call.platform: set(call.versions) for call in listings if call.versions}
    sample = _sample(study, [call for call in listings if call.versions])
    trials = [
        _trial(study, hook, platform, tool, version)
        for version in sample
        for platform, versions_there in listed.items()
        if version in versions_there
    ]
    _run_sample(study, trials)

    settled = {*listed, *(call.platform for call in listings if call.is_refusal and sample)}
    made_up = _trial(study, hook, CONTROL_PLATFORM, tool, sample[0] if sample else MADE_UP_VERSION)
    made_up = made_up.changed(is_made_up=True, is_extra=True)
    study.run_all([made_up.changed(platform=each) for each in study.record.platforms if each not in settled])
    if not sample:
        study.run(made_up.changed(label="control"))


def _run_sample(study: Study, trials: list[Trial]) -> None:
    """Make the calls, and keep them in the order of `trials`, also if the stage is cut short."""
    # The oldest version takes a hook furthest through a list, so on the first platform it reads the whole of it.
    thorough = [trial for trial in trials if trial.platform == trials[0].platform][-1:]
    others = [trial for trial in trials if trial not in thorough]
    calls: dict[Trial, Call] = {}
    try:
        calls.update(zip(thorough, map(study.runner.run, thorough), strict=True))
        calls.update(zip(others, _run_on_excerpts(study, others), strict=True))
    finally:
        for trial in (trial for trial in trials if trial in calls):
            study.keep(calls[trial])


def _run_on_excerpts(study: Study, trials: list[Trial]) -> Iterator[Call]:
    """Make the calls on excerpts if that is allowed, and again on the whole answers unless all is as expected."""
    shortened = [trial.changed(reads_excerpts=study.plan.allows_excerpts) for trial in trials]
    for trial, call in zip(trials, study.runner.run_all(shortened), strict=True):
        yield study.runner.run(trial) if call.has_read_excerpt and not _is_as_expected(call) else call


def _is_as_expected(call: Call) -> bool:
    if call.label in ("unknown", "prefix", "latest") and call.is_refusal:
        return True
    if call.hook != "PreInstall" or not call.installs:
        return call.installs
    given = call.result.version
    return bool(given == call.version or call.label == "latest" or given.startswith(f"{call.version}."))


def _sample(study: Study, listings: list[Call]) -> list[str]:
    """A sample of the first list, and the head of every other."""
    if not listings:
        return []
    heads = [call.versions[0] for call in listings]
    return list(dict.fromkeys(versions.sample(listings[0].versions, study.plan.sample_size) + heads))


def try_other_inputs(study: Study) -> None:
    """The stage "inputs", on the first platform where anything installs."""
    for tool in tools_of(study):
        if example := next((call for call in study.installs if call.tool == tool), None):
            _try_other_inputs(study, example)


def _try_other_inputs(study: Study, example: Call) -> None:
    listings = {call.platform: call.versions for call in study.listings if call.tool == example.tool}
    listed = listings[example.platform]
    tried = [call.version for call in study.record.calls_in("install") if call.tool == example.tool]

    def ask_for(version: str, label: str, platform: Platform = example.platform) -> Call:
        details = {"tool": example.tool, "version": version, "label": label, "is_extra": True}
        (call,) = _run_on_excerpts(study, [study.trial(example.hook, platform, **details)])
        return study.keep(call)

    for version in versions.other_forms(listed, tried):
        # It may be a version for some platforms only, so go on until one has it.
        for platform in sorted(listings, key=lambda platform: platform != example.platform):
            is_candidate = version in listings[platform] and study.record.support(platform) == "supported"
            if is_candidate and ask_for(version, "suffix", platform).installs:
                break
    # A host resolves `latest` itself, so only a plugin that expects the word is given it.
    if "latest" not in tried and any("latest" in file.words for file in study.runner.sources.reachable(study.host)):
        ask_for("latest", "latest")
    for prefix in versions.prefixes(listed):
        if study.host.resolve_version(prefix, listed) == prefix:
            ask_for(prefix, "prefix")
    ask_for(UNKNOWN_VERSION, "unknown")
