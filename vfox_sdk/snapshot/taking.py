"""`snapshot_plugin`."""

import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

from attrs import evolve

from ..model.errors import InputError, PluginError, VfoxSdkError
from ..model.text import StrPath
from ..plugin.folders import plugin_directory
from ..plugin.settings import choose_hosts, read_settings
from ..system.programs.commands import Commands
from ..system.recording.chance import with_old_values
from ..system.recording.replayer import Replayer
from ..system.recording.steps import Run
from ..system.recording.storage import Recording
from ..system.web.http import Transport
from . import folder
from .answers import answer_alike, recording_files
from .cases import CASES_FILE, Cases, cases_text, parse_cases
from .expectations import make_cases
from .observing import Inputs, Origins, observe_and_record
from .problems import find_crashes, find_untried, refusal, refuse_lost_hooks
from .repeating import open_repeater, read_answers
from .results import Snapshot

_HAS_COMMANDS = (
    "the snapshot has real commands, which would be lost: pass --run-commands to record them again, or "
    f"--fetch-missing to keep them. To do without them, delete {folder.FOLDER}"
)


def snapshot_plugin(
    path: StrPath,
    http: Transport | None = None,
    replay: StrPath | None = None,
    *,
    fetch_missing: bool = False,
    commands: Commands | None = None,
    hosts: Iterable[str] | None = None,
    tools: Iterable[str] | None = None,
    env: Mapping[str, str] | Iterable[str] | None = None,
    options: Mapping[str, Any] | None = None,
    versions: int = 6,
    timeout: float = 120.0,
) -> Snapshot:
    """Write `tests/snapshot/` from what the plugin in the folder `path` does today.

    The answers come from `http`, from the recording `replay`, or else from the network. With `fetch_missing`, they come
    from the recording, which defaults to the snapshot's own, and only what that lacks from the others. With `commands`,
    such as `shell`, the newest version goes through its life for real, and that is recorded too.

    `hosts` and a backend's `tools` default to those of `vfox-sdk.toml`. `env` gives the variables that the plugin may
    see, or names those to pass on. `options` are as a user sets them in mise.toml. `versions` of the listed versions
    are tried. `timeout` is in seconds, for the plugin's calls, and does not count the wait for the upstream.

    Each case has passed on the recording before it is written. After any error, the files are as they were.
    """
    if http is not None and replay is not None and not fetch_missing:
        raise InputError("give either `http` or `replay`, or both with `fetch_missing`")
    directory = plugin_directory(path)
    settings, chosen_hosts = read_settings(directory), choose_hosts(directory, hosts)
    old, own_recording = folder.read_snapshot(directory), os.path.join(directory, folder.RECORDING)
    # Before the first request, since the answers may be slow to come, or rationed.
    folder.refuse_others_files(directory, [CASES_FILE, folder.RECORDING], old)
    replay = own_recording if fetch_missing and replay is None else replay
    replayed, old_runs = None if replay is None else Recording.read(replay), _runs_in(own_recording)
    if any(run.steps for run in old_runs) and not (commands or (replayed and replayed.runs)):
        raise refusal(InputError(_HAS_COMMANDS))
    if not isinstance(env, Mapping):
        env = {name: os.environ[name] for name in _names(env) if name in os.environ}
    env = {**(replayed.variables if replayed else {}), **env}
    inputs = Inputs(chosen_hosts, _names(tools) or settings.tools, env, options or {}, versions, timeout)
    is_own = CASES_FILE in old and os.path.realpath(replay or "") == os.path.realpath(own_recording)

    observations, recording = observe_and_record(
        directory, inputs, Origins(http, commands, replayed, fetch_missing, is_short=is_own)
    )
    recording = evolve(recording, runs=tuple(with_old_values(run, old_runs) for run in recording.runs))
    cases, left_out = make_cases(observations, Replayer(recording), inputs)
    notes = [*find_untried(observations), *left_out]
    if not cases.all_runs:
        raise refusal(PluginError("\n".join(["no call can be a case:", *notes])))
    with suppress(InputError, KeyError):
        refuse_lost_hooks(parse_cases(old[CASES_FILE], CASES_FILE), cases, notes)

    # With the variables, a check can replay it with no options.
    recording = evolve(recording, variables=cases.env)
    new = {CASES_FILE: cases_text(cases), **recording_files(recording)}
    folder.refuse_others_files(directory, list(new), old)
    changes = folder.find_changes(old, new)
    are_only_answers = all(change.path.startswith((folder.RECORDING, folder.ATTRIBUTES)) for change in changes)
    if changes and are_only_answers and _still_holds(directory, cases, recording, timeout):
        changes, new = [], dict(old)
    folder.apply_changes(directory, changes, old, new)
    return Snapshot(
        directory=directory,
        hosts=tuple(cases.hooks),
        files=tuple(sorted(new)),
        changes=tuple(changes),
        cases=len({run.case for run in cases.all_runs}),
        calls=sum(len(run.expected) for run in cases.all_runs),
        crashes=tuple(find_crashes(observations)),
        notes=tuple(dict.fromkeys(notes)),
    )


def _runs_in(recording: str) -> tuple[Run, ...]:
    try:
        return Recording.read(recording).runs
    except InputError:
        return ()


def _names(given: Iterable[str] | None) -> list[str]:
    return [given] if isinstance(given, str) else list(given or ())


def _still_holds(directory: str, cases: Cases, recording: Recording, timeout: float) -> bool:
    """Whether the answers differ only in what no call sees, such as a count of downloads. Then the old ones stay."""
    try:
        answers = read_answers(directory)
        if not answer_alike(answers.recording, recording):
            return False
        for host in cases.hooks:
            with open_repeater(directory, cases, answers, host, timeout=timeout) as repeater:
                if repeater.loading.difference or any(repeater.repeat(run).difference for run in cases.runs(host)):
                    return False
    except VfoxSdkError:
        return False
    return True
