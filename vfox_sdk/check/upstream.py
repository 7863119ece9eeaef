"""The upstream as a check sees it: each URL is asked for once."""

from time import monotonic

from attrs import evolve

from ..model.errors import TransportError, UnmatchedError
from ..system.http import Refusal, Request, Response, Transport, cause_of


class Upstream:
    def __init__(self, http: Transport) -> None:
        self._http = http
        self._answers: dict[tuple[str, str], Response | str] = {}
        # The seconds spent waiting for it, which no deadline counts.
        self.waited = 0.0

    def ask(self, request: Request) -> Response:
        key = ("GET" if ("GET", request.url) in self._answers else request.method, request.url)
        if key not in self._answers:
            started = monotonic()
            try:
                response = self._http(evolve(request, timeout=30.0))
                self._answers[key] = evolve(response, body=response.read())
            except TransportError as error:
                self._answers[key] = cause_of(error)
            except UnmatchedError as error:
                self._answers[key] = str(error)
            finally:
                self.waited += monotonic() - started
        answer = self._answers[key]
        if isinstance(answer, str):
            raise Refusal(answer)
        return answer
