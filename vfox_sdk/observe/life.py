"""Live one trial: the host's own installer lists, installs, uses and uninstalls, as it does in a workspace."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from ..hosts.installing import Site, Wanted, start_installer
from ..model.errors import InputError, StepError, VfoxSdkError, os_cause
from ..model.results import Sdk
from ..plugin.caller import call_with
from ..system.deadline import Deadline
from .call import Call
from .folders import Folders
from .record import Life, PackageProblem
from .trial import ENV_HOOKS, LISTING_HOOKS, USING_HOOKS, Trial
from .watching import PLUGINS_ERRORS, Instruments, LifeIsOver, WatchedPlugin, failure_fields, finish_call
from .world import Outside, World

# A host calls these for a command of their own, whatever is installed.
LONE_HOOKS = ("ParseLegacyFile", "Detect", "BackendListTools", "BackendSearchTools")

_PACKAGE_STEPS = ("download", "verify", "unpack", "copy")


def load(trial: Trial, outside: Outside, folders: Folders, instruments: Instruments) -> Life:
    """Only load the plugin."""
    world, hits = World(trial, outside, folders), []
    try:
        with WatchedPlugin(trial, world, folders, None, instruments) as plugin:
            outcome, hits = plugin.describe(), list(plugin.hits.values())
    except PLUGINS_ERRORS as error:
        outcome = failure_fields(error, folders.plugin)
    return Life(trial=trial, calls=(finish_call(trial, world, folders, **outcome),), hits=hits)


def live(trial: Trial, loading: Call, outside: Outside, folders: Folders, instruments: Instruments) -> Life:
    """Take the steps of a trial with the plugin that `loading` describes."""
    world = World(trial, outside, folders)
    with WatchedPlugin(trial, world, folders, loading, instruments) as plugin:
        user = _User(trial, outside, folders, world, plugin, instruments.timeout)
        try:
            user.take_steps()
        except LifeIsOver as over:
            if over.args:
                raise over.args[0] from None
    return Life(trial=trial, calls=tuple(plugin.calls), hits=list(plugin.hits.values()), **user.findings)


class _User:
    """Gives the host the commands of a trial."""

    def __init__(
        self, trial: Trial, outside: Outside, folders: Folders, world: World, plugin: WatchedPlugin, timeout: float
    ) -> None:
        self._trial, self._outside, self._world, self._plugin, self._timeout = trial, outside, world, plugin, timeout
        site = Site(
            trial.host, trial.platform, folders.root, world.system, plugin, partial(call_with, plugin), self._step
        )
        self._installer = start_installer(site)
        self._wanted = Wanted(trial.version, trial.tool or None, {**outside.options, **trial.options}, folders.project)
        # The fields of the life that are no call's.
        self.findings: dict[str, Any] = {}

    def take_steps(self) -> None:
        trial, installer = self._trial, self._installer
        with self._command():
            if trial.hook in LISTING_HOOKS:
                installer.list_versions(self._wanted)
            elif trial.hook in LONE_HOOKS:
                call_with(self._plugin, trial.hook, **self._lone_context())
            elif trial.hook == "PreUse":
                self._have_installed(trial.installed_versions)
                installer.use(self._wanted)
            elif trial.hook in ENV_HOOKS or not trial.version:
                installer.use(self._wanted)
            else:
                self._use_and_uninstall(installer.install(self._wanted))

    def _use_and_uninstall(self, sdk: Sdk) -> None:
        wanted = self._wanted._replace(version=sdk.version)
        with self._command():
            self._installer.use(wanted)
        calls = self._plugin.calls
        if not self._world.has_made_up_package and all(call.verdict == "finished" for call in calls):
            for call in [call for call in calls if call.hook in USING_HOOKS][-1:]:
                # The hook may be shown a link to the version's folder.
                shown = call.context.get("path", sdk.path)
                entries = [each.value.replace(shown, sdk.path) for each in call.sets if each.key == "PATH"]
                self.findings["programs_elsewhere"] = self._world.disk.programs_off_the_path(entries, sdk.path)
        self._installer.uninstall(wanted)

    def _have_installed(self, versions: tuple[str, ...]) -> None:
        for version in versions:
            self._plugin.given_version = version
            self._installer.install(self._wanted._replace(version="latest"))
        self._plugin.given_version = None

    def _lone_context(self) -> dict[str, Any]:
        trial = self._trial
        if not trial.legacy_file:
            return {"query": trial.tool}
        path = os.path.join(self._wanted.project, trial.legacy_file.name)
        with open(path, "wb") as file:
            file.write(trial.legacy_file.content)
        about_file = {"filepath": path, "filename": trial.legacy_file.name, "strategy": "specified"}
        return about_file | {"installed_versions": trial.installed_versions}

    @contextmanager
    def _command(self) -> Iterator[None]:
        """One command of the host. A hook's error never gets here, so any failure is about what a hook gave."""
        try:
            yield
        except StepError as error:
            if error.step not in _PACKAGE_STEPS:
                self._reject(str(error))
            elif self._trial.is_real:
                downloads = [each.request.url for each in self._world.notes.exchanges if each.status == 200]
                is_text = bool(downloads) and self._outside.upstream.gave_text(downloads[-1])
                self.findings["package_problem"] = PackageProblem(error.step, str(error), is_text)
        except (InputError, OSError) as error:
            self._reject(str(error))

    def _reject(self, reason: str) -> None:
        if self._plugin.calls:
            self._plugin.reject(reason)
        else:
            self.findings["false_start"] = reason

    @contextmanager
    def _step(self, name: str, subject: str) -> Iterator[None]:
        self._world.system.deadline = Deadline(self._timeout)
        try:
            yield
        except (VfoxSdkError, OSError) as error:
            raise StepError(os_cause(error) if isinstance(error, OSError) else str(error), name) from error
