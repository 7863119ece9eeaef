"""The rule `empty-on-fault`."""

from collections.abc import Iterator

from ...observe import Call
from ...observe.trial import LISTING_HOOKS
from ..evidence import Evidence, Problem
from ..outages import by_place, failed_place, fault_causes
from ..rule import INSTALLING_KINDS, rule


@rule(
    "empty-on-fault",
    "error",
    why="An outage looks like a tool with no versions, or with nonsense for versions, and the host caches that list.",
    fix="Raise an `error` when the request fails, the status is not 200, or the page has no version.",
    wrong="""
        -- hooks/available.lua
        function PLUGIN:Available()
            local response = require("http").get({ url = "https://example.com/versions.txt" })
            local entries = {}
            for version in (response and response.body or ""):gmatch("%d+%.%d+%.%d+") do
                table.insert(entries, { version = version })
            end
            return entries
        end
    """,
    right="""
        -- hooks/available.lua
        function PLUGIN:Available()
            local url = "https://example.com/versions.txt"
            local response, err = require("http").get({ url = url })
            if err or response.status_code ~= 200 then
                error(url .. ": " .. (err or "HTTP " .. response.status_code))
            end
            local entries = {}
            for version in response.body:gmatch("%d+%.%d+%.%d+") do
                table.insert(entries, { version = version })
            end
            return #entries > 0 and entries or error(url .. " names no version")
        end
    """,
    needs=("faults",),
    needs_upstream=True,
    kinds=INSTALLING_KINDS,
)
def find(evidence: Evidence) -> Iterator[Problem]:
    """A failed request gives an empty list of versions, or nonsense, and no error.

    The faults are those of `crash-on-fault`. A hook may skip one source that fails, as long as it raises when all do.
    """
    calls = [call for call in evidence.calls("faults") if call.hook in LISTING_HOOKS and call.verdict == "finished"]
    for group in by_place((call for call in calls if not call.versions or _is_nonsense(call)), failed_place):
        nonsense = list(filter(_is_nonsense, group))
        words = "parts of a failed answer as versions" if nonsense else "no version, and raises no error"
        shown = nonsense or group
        yield Problem(f"it lists {words} ({fault_causes(shown)})", shown[0], failed_place(shown[0]))


def _is_nonsense(call: Call) -> bool:
    assert call.baseline
    words = {version for version in call.versions if not any(map(str.isdigit, version))}
    return bool(words.difference(call.baseline.versions))
