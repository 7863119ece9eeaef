"""Record an upstream once, and replay it. `docs/recordings.md` describes the file.

| Module | Its job |
|---|---|
| `storage` | The file and its side files |
| `catalog` | Which recorded answers belong to a request |
| `replayer` | The transport that `replay` gives |
| `recorder` | The transport that `record` gives, which keeps what it sees unmasked until the end |
| `answers` | What the recorder keeps |
| `echoes` | Values that a replay takes from the request again |
| `masking` | From what was seen to what may be stored |
| `bodies` | The same for a body, in any encoding |
| `merging` | Adds that to what the file already has |
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..http import Transport


@contextmanager
def record(path: str | os.PathLike[str], http: Transport | None = None) -> Iterator[Transport]:
    """Give a transport that asks `http`, or the real network, and add what it saw to the recording at the end.

    If the block fails, a recording that is already there stays as it is.
    """
    from .recorder import recording_to

    with recording_to(Path(path), http) as recorder:
        yield recorder


def replay(path: str | os.PathLike[str]) -> Transport:
    """A transport that answers from a recording, and never from the network."""
    from .replayer import Replayer

    return Replayer(Path(path))
