"""Observe a plugin, and record what its upstream answers."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from attrs import evolve

from ..hosts import Host
from ..model.platform import Platform
from ..model.secrets import Secrets
from ..system.cassettes import from_the_start
from ..system.http import Request, Response, Transport
from ..system.recording import record
from .observe import Observations, observe
from .problems import refuse_incomplete


class Inputs(NamedTuple):
    """What the plugin is tried on and given."""

    hosts: Sequence[Host]
    platforms: Sequence[Platform]
    tools: Sequence[str]
    env: Mapping[str, str]
    options: Mapping[str, Any]
    versions: int


def observe_and_record(
    directory: str, inputs: Inputs, upstream: Transport | None, recording: Path, timeout: float
) -> Observations:
    """Make every call that `check` makes a request in. Raises unless the plugin loads and the upstream is well."""
    # An option can hold a credential, as a variable can.
    named = {key: value for key, value in inputs.options.items() if isinstance(value, str)}
    secrets = Secrets()
    secrets.learn_named(named)

    with record(recording, None if upstream is None else from_the_start(upstream)) as recorder:

        def send(request: Request) -> Response:
            return recorder(evolve(request, variables={**request.variables, **named}))

        observed = observe(
            directory,
            inputs.hosts,
            http=send,
            env=inputs.env,
            platforms=inputs.platforms,
            tools=inputs.tools,
            options=inputs.options,
            stages=("inputs", "variants", "faults", "mirrors"),
            sample_size=inputs.versions,
            timeout=timeout,
        )
        observations = evolve(observed, redact=lambda text: secrets.mask(observed.redact(text)))
        refuse_incomplete(observations)
    return observations
