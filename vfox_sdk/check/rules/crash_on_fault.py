"""The rule `crash-on-fault`."""

from collections.abc import Iterator

from ...model.errors import DeadlineError, ResultError
from ...observe import Call
from ..evidence import Evidence, Problem
from ..outages import by_place, fault_causes
from ..rule import rule


@rule(
    "crash-on-fault",
    "error",
    why="When the upstream fails, users see a Lua fault in place of the cause.",
    fix="Check `err`, `status_code` and the decoded value in turn, and raise an `error` that names the URL.",
    wrong="""
        -- hooks/available.lua
        function PLUGIN:Available()
            local response = require("http").get({ url = "https://example.com/versions.json" })
            return require("releases").entries(require("json").decode(response.body))
        end
    """,
    right="""
        -- hooks/available.lua
        function PLUGIN:Available()
            local url = "https://example.com/versions.json"
            local response, err = require("http").get({ url = url })
            if err or response.status_code ~= 200 then
                error(url .. ": " .. (err or "HTTP " .. response.status_code))
            end
            local names = require("json").decode(response.body)
            if type(names) ~= "table" or #names == 0 then
                error(url .. " is not a list of versions")
            end
            return require("releases").entries(names)
        end
    """,
    needs=("faults",),
    needs_upstream=True,
)
def find(evidence: Evidence) -> Iterator[Problem]:
    """A hook crashes when a request fails.

    Each request is failed in turn, and then all at once: by a refused connection, HTTP 403, 404 and 500, an empty body,
    an HTML error page, and JSON that is cut off.
    """
    for calls in by_place(filter(_crashes_of_it, evidence.calls("faults")), lambda call: call.error_place):
        yield Problem(f"it crashes ({fault_causes(calls)}): {calls[0].problem}", calls[0])


def _crashes_of_it(call: Call) -> bool:
    assert call.baseline
    is_new = not (call.baseline.error and call.baseline.error_place == call.error_place)
    return (
        is_new
        and call.verdict == "failed"
        and (call.has_crashed or isinstance(call.error, ResultError | DeadlineError))
    )
