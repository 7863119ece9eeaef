"""The Python side of `vfox.test`."""

from time import perf_counter

from ..lua.vm import PartServices, Raise, Vm
from ..system.http import Refusal, Request, Response
from .results import CaseResult

PART = "testing/vfox_test"


class Services(PartServices):
    def __init__(self, vm: Vm) -> None:
        super().__init__(vm)
        self.cases: list[CaseResult] = []
        self._case_started = perf_counter()

    def use_handler(self) -> None:
        self.system.http = self._ask_handler

    def _ask_handler(self, request: Request) -> Response:
        status, text, *headers = self.vm.call(PART, "handle", request.method, request.url, request.headers)
        if status == "broken":
            raise Raise(text, "module")
        if status == "refused":
            raise Refusal(text)
        return Response(status, text, headers[0])

    def report_case(self, name: str, failure: str | bool) -> None:
        started, self._case_started = self._case_started, perf_counter()
        self.cases.append(CaseResult(name, failure if isinstance(failure, str) else None, self._case_started - started))
