"""The transport that records."""

import os
import tempfile
from collections import Counter
from collections.abc import Hashable, Iterator, Mapping
from contextlib import closing, contextmanager
from copy import copy
from pathlib import Path
from threading import Event, Lock
from typing import NoReturn, Self

from attrs import evolve

from ...model.errors import InputError
from ...model.platform import Platform
from ..cassettes import Cassette
from ..disk.outputs import check_writable
from ..system import System
from ..web.http import Request, Response, Transport
from .answers import Answer, Asked, Spool, ask
from .capture import Capture
from .command_catalog import merge_runs
from .command_masking import credentials_of, fetches_of_commands, mask_commands
from .disguise import Disguise
from .env_answers import disguised, fetches_of_requests, public_packages
from .masking import Masker
from .merging import merge
from .steps import Package, Run, stand_in_body
from .storage import Recording, Storage

_ONE_PROCESS = "a recording is made by one process, so it can't be combined with more jobs"


class Recorder(Cassette):
    """Asks the upstream, and keeps each answer.

    A test file or a call that starts afresh gets the answers that those before it got, and the upstream is asked only
    for further ones. That is just what a replay will do, so the two give the same results. Commands always run, since
    each system needs what they leave on disk.
    """

    def __init__(self, upstream: Transport, spool: Spool) -> None:
        self._upstream = upstream
        self._spool = spool
        self._process = os.getpid()
        self._lock = Lock()
        self._times_asked: Counter[Hashable] = Counter()
        self.asked: dict[Hashable, Asked] = {}
        self.upstream_is_down = Event()
        self._captures: list[Capture] = []
        self._packages: dict[str, Package] = {}

    @classmethod
    @contextmanager
    def open(cls, http: Transport | None) -> Iterator[Self]:
        """A recorder of `http`, or of the real network, for the time of a `with` block."""
        # Windows can't remove a body that a caller has left half read.
        spool_folder = tempfile.TemporaryDirectory(prefix="vfox-sdk-", ignore_cleanup_errors=True)
        with closing(System(http=http)) as system, spool_folder as folder:
            yield cls(system.http, Spool(Path(folder)))

    def from_the_start(self) -> Self:
        fresh = copy(self)
        fresh._times_asked = Counter()
        return fresh

    def __copy__(self) -> Self:
        # Without this, `copy` would be refused as pickling is.
        fresh = object.__new__(type(self))
        fresh.__dict__.update(self.__dict__)
        return fresh

    def attach(self, system: System, folders: Mapping[str, str], platform: Platform) -> Capture:
        if os.getpid() != self._process:
            raise InputError(_ONE_PROCESS)
        self._captures.append(capture := Capture(system, folders, platform, self._packages))
        return capture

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

    @property
    def is_empty(self) -> bool:
        """Whether no request was sent and no command was run."""
        return not (self.asked or any(run.steps for run in self._runs()))

    def _runs(self) -> list[Run]:
        return [run for capture in self._captures if (run := capture.recorded())]

    def unmasked_commands(self) -> Recording:
        """The commands and packages so far, to replay in this process. It must never be written."""
        return Recording(runs=tuple(self._runs()), packages=self._packages)

    def recording(self, old: Recording | None = None) -> Recording:
        """What was seen so far, masked and added to `old`. It outlives the recorder."""
        recording = self.in_spool(old or Recording())
        spooled = recording.bodies.keys() & self._spool.files.keys()
        return evolve(recording, bodies={**recording.bodies, **{n: self._spool.files[n].read_bytes() for n in spooled}})

    def in_spool(self, old: Recording) -> Recording:
        """As `recording`, but the new bodies, which may be large, stay in the recorder's files."""
        asked, runs = list(map(self._without_packages, self.asked.values())), self._runs()
        disguise = Disguise([*fetches_of_requests(asked), *fetches_of_commands(runs)])
        secrets = credentials_of(runs)
        disguised_asked = [disguised(each, disguise, self._spool) for each in asked]
        variants = list(Masker(disguised_asked, list(old.exchanges), self._spool, secrets).variants())
        runs, packages = mask_commands(runs, public_packages(self._packages, asked), secrets, disguise)
        exchanges = merge(list(old.exchanges), variants, is_upstream_down=self.upstream_is_down.is_set())
        for sha256 in packages.keys() & old.packages.keys():
            packages[sha256] = evolve(
                packages[sha256], unpacked=old.packages[sha256].unpacked | packages[sha256].unpacked
            )
        both = evolve(old, packages={**old.packages, **packages}, bodies={**old.bodies, **self._spool.files})
        return both.with_only(tuple(exchanges), merge_runs(old.runs, runs))

    def _without_packages(self, asked: Asked) -> Asked:
        """What an env hook downloads is secret, and so no package."""
        return asked if asked.request.origin else Asked(asked.request, list(map(self._without_package, asked.answers)))

    def _without_package(self, answer: Answer) -> Answer:
        """A large download gives way to its name, unless Lua has read all of it."""
        package = self._packages.get(answer.body.name) if isinstance(answer.body, Path) else None
        if package is None or answer.failure or ("." in package.contents and package.contents["."].size is None):
            return answer
        return evolve(answer, body=stand_in_body(package.digests["sha256"]).encode())


@contextmanager
def recording_to(path: Path, http: Transport | None) -> Iterator[Recorder]:
    """Give a recorder, and save what it saw when the block ends."""
    storage = Storage(path)
    check_writable(path)
    _check_is_recording(storage)
    storage.check_side_folder()
    with Recorder.open(http) as recorder:
        try:
            yield recorder
        except Exception:
            if not (recorder.is_empty or storage.exists()):
                _save(storage, recorder)
            raise
        if not (recorder.is_empty and storage.exists()):
            _save(storage, recorder)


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


def _save(storage: Storage, recorder: Recorder) -> None:
    with storage.locked():
        storage.write(recorder.in_spool(storage.read() if storage.exists() else Recording()))
