"""The choice of transport that `--record`, `--replay` and `--offline` make."""

from contextlib import AbstractContextManager, nullcontext

from ..model.text import StrPath
from . import http as transports


def choose_transport(
    http: transports.Transport | None = None,
    *,
    record: StrPath | None = None,
    replay: StrPath | None = None,
    offline: bool = False,
) -> AbstractContextManager[transports.Transport | None]:
    """A replay, else one that refuses all if `offline`, else `http`. With `record`, its answers are recorded."""
    if replay is None and offline:
        return nullcontext(transports.offline)
    if replay is None and record is None:
        return nullcontext(http)
    # Most runs have no recording, and need not import what reads one.
    from . import recording

    source = http if replay is None else recording.replay(replay)
    return nullcontext(source) if record is None else recording.record(record, source)
