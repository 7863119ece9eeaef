"""The rule `empty-list`."""

import re
from collections.abc import Iterator

from ...observe import Call
from ..evidence import Evidence, Problem
from ..rule import INSTALLING_KINDS, rule


@rule(
    "empty-list",
    "error",
    why="Users of this platform see a tool with no versions, and are not told why.",
    fix="Use the upstream's own name for this system and processor. If it has no build for them, raise an `error` that "
    "says so.",
    wrong="""
        -- hooks/available.lua
        local releases = require("releases")

        function PLUGIN:Available()
            if RUNTIME.osType == "windows" then
                return {}
            end
            return releases.entries(releases.names())
        end
    """,
    right="""
        -- hooks/available.lua
        local releases = require("releases")

        function PLUGIN:Available()
            if RUNTIME.osType == "windows" then
                error("demo has no build for Windows")
            end
            return releases.entries(releases.names())
        end
    """,
    needs=("install",),
    needs_upstream=True,
    kinds=INSTALLING_KINDS,
)
def find(evidence: Evidence) -> Iterator[Problem]:
    """One platform gets no versions and no error, while others get a list.

    A platform that the install hook refuses by name is not judged, unless `vfox-sdk.toml` declares it.
    """
    listed_tools = {call.tool for call in evidence.listings}
    for call in evidence.record.calls_in("listing"):
        is_empty = not call.versions and call.verdict == "finished" and call.tool in listed_tools
        if is_empty and not _is_refused_by_name(evidence, call):
            yield Problem("it lists no version on this platform, and raises no error", call)


def _is_refused_by_name(evidence: Evidence, listing: Call) -> bool:
    """An install hook that looks the version up in the same empty list refuses too, but not the platform."""
    if evidence.observations.declared_platforms:
        return False
    installs = (call for call in evidence.record.calls_in("install") if call.platform == listing.platform)
    return any(call.verdict == "refused" and not call.exchanges and not _names_version(call) for call in installs)


def _names_version(call: Call) -> bool:
    return call.version in call.problem and not re.search("(?i)platform|support", call.problem)
