"""`snapshot_plugin`."""

import os
import time
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from ..model.errors import InputError, PluginError, VfoxSdkError
from ..model.text import StrPath
from ..plugin.folders import plugin_directory
from ..plugin.settings import choose_hosts, read_settings
from ..system import recording
from ..system.folders import temporary_folder
from ..system.http import Transport
from . import folder, rendering
from .answers import answer_alike, fixture_files
from .expectations import Draft, Drafts, load_settings
from .folder import Contents
from .masking import Masks
from .observing import Inputs, observe_and_record
from .problems import find_crashes, find_gaps
from .results import Snapshot
from .trials import Staging


def snapshot_plugin(
    path: StrPath,
    http: Transport | None = None,
    replay: StrPath | None = None,
    *,
    hosts: Iterable[str] | None = None,
    tools: Iterable[str] | None = None,
    env: Mapping[str, str] | Iterable[str] | None = None,
    options: Mapping[str, Any] | None = None,
    versions: int = 6,
    timeout: float = 120.0,
) -> Snapshot:
    """Write `tests/snapshot_test.lua` and `tests/snapshot/` from what the plugin in the folder `path` does today.

    The answers come from `http`, from the recording `replay`, or else from the network. No command is run. `hosts` and
    a backend's `tools` default to those of `vfox-sdk.toml`. `env` gives the variables that the plugin may see, or names
    those to pass on. `options` are as a user sets them in mise.toml. `versions` of the listed versions are tried.
    `timeout` is in seconds, for the plugin's calls, and does not count the wait for the upstream.

    The test has passed on each host before it is written. After any error, the files are as they were.
    """
    if http is not None and replay is not None:
        raise InputError("give either `http` or `replay`, not both")
    directory = plugin_directory(path)
    declared, chosen_hosts = read_settings(directory), choose_hosts(directory, hosts)
    host_names = tuple(host.name for host in chosen_hosts)
    if not isinstance(env, Mapping):
        env = {name: os.environ[name] for name in _names(env) if name in os.environ}
    inputs = Inputs(chosen_hosts, declared.platforms, _names(tools) or declared.tools, env, options or {}, versions)
    support = rendering.support_files()
    # Before the first request, since the answers may be slow to come, or rationed.
    always_written = [folder.TEST_FILE, folder.RECORDING, *support]
    folder.refuse_others_files(directory, always_written, folder.read_snapshot(directory))

    upstream = http if replay is None else recording.replay(replay)
    started = time.time()
    with temporary_folder() as scratch:
        staging = Staging(directory, Path(scratch, "staging"), timeout)
        observations = observe_and_record(directory, inputs, upstream, staging.recording, timeout)
        masks = Masks(observations.redact, started)
        staging.hold({**support, **fixture_files(staging.folder, observations, masks)})
        drafts = Drafts(observations, staging, masks.data(load_settings(observations, inputs)), masks)
        old = folder.read_snapshot(directory)
        draft, new = _first_that_passes(drafts, staging, old, host_names)

    changes = folder.find_changes(old, new)
    folder.apply_changes(directory, changes, old, new)
    return Snapshot(
        directory=directory,
        hosts=host_names,
        files=tuple(sorted(new)),
        changes=tuple(changes),
        cases=len(draft.cases),
        calls=draft.calls,
        crashes=tuple(find_crashes(observations)),
        notes=(*find_gaps(observations), *draft.notes),
    )


def _names(given: Iterable[str] | None) -> list[str]:
    return [given] if isinstance(given, str) else list(given or ())


def _first_that_passes(
    drafts: Drafts, staging: Staging, old: Contents, host_names: Sequence[str]
) -> tuple[Draft, Contents]:
    """A draft that has passed on each host, and all the files with which it has.

    Few plugins depend on an order that a host leaves to chance. So the first draft assumes that this one does not, and
    one run in the opposite order both proves that and tests the draft.
    """
    support_and_fixtures = staging.files
    for make_draft, reversed_order in ((drafts.ignoring_chance, True), (drafts.allowing_for_chance, False)):
        draft = make_draft()
        staging.hold({**support_and_fixtures, **draft.files})
        folder.refuse_others_files(staging.directory, list(staging.files), old)
        if _still_holds(old, staging, host_names, reversed_order):
            return draft, old
        problem = staging.find_problem(host_names, reversed_order=reversed_order)
        if not problem:
            return draft, staging.files
    raise PluginError(problem)


def _still_holds(old: Contents, new: Staging, host_names: Sequence[str], reversed_order: bool) -> bool:
    """Whether the answers differ only in what no call sees, such as a count of downloads. Then the old ones stay."""
    changed = [change.path for change in folder.find_changes(old, new.files)]
    if not changed or not all(map(folder.is_fixture, changed)):
        return False
    with temporary_folder() as scratch:
        spare = Staging(new.directory, Path(scratch), new.timeout)
        spare.hold(old)
        try:
            recording.replay(spare.recording)
            is_alike = answer_alike(spare.recording, new.recording)
        except VfoxSdkError:
            return False
        return is_alike and not spare.find_problem(host_names, reversed_order=reversed_order)
