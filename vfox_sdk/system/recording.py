"""Record an upstream once, and replay it. `docs/recordings.md` describes the file."""

import hashlib
import json
import os
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from copy import copy
from itertools import groupby
from pathlib import Path
from typing import Any, NoReturn

from attrs import define, evolve, field

from ..model.errors import InputError, TransportError, os_cause
from ..model.secrets import MASK, Secrets, redact, redact_headers
from ..model.text import to_text
from .http import Request, Response, Transport, cause_of, file_chunks
from .inputs import read_json
from .outputs import check_writable, replacing
from .standins import unmatched
from .system import System

FORMAT = 1
_DIGEST = re.compile("[0-9a-f]{64}")
# They change with every request, and would bury a real change in a diff.
_VOLATILE_HEADERS = re.compile(r"Date|Age|Via|Cf-Ray|X-(Timer|Served-By|Cache.*|.*Request-Id|Amz-Cf-.*)")


@define
class Exchange:
    """One request and its outcome: `error` alone if nothing came, and `error` after a body that was cut off."""

    method: str
    url: str
    status: int = 0
    headers: dict[str, str] = field(factory=dict)
    content_length: int = -1
    body: list[str] = field(factory=list)
    body_file: str = ""
    error: str = ""


def _side_folder(path: Path) -> Path:
    return path.with_name(path.name + ".files")


def _label(method: str, url: str) -> str:
    """What a request is known by: the same with any credentials, or with none."""
    base, _, query = redact(url.partition("#")[0]).replace(f"://{MASK}@", "://").partition("?")
    kept = "&".join(pair for pair in query.split("&") if not pair.endswith(f"={MASK}"))
    return f"{method} {base}{kept and '?' + kept}"


class _Recorder:
    def __init__(self, path: Path, upstream: Transport) -> None:
        self._path, self._upstream = path, upstream
        self._folder = _side_folder(path)
        self._secrets = Secrets()
        self.exchanges: list[Exchange] = []
        self._new_files: list[Path] = []

    def __call__(self, request: Request) -> Response:
        self._secrets.learn_named(request.headers)
        self._secrets.learn_url(request.url)
        self._secrets.learn_used(os.environ, " ".join([request.url, *request.headers.values()]))
        exchange = Exchange(request.method, request.url)
        try:
            response = self._upstream(request)
            exchange.status, exchange.content_length = response.status_code, response.content_length
            exchange.headers = {
                name: value for name, value in response.headers.items() if not _VOLATILE_HEADERS.fullmatch(name)
            }
            if request.download and response.status_code == 200:
                return evolve(response, body=self._store(exchange, response.chunks()))
            body = response.read()
        except TransportError as error:
            exchange.error = cause_of(error)
            self.exchanges.append(exchange)
            raise
        if re.search("[\0\udc80-\udcff]", text := to_text(body)):
            return evolve(response, body=b"".join(self._store(exchange, iter([body]))))
        exchange.body = [text]
        self.exchanges.append(exchange)
        return evolve(response, body=body)

    def __reduce__(self) -> NoReturn:
        raise InputError("a recording is made by one process, so it can't be combined with more jobs")

    def _store(self, exchange: Exchange, chunks: Iterator[bytes]) -> Iterator[bytes]:
        """Pass a body on, and keep it in a side file."""
        self._folder.mkdir(exist_ok=True)
        digest, partial, failure = hashlib.sha256(), self._folder / f".{os.urandom(6).hex()}", None
        with replacing(partial) as file:
            try:
                for chunk in chunks:
                    digest.update(chunk)
                    file.write(chunk)
                    yield chunk
            except TransportError as error:
                exchange.error, failure = cause_of(error), error
        exchange.body_file = digest.hexdigest()
        if not (stored := self._folder / exchange.body_file).exists():
            self._new_files.append(stored)
        partial.replace(stored)
        self.exchanges.append(exchange)
        if failure:
            raise failure

    def _entry(self, exchange: Exchange) -> dict[str, Any]:
        """Masking comes last, since a token can be in a response before any request shows it to be one."""
        mask = self._secrets.mask
        entry = {
            "method": exchange.method,
            "url": self._secrets.redact(exchange.url),
            "status": exchange.status,
            "headers": redact_headers({name: mask(value) for name, value in sorted(exchange.headers.items())}),
            "content_length": exchange.content_length,
            "body": re.findall(r"[^\n]*\n|[^\n]+", mask("".join(exchange.body))),
            "body_file": exchange.body_file,
            "error": self._secrets.redact(exchange.error),
        }
        return {key: value for key, value in entry.items() if value != -1 and (value or key == "content_length")}

    def save(self) -> None:
        def request_of(entry: dict[str, Any]) -> tuple[str, str]:
            return entry["url"], entry["method"]

        entries = []
        for _, group in groupby(sorted(map(self._entry, self.exchanges), key=request_of), request_of):
            answers = list(group)
            # Replay repeats the last answer anyway.
            while len(answers) > 1 and answers[-1] == answers[-2]:
                answers.pop()
            entries += answers
        text = json.dumps({"format": FORMAT, "exchanges": entries}, indent=2, ensure_ascii=False)
        with replacing(self._path) as file:
            file.write(text.encode(errors="backslashreplace") + b"\n")
        needed = {exchange.body_file for exchange in self.exchanges}
        self._new_files = [
            file for file in self._folder.glob("*") if _DIGEST.fullmatch(file.name) and file.name not in needed
        ]

    def tidy(self) -> None:
        """Remove the side files that no saved recording refers to."""
        for file in self._new_files:
            file.unlink()
        with suppress(OSError):
            self._folder.rmdir()


@contextmanager
def record(path: str | os.PathLike[str], http: Transport | None = None) -> Iterator[Transport]:
    """Give a transport that asks `http`, or the real network, and write what it saw to `path` at the end.

    If the block fails, a recording that is already there stays as it is.
    """
    check_writable(path)
    with closing(System(http=http)) as system, ExitStack() as stack:
        recorder = _Recorder(Path(path), system.http)
        stack.callback(recorder.tidy)
        try:
            yield recorder
        except Exception:
            if recorder.exchanges and not os.path.exists(path):
                recorder.save()
            raise
        recorder.save()


class _Replay:
    is_repeatable = True

    def __init__(self, path: Path) -> None:
        self._path = path
        grouped: dict[str, list[Exchange]] = {}
        for exchange in _read(path):
            grouped.setdefault(_label(exchange.method, exchange.url), []).append(exchange)
        self._answers = grouped
        self._times_asked: Counter[str] = Counter()
        # A token that was part of a path, or of a parameter with a harmless name, matches any other.
        self._masked = {
            re.compile(re.sub(rf"{MASK}(?!\\-)", "[^/?&]*", re.escape(f"{exchanges[0].method} {url}"))): label
            for label, exchanges in grouped.items()
            if MASK in (url := exchanges[0].url.partition("#")[0])
        }

    def from_the_start(self) -> "_Replay":
        fresh = copy(self)
        fresh._times_asked = Counter()
        return fresh

    def __call__(self, request: Request) -> Response:
        label = _label(request.method, request.url)
        if label not in self._answers:
            asked = f"{request.method} {request.url.partition('#')[0]}"
            label = next((known for pattern, known in self._masked.items() if pattern.fullmatch(asked)), label)
        if label not in self._answers:
            raise unmatched(f"the recording {self._path} has no answer to", label, self._answers)
        answers = self._answers[label]
        exchange = answers[min(self._times_asked[label], len(answers) - 1)]
        self._times_asked[label] += 1
        if not exchange.status:
            raise TransportError(exchange.error)
        return Response(exchange.status, self._body(exchange), exchange.headers, content_length=exchange.content_length)

    def _body(self, exchange: Exchange) -> Iterator[bytes]:
        if exchange.body_file:
            digest, file = hashlib.sha256(), _side_folder(self._path) / exchange.body_file
            for chunk in file_chunks(file):
                digest.update(chunk)
                yield chunk
            if digest.hexdigest() != exchange.body_file:
                raise InputError(f"the recording {self._path} is damaged: {file} does not match its name")
        yield "".join(exchange.body).encode(errors="replace")
        if exchange.error:
            raise TransportError(exchange.error)


def replay(path: str | os.PathLike[str]) -> Transport:
    """A transport that answers from a recording, and never from the network."""
    return _Replay(Path(path))


def _read(path: Path) -> list[Exchange]:
    import cattrs

    try:
        data = read_json(path.read_bytes(), f"the recording {path} is damaged: it")
    except OSError as error:
        raise InputError(f"cannot read the recording {path}: {os_cause(error)}") from None
    version = data.get("format") if isinstance(data, dict) else None
    if isinstance(version, int) and version > FORMAT:
        raise InputError(f"the recording {path} has the newer format {version}; this vfox-sdk reads format {FORMAT}")

    def exactly(value: Any, kind: type) -> Any:
        if type(value) is not kind:
            raise TypeError
        return value

    converter = cattrs.Converter(forbid_extra_keys=True)
    converter.register_structure_hook(str, exactly)
    converter.register_structure_hook(int, exactly)
    try:
        if version != FORMAT or not isinstance(data.get("exchanges"), list):
            raise ValueError('it needs a "format" and a list of "exchanges"')
        exchanges = converter.structure(data["exchanges"], list[Exchange])
        for exchange in exchanges:
            if not (exchange.status or exchange.error):
                raise ValueError(f"{exchange.url} has no status")
            if (name := exchange.body_file) and not (_DIGEST.fullmatch(name) and (_side_folder(path) / name).is_file()):
                raise ValueError(f"its side file {name} is missing")
    except (cattrs.BaseValidationError, ValueError) as error:
        problem = str(error) if isinstance(error, ValueError) else cattrs.transform_error(error, "exchanges")[0]
        raise InputError(f"the recording {path} is damaged: {problem}") from None
    return exchanges
