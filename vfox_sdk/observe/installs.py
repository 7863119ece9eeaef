"""The stages that list versions and ask for their install."""

from ..model.platform import COMMON_PLATFORMS, Platform
from . import versions
from .contexts import MADE_UP_VERSION
from .record import CONTROL_PLATFORM, Call
from .study import Study
from .trial import INSTALL_HOOKS, LISTING_HOOKS

UNKNOWN_VERSION = "987.65.43"
MADE_UP_TOOL = "tool"


def _hook_among(study: Study, names: tuple[str, ...]) -> str | None:
    """The one of these hooks that the plugin has, and that belongs to its kind."""
    defined = (name for name in names if name in study.record.definitions)
    return next((name for name in defined if study.host.hooks[name].kind == study.record.kind), None)


def tools_of(study: Study) -> tuple[str, ...]:
    """The tools to ask for. Any plugin but a backend has one, with no name."""
    return (study.plan.tools or (MADE_UP_TOOL,)) if study.record.kind == "backend" else ("",)


def _has_made_up_tool(study: Study) -> bool:
    return study.record.kind == "backend" and not study.plan.tools


def _is_extra(study: Study, platform: Platform) -> bool:
    return platform not in (study.plan.declared_platforms or COMMON_PLATFORMS)


def list_versions(study: Study) -> None:
    """The stage "listing"."""
    if hook := _hook_among(study, LISTING_HOOKS):
        for tool in tools_of(study):
            for platform in study.record.platforms:
                details = {"is_extra": _is_extra(study, platform), "is_made_up": _has_made_up_tool(study)}
                study.run(study.trial(hook, platform, tool=tool, **details))


def install_versions(study: Study) -> None:
    """The stage "install"."""
    hook = _hook_among(study, INSTALL_HOOKS)
    if not hook:
        return
    for tool in tools_of(study):
        listings = [call for call in study.record.calls_in("listing") if call.tool == tool]
        listed = {call.platform: set(call.versions) for call in listings if call.versions}
        sample = _sample(study, [call for call in listings if call.versions])
        for version in sample:
            for platform in (platform for platform in listed if version in listed[platform]):
                details = {"is_extra": _is_extra(study, platform), "is_made_up": _has_made_up_tool(study)}
                study.run(study.trial(hook, platform, tool=tool, version=version, **details))

        settled = {*listed, *(call.platform for call in listings if call.is_refusal and sample)}
        for platform in (platform for platform in study.record.platforms if platform not in settled):
            version = sample[0] if sample else MADE_UP_VERSION
            study.run(study.trial(hook, platform, tool=tool, version=version, is_made_up=True, is_extra=True))
        if not sample:
            control = study.trial(hook, CONTROL_PLATFORM, tool=tool, version=MADE_UP_VERSION, label="control")
            study.run(control.changed(is_made_up=True, is_extra=True))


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
        return study.run(study.trial(example.hook, platform, **details))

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
