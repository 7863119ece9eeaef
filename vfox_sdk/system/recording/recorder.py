"""The transport that records."""

import os
import tempfile
from collections import Counter
from collections.abc import Hashable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from threading import Event, Lock
from typing import NoReturn

from ...model.errors import InputError
from ..http import Request, Response, Transport
from ..outputs import check_writable
from ..system import System
from .answers import Asked, Spool, ask
from .masking import Masker
from .merging import merge
from .storage import Storage

_ONE_PROCESS = "a recording is made by one process, so it can't be combined with more jobs"


class Recorder:
    """Asks the upstream, and keeps each answer.

    A test file or a call that starts afresh gets the answers that those before it got, and the upstream is asked only
    for further ones. That is just what a replay will do, so the two give the same results.
    """

    def __init__(self, upstream: Transport, spool: Spool) -> None:
        self._upstream = upstream
        self._spool = spool
        self._process = os.getpid()
        self._lock = Lock()
        self._times_asked: Counter[Hashable] = Counter()
        self.asked: dict[Hashable, Asked] = {}
        self.upstream_is_down = Event()

    def from_the_start(self) -> "Recorder":
        """A recorder into the same recording, of which nothing was asked yet."""
        fresh = Recorder(self._upstream, self._spool)
        fresh._process, fresh._lock, fresh.asked = self._process, self._lock, self.asked
        fresh.upstream_is_down = self.upstream_is_down
        return fresh

    def __call__(self, request: Request) -> Response:
        if os.getpid() != self._process:
            raise InputError(_ONE_PROCESS)
        identity = (request.method, request.url, frozenset(request.headers.items()))
        with self._lock:
            turn = self._times_asked[identity]
            self._times_asked[identity] += 1
            answers = self.asked[identity].answers if identity in self.asked else []
        if turn < len(answers):
            return answers[turn].give()
        answer = ask(self._upstream, request, self._spool)
        with self._lock:
            self.asked.setdefault(identity, Asked(request, [])).answers.append(answer)
        return answer.give()

    def __reduce__(self) -> NoReturn:
        raise InputError(_ONE_PROCESS)


@contextmanager
def recording_to(path: Path, http: Transport | None) -> Iterator[Recorder]:
    """Give a recorder, and save what it saw when the block ends."""
    storage = Storage(path)
    check_writable(path)
    _check_is_recording(storage)
    storage.check_side_folder()
    # Windows can't remove a body that a caller has left half read.
    spool_folder = tempfile.TemporaryDirectory(prefix="vfox-sdk-", ignore_cleanup_errors=True)
    with closing(System(http=http)) as system, spool_folder as folder:
        spool = Spool(Path(folder))
        recorder = Recorder(system.http, spool)
        try:
            yield recorder
        except Exception:
            if recorder.asked and not storage.exists():
                _save(storage, recorder, spool)
            raise
        if recorder.asked or not storage.exists():
            _save(storage, recorder, spool)


def _check_is_recording(storage: Storage) -> None:
    if not storage.exists():
        return
    refusal = f"will not replace {storage.path}, which is not a recording that can be added to"
    if not storage.path.is_file():
        raise InputError(f"{refusal}: it is not a regular file")
    try:
        storage.read()
    except InputError as error:
        cause = str(error).removeprefix(f"the recording {storage.path} is damaged: ")
        raise InputError(f"{refusal}: {cause}. Name another file, or delete this one to start afresh") from None


def _save(storage: Storage, recorder: Recorder, spool: Spool) -> None:
    with storage.locked():
        old = storage.read() if storage.exists() else []
        new = Masker(list(recorder.asked.values()), old, spool).variants()
        storage.write(merge(old, new, is_upstream_down=recorder.upstream_is_down.is_set()), spool.files)
