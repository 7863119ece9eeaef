"""Record all that a plugin touches once, and replay it. `docs/recordings.md` describes the file.

| Module | Its job |
|---|---|
| `steps`, `outlines` | What a recording holds |
| `storage`, `documents`, `outline_text` | The recording, its files, and their JSON |
| `library`, `catalog`, `command_catalog` | Which recorded answers belong to a request, or to a command |
| `replayer` | The transport that `replay` gives |
| `recorder` | The transport that `record` gives, which keeps what it sees unmasked until the end |
| `session`, `capture`, `playback` | The tie of either to one system, for its commands, files and packages |
| `hollow_files` | What a replay leaves on disk |
| `answers` | What the recorder keeps |
| `echoes` | Values that a replay takes from the request again |
| `masking`, `command_masking` | From what was seen to what may be stored |
| `disguise`, `env_answers` | Made-up values in the place of what env hooks fetched |
| `bodies` | Masks a body, in any encoding |
| `merging`, `chance` | Adds that to what the file already has |
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..web.http import Transport


@contextmanager
def record(path: str | os.PathLike[str], http: Transport | None = None) -> Iterator[Transport]:
    """Give a transport that asks `http`, or the real network, and add what it saw to the recording at the end.

    A plugin or a workspace that gets it as `http` has its commands and packages recorded too.
    If the block fails, a recording that is already there stays as it is.
    """
    from .recorder import recording_to

    with recording_to(Path(path), http) as recorder:
        yield recorder


def replay(path: str | os.PathLike[str]) -> Transport:
    """A transport that answers from a recording, and never from the network.

    A plugin or a workspace that gets it as `http`, and no `commands`, has its commands replayed too.
    """
    from .replayer import Replayer
    from .storage import Recording

    return Replayer(Recording.read(path))
