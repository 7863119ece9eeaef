"""The stages that list versions, and take some of them through their life."""

from collections.abc import Sequence
from contextlib import suppress

from ..model.errors import VfoxSdkError
from ..model.platform import COMMON_PLATFORMS, Platform
from . import versions
from .call import Call, Want
from .excerpts import spellings_of
from .record import CONTROL_PLATFORM, Life
from .study import Study
from .trial import INSTALL_HOOKS, LISTING_HOOKS, MADE_UP_TOOL, MADE_UP_VERSION, UNLISTED, Trial
from .verdicts import stopped_for

UNKNOWN_VERSION = "987.65.43"

# Past this much, no further system gets a real package.
_ENOUGH_DOWNLOADED = 200 << 20


def _hook_among(study: Study, names: tuple[str, ...]) -> str | None:
    """The one of these hooks that the plugin has, and that belongs to its kind."""
    defined = (name for name in names if name in study.record.definitions)
    return next((name for name in defined if study.host.hooks[name].kind == study.record.kind), None)


def tools_of(study: Study) -> tuple[str, ...]:
    """The tools to ask for. Any plugin but a backend has one, with no name."""
    return (study.plan.tools or (MADE_UP_TOOL,)) if study.record.kind == "backend" else ("",)


def usual_trial(study: Study, platform: Platform, tool: str, **details: str) -> Trial:
    """One for what users really ask for, as far as that is known."""
    is_extra = platform not in (study.plan.declared_platforms or COMMON_PLATFORMS)
    return study.trial(platform, tool=tool, is_extra=is_extra, **details)


def list_versions(study: Study) -> None:
    """The stage "listing"."""
    hook = _hook_among(study, LISTING_HOOKS)
    for tool in tools_of(study) if hook else ():
        trials = [usual_trial(study, platform, tool, hook=str(hook)) for platform in study.record.platforms]
        # The real one goes first, so that the others can borrow its answers.
        real = [trial for trial in trials if trial.platform == study.outside.commands.platform]
        lives = {trial: study.runner.live(trial.changed(is_real=True)) for trial in real}
        for trial in trials:
            study.keep(lives.get(trial) or study.guesser.furthest_life(trial))
    listed_tools = {call.tool for call in study.listings}

    def judge(call: Call) -> Call:
        # Where nothing at all is listed, even a 404 is the upstream's doing.
        if call.tool in listed_tools or call.want or not call.failed_exchanges:
            return call
        request = call.failed_exchanges[0].request
        return stopped_for(call, Want("upstream", f"{request.method} {request.url}"))

    study.revise(judge)


def install_versions(study: Study) -> None:
    """The stage "install"."""
    if study.record.kind == "env":
        _live_with_real_commands(study, "", "")
        for platform in study.record.platforms:
            study.live(usual_trial(study, platform, ""))
    elif hook := _hook_among(study, INSTALL_HOOKS):
        for tool in tools_of(study):
            _install_versions(study, hook, tool)


def _install_versions(study: Study, hook: str, tool: str) -> None:
    listings = [call for call in study.record.calls_in("listing") if call.tool == tool]
    listed = {call.platform: set(call.versions) for call in listings if call.versions}
    sample = _sample(study, [call for call in listings if call.versions])
    # A list that takes a real command is known for one platform only, and serves the others too.
    listed |= {call.platform: set(sample) for call in listings if sample and call.want and call.want.kind == "command"}
    platforms = [platform for platform in study.record.platforms if platform in listed]
    for call in (call for call in listings if call.is_real and call.versions):
        _live_with_real_commands(study, tool, _newest(study, call.versions))
    last_install_hook = "PostInstall" if hook == "PreInstall" and "PostInstall" in study.record.definitions else hook
    used: set[Platform] = set()
    for version in sample:
        for platform in (platform for platform in platforms if version in listed[platform]):
            # On the first platform each version is used and uninstalled too, and on the others one is.
            is_first = platform == platforms[0]
            last_hook = last_install_hook if platform in used and not is_first else ""
            trial = usual_trial(study, platform, tool, version=version, hook=last_hook)
            # The oldest version takes a hook furthest through a list, so once it reads the whole of it.
            life = study.live(trial) if is_first and version == sample[-1] else _live_on_excerpts(study, trial)
            used |= {platform} if life.calls[-1].hook != hook else set()

    settled = {*listed, *(call.platform for call in listings if call.verdict == "refused" and sample)}
    version = sample[0] if sample else MADE_UP_VERSION
    unlisted = study.trial(CONTROL_PLATFORM, tool=tool, version=version, label=UNLISTED, is_extra=True)
    for platform in (platform for platform in study.record.platforms if platform not in settled):
        study.live(unlisted.changed(platform=platform, hook=hook if sample else ""))
    if not sample:
        study.live(unlisted.changed(label="control", hook=hook))
    if not any(call.tool == tool for call in study.record.calls_in("lifecycle")):
        # The later hooks have faults of their own to show.
        for platform in (each for each in study.record.platforms if study.record.support(each) != "refused"):
            life = study.guesser.furthest_life(unlisted.changed(platform=platform, goes_on=True))
            study.keep(life, life.calls[1:])


def _newest(study: Study, listed: Sequence[str]) -> str:
    """What a user gets who asks for the latest version."""
    with suppress(VfoxSdkError):
        if (version := study.host.resolve_version("latest", listed)) in listed:
            return version
    return listed[0]


def _live_with_real_commands(study: Study, tool: str, version: str) -> None:
    """This life is of the stage "real". It comes before the made-up ones, so that they can borrow its answers."""
    platform = study.outside.commands.platform
    if platform and platform in study.record.platforms:
        trial = study.trial(platform, tool=tool, version=version, is_real=True)
        study.keep(study.runner.live(trial.changed(stage="real")))


def _live_on_excerpts(study: Study, trial: Trial) -> Life:
    """Live it on excerpts if that is allowed, and again on the whole answers unless all is as expected."""
    life = study.guesser.furthest_life(trial.changed(reads_excerpts=study.plan.allows_excerpts))
    is_upset = any(call.has_read_excerpt and not _is_as_expected(call) for call in life.calls)
    return study.live(trial) if is_upset else study.keep(life)


def _is_as_expected(call: Call) -> bool:
    if call.label in ("unknown", "prefix", "latest") and call.verdict == "refused":
        return True
    if call.hook != "PreInstall" or not call.installs:
        return call.verdict == "finished" and call.hook != "PreInstall"
    is_named = spellings_of(call.version).search
    if call.label != "unknown" and not any(is_named(each.response.read()) for each in call.exchanges if each.response):
        # It has not been shown the version's entry, so what it gave may be what it falls back on.
        return False
    given = call.result.version
    return bool(given == call.version or call.label == "latest" or given.startswith(f"{call.version}."))


def _sample(study: Study, listings: list[Call]) -> list[str]:
    """A sample of the first list, and the head of every other."""
    if not listings:
        return []
    heads = [call.versions[0] for call in listings]
    return list(dict.fromkeys(versions.sample(listings[0].versions, study.plan.sample_size) + heads))


def install_for_real(study: Study) -> None:
    """The stage "real": with real packages on one platform of each system, unless it has had real commands."""
    if study.outside.commands.platform or not study.plan.downloads_packages or study.record.kind == "env":
        return
    for tool in tools_of(study):
        firsts = (life.calls[0] for life in study.record.lives if life.trial.stage == "install")
        newest_first = [call for call in firsts if (call.tool, call.label) == (tool, "") and call.verdict != "refused"]
        systems = dict.fromkeys(call.platform.os for call in newest_first)
        chosen = [next(call for call in newest_first if call.platform.os == system) for system in systems]
        for call in chosen:
            if call is chosen[0] or study.outside.upstream.bytes_downloaded < _ENOUGH_DOWNLOADED:
                study.live(study.trial(call.platform, tool=tool, version=call.version, is_real=True))


def try_other_inputs(study: Study) -> None:
    """The stage "inputs", on the first platform where anything installs."""
    for tool in tools_of(study):
        if example := next((call for call in study.installs if call.tool == tool), None):
            _try_other_inputs(study, example)


def _try_other_inputs(study: Study, example: Call) -> None:
    listings = {call.platform: call.versions for call in study.listings if call.tool == example.tool}
    listed = listings.get(example.platform) or next(iter(listings.values()))
    tried = [call.version for call in study.record.calls_in("install") if call.tool == example.tool]

    def ask_for(version: str, label: str, platform: Platform = example.platform) -> Call:
        trial = study.trial(platform, hook=example.hook, tool=example.tool, version=version, label=label, is_extra=True)
        return next(iter(_live_on_excerpts(study, trial).calls), example)

    for version in versions.other_forms(listed, tried):
        # It may be a version for some platforms only, so go on until one has it.
        for platform in sorted(listings, key=lambda platform: platform != example.platform):
            is_candidate = version in listings[platform] and study.record.support(platform) == "supported"
            if is_candidate and ask_for(version, "suffix", platform).installs:
                break
    # A host resolves `latest` itself, so only a plugin that expects the word is given it.
    if "latest" not in tried and any("latest" in file.words for file in study.outside.sources.reachable(study.host)):
        ask_for("latest", "latest")
    for prefix in versions.prefixes(listed):
        if study.host.resolve_version(prefix, listed) == prefix:
            ask_for(prefix, "prefix")
    ask_for(UNKNOWN_VERSION, "unknown")
