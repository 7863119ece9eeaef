"""The upstream as all the calls share it: an answer that came once is not asked for again."""

from time import monotonic

from attrs import evolve

from ...lua.supervisor import OnCallersThread
from ...model.errors import TransportError, UnmatchedError
from ...system.cassettes import from_the_start
from ...system.http import FinalRefusal, Refusal, Request, Response, Transport, cause_of
from .excerpts import Excerpts

_REQUEST_SECONDS = 30.0
_WORTH_ANOTHER_TRY = (408, 429)

_Answer = Response | TransportError | UnmatchedError


class Upstream:
    """Each call sees the same upstream from its start: its Nth ask of a request gets the Nth answer."""

    def __init__(self, http: Transport) -> None:
        restarted = from_the_start(http)
        self._http = OnCallersThread(restarted)
        # A recording may hold several good answers to one request. Anything else is asked again only after a failure.
        self._is_recording = restarted is not http
        self._answers: dict[tuple[str, str], list[_Answer]] = {}
        # The seconds spent waiting for it, which no deadline counts.
        self.waited = 0.0
        self.excerpts = Excerpts()
        # In a worker, only the answers that have come already can be given.
        self.is_closed = False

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

    def has_answered(self, request: Request) -> bool:
        """Whether some call has made this request already."""
        return bool(self._answers_to(request))

    def _answers_to(self, request: Request) -> list[_Answer]:
        # What a GET has answered serves for HEAD too.
        return self._answers.get(("GET", request.url)) or self._answers.setdefault((request.method, request.url), [])

    def _fetch(self, request: Request) -> _Answer:
        if self.is_closed:
            raise LookupError(request)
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
