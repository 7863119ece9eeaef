"""Observe a plugin, and record all that it is answered."""

from collections.abc import Mapping, Sequence
from contextlib import closing, suppress
from functools import partial
from typing import Any, NamedTuple

from ..hosts import Host
from ..model.errors import VfoxSdkError
from ..model.platform import COMMON_PLATFORMS
from ..observe import Observations, Stage, observe, open_runner
from ..plugin.settings import read_settings
from ..system.programs.commands import Commands
from ..system.recording.recorder import Recorder
from ..system.recording.replayer import Replayer
from ..system.recording.storage import Recording
from ..system.system import System
from ..system.web.http import Request, Response, Transport
from .answers import steady
from .problems import refuse_incomplete
from .repeating import CLOCK
from .shortening import Shortener, with_shorter_outputs

_STAGES: tuple[Stage, ...] = ("inputs", "real", "variants", "faults", "mirrors")


class Inputs(NamedTuple):
    """What the plugin is tried on and given."""

    hosts: Sequence[Host]
    tools: Sequence[str]
    env: Mapping[str, str]
    options: Mapping[str, Any]
    versions: int
    timeout: float


class Origins(NamedTuple):
    """Where answers come from."""

    # With None, the network.
    http: Transport | None
    commands: Commands | None
    # If there is one, `http` is asked only for what it lacks, and only with `fetches_missing`.
    recording: Recording | None
    fetches_missing: bool
    # Whether the recording is a snapshot's, and so has been cut down already.
    is_short: bool = False


class _ReplayerOrElse(Replayer):
    """Hands each request that the recording lacks to another transport, if it has one."""

    def __init__(self, recording: Recording, otherwise: Transport | None) -> None:
        super().__init__(recording)
        self._otherwise = otherwise

    def __call__(self, request: Request) -> Response:
        return self._otherwise(request) if self._otherwise and not self.answers(request) else super().__call__(request)


def observe_and_record(directory: str, inputs: Inputs, origins: Origins) -> tuple[Observations, Recording]:
    """Make every call that `check` makes a request in. Raises unless the plugin works and the upstream is well."""
    if not origins.commands:
        return _observe(directory, inputs, origins)
    old = origins.recording
    observations, recording = _observe(directory, inputs, origins._replace(recording=old and old.without_commands()))
    # A command runs only once, so what it printed is cut afterwards, and judged on a replay.
    for shorter in with_shorter_outputs(recording, observations, inputs.versions):
        with suppress(VfoxSdkError):
            replayed = _observe(
                directory, inputs, Origins(origins.http, None, shorter, not old or origins.fetches_missing)
            )
            if _real_lives(replayed[0]) == _real_lives(observations):
                return replayed
    return observations, recording


def _real_lives(observations: Observations) -> list[object]:
    """What the lives with real commands did, whatever the length of their lists."""
    calls = (call for record in observations.records for call in record.calls if call.is_real)
    return [(call.hook, call.version, call.verdict, call.versions[:1], call.downloads) for call in calls]


def _observe(directory: str, inputs: Inputs, origins: Origins) -> tuple[Observations, Recording]:
    given: dict[str, Any] = {"env": inputs.env, "options": inputs.options, "timeout": inputs.timeout, "clock": CLOCK}
    old = origins.recording
    with closing(System(http=origins.http)) as network:
        shortener = Shortener(
            _ReplayerOrElse(old, network.http if origins.fetches_missing else None) if old else network.http
        )
        # Recorded commands may name any version of the list.
        if not (old and (old.runs or (origins.is_short and not origins.fetches_missing))):
            platforms = read_settings(directory).platforms or COMMON_PLATFORMS
            shortener.fit(
                partial(open_runner, directory, **given), inputs.hosts[0], platforms, inputs.tools, inputs.versions
            )
        with Recorder.open(shortener) as recorder:
            # What is replayed as it is stays as it is, with the stand-ins that it has for secrets.
            is_replayed = old is not None and not (shortener.cut or origins.commands)
            replayer = (
                _ReplayerOrElse(old, recorder if origins.fetches_missing else None) if old and is_replayed else None
            )
            observations = observe(
                directory,
                inputs.hosts,
                http=replayer or recorder,
                commands=origins.commands,
                tools=inputs.tools,
                stages=_STAGES,
                sample_size=inputs.versions,
                **given,
            )
            refuse_incomplete(observations)
            return observations, steady(recorder.recording(replayer.used() if replayer else None), observations)
