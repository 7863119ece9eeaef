"""The Python side of `vfox.test`."""

from ..lua.vm import PartServices, Raise
from ..system.web.http import Refusal, Request, Response

PART = "testing/vfox_test"


class Services(PartServices):
    """What `vfox_test.lua` asks of Python."""

    def use_handler(self) -> None:
        """From now on, the test's own handler answers every request."""
        self.system.http = self._ask_handler

    def _ask_handler(self, request: Request) -> Response:
        status, text, *headers = self.vm.call(PART, "handle", request.method, request.url, dict(request.headers))
        if status == "broken":
            raise Raise(text, "module")
        if status == "refused":
            raise Refusal(text)
        return Response(status, text, headers[0])
