"""A recording on disk: one JSON file, and beside it a folder of the bodies that are not kept as text."""

import hashlib
import json
import os
import re
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from attrs import asdict, field, frozen

from ...model.errors import InputError, os_cause
from ..http import file_chunks
from ..inputs import read_json
from ..outputs import replacing

FORMAT = 1
_DIGEST = re.compile("[0-9a-f]{64}")
_LOCK_SECONDS = 120


@frozen
class Exchange:
    """One request and its outcome: `error` alone if nothing came, and `error` after a body that was cut off."""

    method: str
    url: str
    # What tells the request from others with the same masked URL. See `catalog.py`.
    traits: list[str] = field(factory=list)
    status: int = 0
    headers: dict[str, str | list[str]] = field(factory=dict)
    content_length: int = -1
    body: list[str] = field(factory=list)
    body_file: str = ""
    error: str = ""
    # Whether no host would try again after the error.
    final: bool = False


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

    def read(self) -> list[Exchange]:
        """The exchanges, in the file's order."""
        try:
            data = read_json(self._file.read_bytes(), f"the recording {self.path} is damaged: it")
        except OSError as error:
            raise InputError(f"cannot read the recording {self.path}: {os_cause(error)}") from None
        version = data.get("format") if isinstance(data, dict) else None
        if isinstance(version, int) and version > FORMAT:
            raise InputError(
                f"the recording {self.path} has the newer format {version}; this vfox-sdk reads format {FORMAT}"
            )
        if version != FORMAT or not isinstance(data.get("exchanges"), list):
            raise self._damaged('it needs a "format" and a list of "exchanges"')
        exchanges = self._structure(data["exchanges"])
        for exchange in exchanges:
            if not (exchange.status or exchange.error):
                raise self._damaged(f"{exchange.url} has no status")
            if not (0 <= exchange.status <= 999 and -1 <= exchange.content_length < 2**63):
                raise self._damaged(f"{exchange.url} has an impossible status or content_length")
            if exchange.body_file and not _DIGEST.fullmatch(exchange.body_file):
                raise self._damaged(f"{exchange.body_file} is not the name of a side file")
        return exchanges

    def _structure(self, entries: list[Any]) -> list[Exchange]:
        import cattrs

        def exactly(value: Any, kind: type) -> Any:
            if type(value) is not kind:
                raise TypeError
            return value

        def texts(value: Any, _: Any) -> list[str]:
            """One text stands for a list of it. cattrs would also take an object, for the list of its keys."""
            return [exactly(item, str) for item in (value if type(value) is list else [value])]

        def header_values(value: Any, kind: Any) -> Any:
            return value if type(value) is str else texts(value, kind)

        converter = cattrs.Converter(forbid_extra_keys=True)
        for kind in (str, int, bool):
            converter.register_structure_hook(kind, exactly)
        converter.register_structure_hook_func(lambda kind: kind == list[str], texts)
        converter.register_structure_hook(str | list[str], header_values)
        try:
            return converter.structure(entries, list[Exchange])
        except cattrs.BaseValidationError as error:
            raise self._damaged(cattrs.transform_error(error, "exchanges")[0]) from None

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

    def side_file_chunks(self, name: str) -> Iterator[bytes]:
        """A side file's content, which is checked against its name."""
        self.check_side_file(name)
        digest = hashlib.sha256()
        for chunk in file_chunks(self._folder / name):
            digest.update(chunk)
            yield chunk
        if digest.hexdigest() != name:
            raise self._damaged(f"{self._folder / name} does not match its name")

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

    def write(self, exchanges: list[Exchange], new_side_files: Mapping[str, Path]) -> None:
        """Replace the recording. At each moment the file is whole, and has all of its side files."""
        needed = {exchange.body_file for exchange in exchanges}
        for name in needed & new_side_files.keys():
            self._folder.mkdir(exist_ok=True)
            with new_side_files[name].open("rb") as source, replacing(self._folder / name) as target:
                shutil.copyfileobj(source, target)

        document = {"format": FORMAT, "exchanges": [_without_defaults(exchange) for exchange in exchanges]}
        with replacing(self._file) as file:
            file.write(json.dumps(document, indent=2, ensure_ascii=False).encode(errors="backslashreplace") + b"\n")

        for side_file in self._folder.glob("*"):
            if _DIGEST.fullmatch(side_file.name) and side_file.name not in needed:
                side_file.unlink()
        with suppress(OSError):
            os.rmdir(self._folder)


_DEFAULTS = asdict(Exchange("", ""))


def _without_defaults(exchange: Exchange) -> dict[str, Any]:
    return {key: value for key, value in asdict(exchange, recurse=False).items() if value != _DEFAULTS[key]}
