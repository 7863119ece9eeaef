"""The upstream as all the calls share it: an answer that came once is not asked for again."""

import os
from time import monotonic

from attrs import evolve

from ..lua.supervisor import OnCallersThread
from ..model.errors import TransportError, UnmatchedError
from ..system.cassettes import from_the_start
from ..system.web.http import FinalRefusal, Refusal, Request, Response, Transport, cause_of, file_chunks
from .excerpts import Excerpts

_REQUEST_SECONDS = 30.0
_WORTH_ANOTHER_TRY = (408, 429)

_Answer = Response | TransportError | UnmatchedError


class Upstream:
    """Each call sees the same upstream from its start: its Nth ask of a request gets the Nth answer."""

    def __init__(self, http: Transport, scratch: str) -> None:
        restarted = from_the_start(http)
        self._http = OnCallersThread(restarted)
        # A recording may hold several good answers to one request. Anything else is asked again only after a failure.
        self._is_recording = restarted is not http
        self._answers: dict[tuple[str, str], list[_Answer]] = {}
        # The seconds spent waiting for it, which no deadline counts.
        self.waited = 0.0
        self.excerpts = Excerpts()
        # Each real download, without its body, and the file that has the body.
        self._downloads: dict[str, tuple[Response, str]] = {}
        self._scratch = scratch
        self.bytes_downloaded = 0

    def ask(self, request: Request, earlier_asks: int = 0) -> Response:
        """The answer to a request that the same call has made `earlier_asks` times before."""
        answers = self._answers_to(request)
        if not answers or (earlier_asks >= len(answers) and (self._is_recording or _may_change(answers[-1]))):
            answers.append(self._fetch(request))
        answer = answers[min(earlier_asks, len(answers) - 1)]
        if isinstance(answer, TransportError):
            raise (FinalRefusal if isinstance(answer, FinalRefusal) else Refusal)(cause_of(answer))
        if isinstance(answer, UnmatchedError):
            raise UnmatchedError(str(answer))
        return answer

    def download(self, request: Request) -> Response:
        """The answer to a request for a package, which may be too large to hold in memory."""
        if request.url not in self._downloads:
            response, path = self._http(request), os.path.join(self._scratch, f"download-{len(self._downloads)}")
            with open(path, "wb") as file:
                self.bytes_downloaded += sum(map(file.write, response.chunks()))
            self._downloads[request.url] = evolve(response, body=b""), path
        response, path = self._downloads[request.url]
        return evolve(response, body=file_chunks(path))

    def gave_text(self, url: str) -> bool:
        """Whether a download starts as no archive and no compiled program does."""
        with open(self._downloads[url][1], "rb") as file:
            return b"\0" not in file.read(1024)

    def has_answered(self, request: Request) -> bool:
        """Whether some call has made this request already."""
        return bool(self._answers_to(request))

    def _answers_to(self, request: Request) -> list[_Answer]:
        # What a GET has answered serves for HEAD too.
        return self._answers.get(("GET", request.url)) or self._answers.setdefault((request.method, request.url), [])

    def _fetch(self, request: Request) -> _Answer:
        started = monotonic()
        try:
            response = self._http(evolve(request, timeout=_REQUEST_SECONDS))
            return evolve(response, body=response.read())
        except (TransportError, UnmatchedError) as error:
            return error
        finally:
            self.waited += monotonic() - started


def _may_change(answer: _Answer) -> bool:
    if isinstance(answer, Response):
        return answer.status_code >= 500 or answer.status_code in _WORTH_ANOTHER_TRY
    return isinstance(answer, TransportError)
