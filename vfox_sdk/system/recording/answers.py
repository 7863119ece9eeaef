"""What an upstream answered during a run, before any masking."""

import hashlib
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from attrs import field, frozen

from ...model import limits
from ...model.errors import TransportError
from ..web.http import Headers, Request, Response, Transport, checked_response, file_chunks

# They change with every request, and would bury a real change in a diff.
VOLATILE_HEADERS = re.compile(r"Date|Age|Via|Cf-Ray|X-(Timer|Served-By|Cache.*|.*Request-Id|Amz-Cf-.*)")


class Spool:
    """A private folder for bodies, each under its SHA-256. Nothing unmasked is written beside the recording."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.files: dict[str, Path] = {}

    def add(self, chunks: Iterable[bytes]) -> Path:
        """Keep a body, and give its file."""
        digest = hashlib.sha256()
        partial = self._folder / os.urandom(8).hex()
        with partial.open("wb") as file:
            for chunk in chunks:
                digest.update(chunk)
                file.write(chunk)
        name = digest.hexdigest()
        if name not in self.files:
            self.files[name] = partial.replace(self._folder / name)
        return self.files[name]


@frozen
class Answer:
    """A response that can be given again, or the failure in its place. A download's body is in the spool."""

    status: int = 0
    headers: Headers = field(factory=Headers)
    content_length: int = -1
    body: bytes | Path = b""
    failure: TransportError | None = None

    def give(self) -> Response:
        """Answer as the upstream did."""
        if self.failure and not self.status:
            raise self.failure
        body = self.body if isinstance(self.body, bytes) and not self.failure else self._chunks()
        return Response(self.status, body, self.headers, content_length=self.content_length)

    def _chunks(self) -> Iterator[bytes]:
        yield from [self.body] if isinstance(self.body, bytes) else file_chunks(self.body)
        if self.failure:
            raise self.failure


class Asked(NamedTuple):
    """A request, with its answers in the order in which they came."""

    request: Request
    answers: list[Answer]


def ask(upstream: Transport, request: Request, spool: Spool) -> Answer:
    """Send a request, and read all of its answer."""
    try:
        response = checked_response(upstream(request))
    except TransportError as error:
        return Answer(failure=error)
    is_download = request.download and response.status_code == 200
    failure: TransportError | None = None

    def until_failure() -> Iterator[bytes]:
        nonlocal failure
        try:
            yield from response.chunks(limits.DOWNLOAD_SIZE if is_download else limits.BODY_SIZE)
        except TransportError as error:
            failure = error

    body = spool.add(until_failure()) if is_download else b"".join(until_failure())
    return Answer(response.status_code, response.headers, response.content_length, body, failure)
