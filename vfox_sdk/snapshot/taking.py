"""`snapshot_plugin`."""

import os
import time
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from ..hosts import Host
from ..model.errors import InputError, VfoxSdkError
from ..model.text import StrPath
from ..plugin.folders import plugin_directory
from ..plugin.settings import choose_hosts, read_settings
from ..system import recording
from ..system.folders import temporary_folder
from ..system.http import Transport
from . import folder, rendering
from .answers import answer_alike, fixture_files
from .cases import gather_cases
from .expectations import find_expectations, load_settings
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
        staging = Staging(directory, Path(scratch, "new"), timeout)
        observations = observe_and_record(directory, inputs, upstream, staging.recording, timeout)
        masks = Masks(observations.redact, started)
        staging.add({**support, **fixture_files(staging.folder, observations, masks)})

        settings = masks.data(load_settings(observations, inputs))
        expectations, left_out = find_expectations(observations, staging, settings, masks)
        cases = gather_cases(expectations, host_names)
        staging.add(rendering.expectation_files(settings, cases))

        old = folder.read_snapshot(directory)
        folder.refuse_others_files(directory, list(staging.files), old)
        if _still_holds(old, staging, Staging(directory, Path(scratch, "old"), timeout), chosen_hosts):
            new = old
        else:
            staging.verify(chosen_hosts)
            new = staging.files

    changes = folder.find_changes(old, new)
    folder.apply_changes(directory, changes, old, new)
    return Snapshot(
        directory=directory,
        hosts=host_names,
        files=tuple(sorted(new)),
        changes=tuple(changes),
        cases=len(cases),
        calls=len(expectations),
        crashes=tuple(find_crashes(observations)),
        notes=(*find_gaps(observations), *left_out),
    )


def _names(given: Iterable[str] | None) -> list[str]:
    return [given] if isinstance(given, str) else list(given or ())


def _still_holds(old: Contents, new: Staging, spare: Staging, hosts: Sequence[Host]) -> bool:
    """Whether the answers differ only in what no call sees, such as a count of downloads. Then the old ones stay."""
    changed = [change.path for change in folder.find_changes(old, new.files)]
    if not changed or not all(map(folder.is_fixture, changed)):
        return False
    spare.add(old)
    try:
        recording.replay(spare.recording)
        spare.verify(hosts)
        return answer_alike(spare.recording, new.recording)
    except VfoxSdkError:
        return False
