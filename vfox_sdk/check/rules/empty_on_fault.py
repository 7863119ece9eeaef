"""The rule `empty-on-fault`."""

import re
from collections.abc import Iterator

from ...observe import Call
from ...observe.call import NOT_FOUND
from ...observe.trial import LISTING_HOOKS
from ...system.web.outages import is_outage
from ..evidence import Evidence, Problem
from ..outages import by_place, failed_place, fault_causes
from ..paging import is_later_page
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
    It may not skip a later page, and a backend may take a 404 for a tool that does not exist.
    """
    calls = [call for call in evidence.calls("faults") if call.hook in LISTING_HOOKS and call.verdict == "finished"]
    spoilt = (call for call in calls if _is_nonsense(call) or not (call.versions or _lacks_the_tool(call)))
    reported = by_place(spoilt, failed_place)
    for group in reported:
        nonsense = list(filter(_is_nonsense, group))
        words = "parts of a failed answer as versions" if nonsense else "no version, and raises no error"
        shown = nonsense or group
        yield Problem(f"it lists {words} ({fault_causes(shown)})", shown[0], failed_place(shown[0]))
    places = {failed_place(group[0]) for group in reported}
    for group in by_place(filter(_loses_a_page, calls), failed_place):
        if (place := failed_place(group[0])) not in places:
            yield Problem(
                f"it lists only the earlier pages, and raises no error ({fault_causes(group)})", group[0], place
            )


def _lacks_the_tool(call: Call) -> bool:
    failed = call.exchanges[-1] if call.tool and call.exchanges else None
    # The URL may have the name in another case, or with other marks between its parts.
    words = re.findall("[a-z0-9]+", call.tool.lower())
    return bool(failed and failed.status in NOT_FOUND and words and words[-1] in failed.request.url.lower())


def _loses_a_page(call: Call) -> bool:
    """Whether versions are missing after an outage on a later page. A 404 or an empty page may be the list's end."""
    assert call.baseline and call.fault
    failed = next((each for each in call.exchanges if each.request.url == call.fault.url), None)
    if not failed or not is_outage(failed.response) or not 0 < len(call.versions) < len(call.baseline.versions):
        return False
    earlier = call.exchanges[: call.exchanges.index(failed)]
    return any(is_later_page(failed.request.url, each) for each in earlier)


def _is_nonsense(call: Call) -> bool:
    assert call.baseline
    words = {version for version in call.versions if not any(map(str.isdigit, version))}
    return bool(words.difference(call.baseline.versions))
