"""The stage that calls the hooks after the download: those of an installed version, and those of an env plugin."""

import os
from collections.abc import Iterator

from attrs import evolve

from ...model.platform import Platform
from . import versions
from .contexts import MADE_UP_VERSION
from .installs import UNKNOWN_VERSION, tools_of
from .record import Call
from .study import Study
from .trial import INSTALL_HOOKS, LISTING_HOOKS, LegacyFile, Trial

_USING_HOOKS = ("EnvKeys", "BackendExecEnv")
_MOST_LEGACY_FILES = 4


def call_other_hooks(study: Study) -> None:
    """The stage "lifecycle"."""
    hooks = [name for name in study.record.definitions if name not in (*LISTING_HOOKS, *INSTALL_HOOKS)]
    systems_seen: set[str] = set()
    for platform in (each for each in study.record.platforms if study.record.support(each) != "refused"):
        is_first_platform, is_first_of_system = not systems_seen, platform.os not in systems_seen
        for tool in tools_of(study):
            installed = list(_installed(study, platform, tool))
            if not installed:
                continue
            systems_seen.add(platform.os)
            newest = installed[0].changed(is_extra=installed[0].is_extra or not is_first_of_system)
            for hook in hooks:
                if hook == "PreUse":
                    _call_pre_use(study, newest.changed(hook=hook), is_first_platform)
                elif hook == "ParseLegacyFile":
                    _call_parse_legacy_file(study, newest.changed(hook=hook), is_first_platform)
                else:
                    call = _call(study, newest.changed(hook=hook))
                    tries_older = _may_differ_by_version(call, is_first_platform, is_first_of_system)
                    for older in installed[1:] if tries_older else ():
                        _call(study, older.changed(hook=hook, is_extra=True))


def _may_differ_by_version(newest: Call, is_first_platform: bool, is_first_of_system: bool) -> bool:
    """Whether the older versions are worth a call of the same hook on this platform."""
    if newest.hook == "PostInstall":
        return is_first_of_system or bool(newest.exchanges or newest.commands)
    return is_first_platform and newest.hook in _USING_HOOKS


def _installed(study: Study, platform: Platform, tool: str) -> Iterator[Trial]:
    """A trial with no hook for each version that installs on a platform. If none does anywhere, one is made up."""
    calls = (call for call in study.record.calls_in("install") if call.tool == tool and not call.label)
    # BackendInstall often stops at the download that it was not given, and a real one would have installed.
    installs = [call for call in calls if call.installs or (call.hook == "BackendInstall" and call.guess)]
    for call in (call for call in installs if call.platform == platform):
        package = call.result if call.hook == "PreInstall" else None
        details = {"version": call.version, "is_made_up": call.is_made_up, "is_extra": call.is_extra}
        yield study.trial("", platform, tool=tool, package=package, **details)
    if not installs:
        yield study.trial("", platform, tool=tool, version=MADE_UP_VERSION, is_made_up=study.record.kind != "env")


def _call(study: Study, trial: Trial) -> Call:
    call = study.runner.run(trial)
    if call.hook == "PostInstall" and call.error_kind and not call.guess and "PreInstall" in study.record.definitions:
        # It may need what PreInstall leaves in the VM. That call can be slow, so it is made only now.
        second = study.runner.run(trial.changed(after_pre_install=True))
        call = evolve(call, guess="what PreInstall leaves in the VM") if second.outage and not call.outage else second
    return study.keep(call)


def _installed_versions(study: Study, trial: Trial) -> tuple[str, ...]:
    calls = (call for call in study.record.calls_in("install", "inputs") if call.label in ("", "suffix"))
    packages = (call for call in calls if call.hook == "PreInstall" and call.installs)
    found = [call.result.version for call in packages if call.platform == trial.platform]
    return tuple(dict.fromkeys(found or [trial.version]))


def _call_pre_use(study: Study, trial: Trial, is_first_platform: bool) -> None:
    """By `label`: a version that is "installed", "latest", a "prefix", an "unknown" one, or "nothing" installed."""
    installed = _installed_versions(study, trial)
    trial = trial.changed(installed_versions=installed)
    study.run(trial.changed(version=installed[0], label="installed"))
    if not is_first_platform:
        return
    typed = [(version, "installed") for version in installed[1:]]
    typed += [(prefix, "prefix") for prefix in versions.prefixes(installed)]
    for version, label in (*typed, ("latest", "latest"), (UNKNOWN_VERSION, "unknown")):
        study.run(trial.changed(version=version, label=label, is_extra=True))
    study.run(trial.changed(version=installed[0], installed_versions=(), label="nothing", is_extra=True))


def _saved_forms(version: str) -> dict[str, bytes]:
    """A file that holds one version, as people save it. The first is the plain one."""
    text = version.encode(errors="replace")
    return {
        "plain": text + b"\n",
        "no final newline": text,
        "a CRLF line ending": text + b"\r\n",
        "a trailing space": text + b" \n",
        "a byte-order mark": b"\xef\xbb\xbf" + text + b"\r\n",
        "nothing in it": b"",
    }


def _call_parse_legacy_file(study: Study, trial: Trial, is_first_platform: bool) -> None:
    """Each call's `label` is the way in which its file was saved. With no file named, the host never calls it."""
    assert study.record.metadata
    names = [os.path.basename(name) for name in study.record.metadata.legacy_filenames]
    names = [name for name in names if name.strip(".") and name.isprintable()][:_MOST_LEGACY_FILES]
    installed = _installed_versions(study, trial)
    trial = trial.changed(version=installed[0], installed_versions=installed)
    for name in names if is_first_platform else names[:1]:
        for label, content in _saved_forms(installed[0]).items():
            if label == "plain" or is_first_platform:
                is_extra = trial.is_extra or (label, name) != ("plain", names[0])
                study.run(trial.changed(legacy_file=LegacyFile(name, content), label=label, is_extra=is_extra))
