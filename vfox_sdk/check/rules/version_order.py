"""The rule `version-order`."""

import re
from collections import Counter
from collections.abc import Iterator

from ...model.prereleases import is_prerelease
from ...observe import Call
from ...observe.versions import flavour, numbers
from ..calls import distinct_listings, latest_version
from ..evidence import Evidence, Problem
from ..rule import INSTALLING_KINDS, rule

_PRERELEASE_NOTE = re.compile(r"(?i)\b(pre-?release|beta|alpha|nightly|unstable)\b")
_BACKEND_FIX = "Sort by number with the oldest first, as mise expects of a backend, and drop repeats."
_COMPARED_NUMBERS = 8


@rule(
    "version-order",
    "error",
    why="No host sorts the list, so `latest` installs whatever stands in the place of the newest.",
    fix="Sort by number, newest stable first, break ties, and drop repeats.",
    wrong="""
        -- hooks/available.lua
        function PLUGIN:Available()
            local names = require("releases").names()
            table.sort(names, function(a, b)
                return a < b
            end)
            return require("releases").entries(names)
        end
    """,
    right="""
        -- hooks/available.lua
        local function sort_key(version)
            return (version:gsub("%d+", function(digits)
                return ("0"):rep(9 - #digits) .. digits
            end))
        end

        function PLUGIN:Available()
            local names = require("releases").names()
            table.sort(names, function(a, b)
                return sort_key(a) > sort_key(b)
            end)
            return require("releases").entries(names)
        end
    """,
    needs=("listing", "reordered"),
    needs_upstream=True,
    kinds=INSTALLING_KINDS,
)
def find(evidence: Evidence) -> Iterator[Problem]:
    """`latest` is not the newest stable version, or the list is out of order, has repeats, or changes by chance.

    Builds of different vendors or editions may be listed in groups. A fault that leaves `latest` right is a warning.
    """
    for calls in distinct_listings(evidence.listings):
        for problem in _problems(calls[0]):
            fix = _BACKEND_FIX if calls[0].tool else None
            yield from (problem._replace(source=call, fix=fix) for call in calls)
    for call in evidence.calls("reordered"):
        if call.reversed_order:
            yield from _changes_by_chance(call)


def _problems(call: Call) -> Iterator[Problem]:
    stable = [version for version in call.versions if not is_prerelease(version) and numbers(version)]
    if not stable:
        return
    latest = latest_version(call)
    if latest and (is_prerelease(latest) or _is_noted_as_prerelease(call, latest)):
        where = "is newest in the list" if call.tool else "comes first"
        yield Problem(f"`{latest}` {where}, so `latest` installs a prerelease", call)
    yield from _out_of_order(call, stable)
    if repeated := [version for version, times in Counter(call.versions).items() if times > 1]:
        yield Problem(f"`{repeated[0]}` is listed more than once", call, severity="warning")


def _is_noted_as_prerelease(call: Call, version: str) -> bool:
    if call.hook != "Available":
        return False
    note = next(release.note for release in call.result if release.version == version)
    return bool(_PRERELEASE_NOTE.search(note)) and not all(_PRERELEASE_NOTE.search(each.note) for each in call.result)


def _out_of_order(call: Call, stable: list[str]) -> Iterator[Problem]:
    # Padded, so that 1.2 and 1.2.0 are the same.
    ranks = {version: (numbers(version) + (0,) * _COMPARED_NUMBERS)[:_COMPARED_NUMBERS] for version in stable}
    comes = "comes after" if call.tool else "comes before"
    previous: dict[str, str] = {}
    for version in stable:
        kind = flavour(version)
        earlier = previous.get(kind, version)
        previous[kind] = version
        if ranks[version] > ranks[earlier]:
            first = stable[0]
            newest = max((each for each in stable if flavour(each) == flavour(first)), key=ranks.__getitem__)
            if ranks[newest] > ranks[first]:
                yield Problem(f"`{first}` {comes} the newest version, `{newest}`", call)
            else:
                yield Problem(f"`{earlier}` {comes} the newer `{version}`", call, severity="warning")
            return


def _changes_by_chance(call: Call) -> Iterator[Problem]:
    assert call.baseline
    for position, (one, other) in enumerate(zip(call.baseline.versions, call.versions, strict=False), 1):
        if one != other:
            example = f"entry {position} is {one} or {other}"
            message = f"the order depends on chance ({example}): {call.host.name} walks a JSON object's keys at random"
            yield Problem(message, call.baseline, severity="error" if position == 1 else "warning")
            return
