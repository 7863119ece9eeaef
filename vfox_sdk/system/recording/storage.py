"""A recording on disk: one JSON file, and beside it a folder of the bodies that are not kept as text."""

import hashlib
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from attrs import evolve, field, frozen

from ...model.errors import InputError, os_cause
from ...model.platform import Platform
from ...model.text import StrPath
from ..disk.inputs import read_json
from ..disk.outputs import replacing
from ..web.http import file_chunks
from .documents import FORMAT, from_document, to_document
from .outline_text import dumps
from .steps import Exchange as Exchange, Package, Run

_DIGEST = re.compile("[0-9a-f]{64}")
_LOCK_SECONDS = 120


@frozen
class Recording:
    """All that a plugin touched, masked and in memory."""

    exchanges: tuple[Exchange, ...] = ()
    runs: tuple[Run, ...] = ()
    # By SHA-256, as are the bodies that are not text.
    packages: Mapping[str, Package] = field(factory=dict)
    bodies: Mapping[str, bytes | Path] = field(factory=dict, eq=False, repr=False)
    # The variables that the plugin needs, which a check's replay gives it unless the caller does.
    variables: Mapping[str, str] = field(factory=dict, kw_only=True)
    # What messages call it.
    name: str = field(default="the recording", eq=False)

    @staticmethod
    def read(path: StrPath) -> "Recording":
        """The recording in a file, with all of its side files."""
        storage = Storage(Path(path))
        recording = storage.read()
        for name in recording.bodies:
            storage.check_side_file(name)
        return recording

    def write(self, path: StrPath) -> None:
        """Put it in the place of the recording in a file, if there is one."""
        storage = Storage(Path(path))
        storage.check_side_folder()
        with storage.locked():
            storage.write(self)

    @property
    def platforms(self) -> tuple[Platform, ...]:
        """Where its commands were recorded. There is none if it was made with commands refused."""
        return tuple(dict.fromkeys(run.platform for run in self.runs))

    def body_chunks(self, name: str) -> Iterator[bytes]:
        """A body that is not text, which is checked against its name."""
        body = self.bodies[name]
        if isinstance(body, bytes):
            yield body
            return
        if not body.is_file():
            raise InputError(f"{self.name} is damaged: its side file {name} is missing")
        digest = hashlib.sha256()
        for chunk in file_chunks(body):
            digest.update(chunk)
            yield chunk
        if digest.hexdigest() != name:
            raise InputError(f"{self.name} is damaged: {body} does not match its name")

    def without_commands(self) -> "Recording":
        """Only the answers that are whole, as commands that really run need them."""
        return self.with_only(tuple(each for each in self.exchanges if not each.package), ())

    def with_only(self, exchanges: tuple[Exchange, ...], runs: tuple[Run, ...]) -> "Recording":
        """A recording of these, with the packages and bodies that they need."""
        bodies = {each.body_file: self.bodies[each.body_file] for each in exchanges if each.body_file}
        packages = {name: self.packages[name] for name in sorted(_packages_needed(exchanges, runs, self.packages))}
        return evolve(self, exchanges=exchanges, runs=runs, packages=packages, bodies=bodies)


def _packages_needed(exchanges: tuple[Exchange, ...], runs: tuple[Run, ...], known: Mapping[str, Package]) -> set[str]:
    pending = [each.package for each in exchanges]
    pending += (each.package for run in runs for step in run.steps for each in step.changes.contents.values())
    needed = set()
    while pending:
        if (name := pending.pop()) and name not in needed:
            needed.add(name)
            # A package may hold another.
            outlines = (each.changes for each in known[name].unpacked.values() if each.changes)
            pending += (content.package for changes in outlines for content in changes.contents.values())
    return needed


class Storage:
    """Reads and writes the recording at `path`. Every failure is an `InputError` that names it."""

    def __init__(self, path: Path) -> None:
        self.path = path
        # A plugin's run may change the current folder.
        self._file = path.absolute()
        self._folder = Path(f"{self._file}.files")

    def exists(self) -> bool:
        """Whether there is anything to keep. An empty file, such as `mktemp` makes, counts as none."""
        return self._file.exists() and not (self._file.is_file() and self._file.stat().st_size == 0)

    def read(self) -> Recording:
        """The recording, whether or not its side files are there."""
        try:
            data = read_json(self._file.read_bytes(), f"the recording {self.path} is damaged: it")
        except OSError as error:
            raise InputError(f"cannot read the recording {self.path}: {os_cause(error)}") from None
        version = data.get("format") if isinstance(data, dict) else None
        if isinstance(version, int) and version > FORMAT:
            raise InputError(
                f"the recording {self.path} has the newer format {version}; this vfox-sdk reads format {FORMAT}"
            )
        if version not in range(1, FORMAT + 1) or not isinstance(data.get("exchanges"), list):
            raise self._damaged('it needs a "format" and a list of "exchanges"')
        try:
            exchanges, runs, packages, variables = from_document(data)
            _packages_needed(exchanges, runs, packages)
        except ValueError as error:
            raise self._damaged(str(error)) from None
        except KeyError as error:
            raise self._damaged(f"it lacks the package {error.args[0]}") from None
        for exchange in exchanges:
            if not (exchange.status or exchange.error):
                raise self._damaged(f"{exchange.url} has no status")
            if not (0 <= exchange.status <= 999 and -1 <= exchange.content_length < 2**63):
                raise self._damaged(f"{exchange.url} has an impossible status or content_length")
            if exchange.body_file and not _DIGEST.fullmatch(exchange.body_file):
                raise self._damaged(f"{exchange.body_file} is not the name of a side file")
        bodies = {each.body_file: self._folder / each.body_file for each in exchanges if each.body_file}
        return Recording(exchanges, runs, packages, bodies, f"the recording {self.path}", variables=variables)

    def _damaged(self, problem: str) -> InputError:
        return InputError(f"the recording {self.path} is damaged: {problem}")

    def check_side_folder(self) -> None:
        """Refuse a recording whose side files would have no place."""
        if self._folder.exists() and not self._folder.is_dir():
            raise InputError(f"cannot write {self.path}: it needs {self._folder.name} as a folder, and that is a file")

    def check_side_file(self, name: str) -> None:
        """Refuse the recording unless it has this side file."""
        if not (self._folder / name).is_file():
            raise self._damaged(f"its side file {name} is missing")

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other runs from writing, between reading the recording and writing it."""
        from filelock import SoftFileLock, Timeout

        real = self._file.resolve()
        # Unlike the system's own kind of lock, this leaves no file behind in the user's repository.
        lock = SoftFileLock(real.with_name(f".{real.name}.lock"), timeout=_LOCK_SECONDS)
        try:
            with lock:
                yield
        except Timeout:
            raise InputError(f"cannot write {self.path}: if no other run records it, delete {lock.lock_file}") from None
        except OSError as error:
            raise InputError(f"cannot write {self.path}: {os_cause(error)}") from None

    def write(self, recording: Recording) -> None:
        """Replace the recording. At each moment the file is whole, and has all of its side files."""
        for name, body in recording.bodies.items():
            if body != self._folder / name:
                self._folder.mkdir(exist_ok=True)
                with replacing(self._folder / name) as target:
                    target.writelines(recording.body_chunks(name))

        text = dumps(to_document(recording.exchanges, recording.runs, recording.packages, recording.variables))
        with replacing(self._file) as file:
            file.write(text.encode(errors="backslashreplace") + b"\n")

        for side_file in self._folder.glob("*"):
            if _DIGEST.fullmatch(side_file.name) and side_file.name not in recording.bodies:
                side_file.unlink()
        with suppress(OSError):
            os.rmdir(self._folder)
