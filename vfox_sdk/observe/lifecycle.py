"""The stage that calls the hooks as a life with one version never does."""

import os

from . import versions
from .installs import UNKNOWN_VERSION, tools_of, usual_trial
from .life import LONE_HOOKS
from .study import Study
from .trial import MADE_UP_VERSION, LegacyFile, Trial

_MOST_LEGACY_FILES = 4


def call_other_hooks(study: Study) -> None:
    """The stage "lifecycle"."""
    record = study.record
    served = [platform for platform in record.platforms if record.support(platform) != "refused"]
    firsts_of_systems = {platform.os: platform for platform in reversed(served)}
    for platform in (platform for platform in served if platform in firsts_of_systems.values()):
        installed = _installed_versions(study, usual_trial(study, platform, ""))
        trial = usual_trial(study, platform, tools_of(study)[0]).changed(installed_versions=installed)
        for hook in (hook for hook in LONE_HOOKS if hook in record.definitions):
            if hook == "ParseLegacyFile":
                _read_legacy_files(study, trial.changed(hook=hook, version=installed[0]), platform == served[0])
            else:
                study.live(trial.changed(hook=hook))
        if "PreUse" in record.definitions and platform == served[0]:
            _choose_among_versions(study, trial.changed(hook="PreUse", is_extra=True))


def _installed_versions(study: Study, trial: Trial) -> tuple[str, ...]:
    calls = (call for call in study.record.calls_in("install", "inputs") if call.label in ("", "suffix"))
    packages = (call for call in calls if call.hook == "PreInstall" and call.installs)
    found = [call.result.version for call in packages if call.platform == trial.platform]
    return tuple(dict.fromkeys(found or [MADE_UP_VERSION]))


def _choose_among_versions(study: Study, trial: Trial) -> None:
    """By `label`: a version that is "installed", "latest", a "prefix", an "unknown" one, or "nothing" installed."""
    installed = trial.installed_versions
    typed = [(version, "installed") for version in installed]
    typed += [(prefix, "prefix") for prefix in versions.prefixes(installed)]
    for version, label in (*typed, ("latest", "latest"), (UNKNOWN_VERSION, "unknown")):
        study.live(trial.changed(version=version, label=label))
    study.live(trial.changed(version=installed[0], installed_versions=(), label="nothing"))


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


def _read_legacy_files(study: Study, trial: Trial, is_first_platform: bool) -> None:
    """Each call's `label` is the way in which its file was saved. With no file named, the host never calls it."""
    assert study.record.metadata
    names = [os.path.basename(name) for name in study.record.metadata.legacy_filenames]
    names = [name for name in names if name.strip(".") and name.isprintable()][:_MOST_LEGACY_FILES]
    for name in names if is_first_platform else names[:1]:
        for label, content in _saved_forms(trial.version).items():
            if label == "plain" or is_first_platform:
                is_extra = trial.is_extra or (label, name) != ("plain", names[0])
                study.live(trial.changed(legacy_file=LegacyFile(name, content), label=label, is_extra=is_extra))
