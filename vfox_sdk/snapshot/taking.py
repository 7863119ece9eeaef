"""`snapshot_plugin`."""

import os
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import Any

from ..model.errors import InputError, PluginError
from ..model.text import StrPath
from ..observe import HostRecord, Observations, observe
from ..plugin.folders import plugin_directory
from ..plugin.settings import choose_hosts, read_settings
from ..system import recording
from ..system.folders import temporary_folder
from ..system.http import Transport, from_the_start
from . import folder, rendering
from .answers import fixture_files
from .cases import gather_cases, without_repeats
from .choosing import choose_calls
from .outcomes import Expectation, masked, settle
from .problems import find_crashes, refuse_incomplete
from .results import Snapshot
from .trials import Stage


def snapshot_plugin(
    path: StrPath,
    http: Transport | None = None,
    replay: StrPath | None = None,
    *,
    hosts: Iterable[str] | None = None,
    tools: Iterable[str] | None = None,
    env: Mapping[str, str] | Iterable[str] | None = None,
    versions: int = 6,
    timeout: float = 120.0,
) -> Snapshot:
    """Write `tests/snapshot_test.lua` and `tests/snapshot/` from what the plugin in the folder `path` does today.

    The answers come from `http`, from the recording `replay`, or else from the network. No command is run. `hosts` and
    a backend's `tools` default to those of `vfox-sdk.toml`. `env` gives the variables that the plugin may see, or names
    those to pass on. `versions` of the listed versions are tried. `timeout` is in seconds, less the upstream's time.

    The test has passed on each host before it is written. After any error, the files are as they were.
    """
    if http is not None and replay is not None:
        raise InputError("give either `http` or `replay`, not both")
    directory = plugin_directory(path)
    declared, chosen_hosts = read_settings(directory), choose_hosts(directory, hosts)
    variables = (
        env if isinstance(env, Mapping) else {name: os.environ[name] for name in _names(env) if name in os.environ}
    )
    support = rendering.support_files()
    old = folder.read_snapshot(directory)
    folder.refuse_others_files(directory, [folder.TEST_FILE, folder.RECORDING, *support], old)

    source = http if replay is None else recording.replay(replay)
    with temporary_folder() as scratch:
        staging = Path(scratch)
        with recording.record(staging / folder.RECORDING, source and from_the_start(source)) as recorder:
            observations = observe(
                directory,
                chosen_hosts,
                http=recorder,
                env=variables,
                platforms=declared.platforms,
                tools=_names(tools) or declared.tools,
                stages=("inputs", "variants", "faults", "mirrors"),
                sample_size=versions,
                timeout=timeout,
            )
            refuse_incomplete(observations)
        new = {**support, **fixture_files(staging, observations)}
        folder.write_files(staging, new)

        stage = Stage(directory, staging, timeout)
        settings = _test_settings(observations, variables)
        expectations, notes = _find_expectations(observations, stage, settings)
        cases = gather_cases(expectations, [host.name for host in chosen_hosts])
        new |= rendering.test_files(settings, cases)
        folder.write_files(staging, new)
        for host in chosen_hosts:
            stage.verify(host)

    # Time has passed, in which the files may have been changed.
    old = folder.read_snapshot(directory)
    folder.refuse_others_files(directory, list(new), old)
    changes = folder.find_changes(old, new)
    folder.apply_changes(directory, changes, old, new)
    return Snapshot(
        directory=directory,
        hosts=tuple(host.name for host in chosen_hosts),
        files=tuple(sorted(new)),
        changes=tuple(changes),
        cases=len(cases),
        calls=len(expectations),
        crashes=tuple(find_crashes(observations)),
        notes=tuple(notes),
    )


def _names(given: Iterable[str] | None) -> list[str]:
    return [given] if isinstance(given, str) else list(given or ())


def _test_settings(observations: Observations, variables: Mapping[str, str]) -> dict[str, Any]:
    """What the test gives `snapshot.load`. Of the variables, it has those that the plugin read."""
    first = observations.records[0]
    assert first.metadata
    settings: dict[str, Any] = {"name": first.metadata.name, "platform": str(first.loading.platform)}
    calls = [call for record in observations.records for call in record.calls]
    read = {
        name: value for call in calls for name, value in call.variables_read.items() if variables.get(name) == value
    }
    if read:
        settings["env"] = masked(read, observations.redact)
    return settings


def _find_expectations(
    observations: Observations, stage: Stage, settings: dict[str, Any]
) -> tuple[list[Expectation], list[str]]:
    """What each call of the test must give, and the notes on those that are left out."""
    # A long list comes once for each platform.
    redact = cache(observations.redact)
    expectations: list[Expectation] = []
    left_out: dict[str, list[str]] = {}
    for record in observations.records:
        found = _on_host(record, stage, settings, redact, left_out)
        if not found:
            reasons = "".join(f"; {reason}" for reason in left_out)
            raise PluginError(f"no call on {record.host.name} can be tested{reasons}. Run `vfox-sdk plugin check`")
        expectations += without_repeats(found)
    notes = []
    for reason, names in left_out.items():
        others = f" and {len(names) - 1} more" if len(names) > 1 else ""
        notes.append(f"left out {names[0]}{others}: {reason}")
    return expectations, notes


def _on_host(
    record: HostRecord,
    stage: Stage,
    settings: dict[str, Any],
    redact: Callable[[str], str],
    left_out: dict[str, list[str]],
) -> list[Expectation]:
    calls, too_slow = choose_calls(record)
    for call in too_slow:
        left_out.setdefault("the answers are so large that the test would be slow", []).append(call.hook)
    calls = [each._replace(name=redact(each.name), given=masked(each.given, redact)) for each in calls]
    outcomes = reordered = stage.outcomes(record.host, settings, calls)
    if record.host.reverse_order:
        reordered = stage.outcomes(record.host, settings, calls, reversed_order=True)
    found = []
    for chosen, outcome, other in zip(calls, outcomes, reordered, strict=True):
        settled = settle(chosen, outcome, other)
        if isinstance(settled, Expectation):
            found.append(settled._replace(outcome=masked(settled.outcome, redact)))
        elif not chosen.call.guess:
            left_out.setdefault(redact(settled), []).append(f"{chosen.name} on {chosen.call.platform}")
    return found
