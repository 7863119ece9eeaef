"""The choice of transport that `--record`, `--replay` and `--offline` make."""

from contextlib import AbstractContextManager, nullcontext

from ..model.text import StrPath
from .web import http as transports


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


def note_upstream_down(http: transports.Transport | None) -> None:
    """Tell a transport that records that no answer of this run may replace a good one. Any other ignores it."""
    from .recording.recorder import Recorder

    if isinstance(http, Recorder):
        http.upstream_is_down.set()
