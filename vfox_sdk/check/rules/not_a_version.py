"""The rule `not-a-version`."""

import re
from collections.abc import Iterator, Sequence

from ...model.prereleases import is_prerelease
from ...observe import Call
from ...observe.versions import numbers
from ..calls import distinct_listings, latest_version
from ..code.expressions import Code
from ..evidence import Evidence, Problem
from ..rule import INSTALLING_KINDS, rule

# A plugin may list these on purpose, for the newest stable version.
_CHANNELS = ("latest", "stable", "current", "lts", "release")


@rule(
    "not-a-version",
    "error",
    why="`latest` installs this entry, which is no release of the tool.",
    fix="List only names that start with a digit, or put the other names after the numbered versions.",
    wrong="""
        -- hooks/available.lua
        function PLUGIN:Available()
            local releases, names = require("releases"), {}
            for name in releases.fetch("https://example.com/files.txt"):gmatch("demo%-([%w.]+)%.zip") do
                table.insert(names, name)
            end
            return releases.entries(names)
        end
    """,
    right="""
        -- hooks/available.lua
        function PLUGIN:Available()
            local releases, names = require("releases"), {}
            for name in releases.fetch("https://example.com/files.txt"):gmatch("demo%-(%d[%w.]*)%.zip") do
                table.insert(names, name)
            end
            return releases.entries(names)
        end
    """,
    needs=("listing",),
    needs_upstream=True,
    kinds=INSTALLING_KINDS,
)
def find(evidence: Evidence) -> Iterator[Problem]:
    """The first entry of the list is a word while others are versions, or each entry starts with the tool's name.

    A loose pattern has usually matched a heading or another file. A channel such as `stable` is fine if the
    plugin's source puts it there.
    """
    for calls in distinct_listings(evidence.listings):
        latest = latest_version(calls[0])
        if _all_have_name(calls[0].versions, calls[0].tool or evidence.record.loading.result.name):
            message = f"each entry starts with the tool's name, so no number matches (`{calls[0].versions[0]}`)"
            yield from (Problem(message, call, fix="List the version alone.") for call in calls)
        elif latest and _is_word(latest, calls[0].versions) and not _is_meant(evidence, calls[0], latest):
            yield from (Problem(f"`{latest}` comes first, and is no version", call) for call in calls)


def _all_have_name(listed: Sequence[str], tool: str) -> bool:
    named = re.compile(rf"(?i)({re.escape(tool)}|{re.escape(tool.rpartition('/')[2])})[-_@/:= ]+v?\d")
    return bool(tool) and all(map(named.match, listed))


def _is_word(entry: str, listed: Sequence[str]) -> bool:
    """A word may have a digit, as `sha256` has, but no dotted number. `version-order` reports a prerelease."""
    others = [each for each in listed if each != entry]
    if is_prerelease(entry) or not any(map(numbers, others)):
        return False
    are_most_dotted = 2 * sum(len(numbers(each)) > 1 for each in others) > len(others)
    has_other_form = are_most_dotted and bool(re.fullmatch(r"(?![vV]\d)[A-Za-z_-]+\d+[A-Za-z_-]*", entry))
    return not numbers(entry) or has_other_form


def _is_meant(evidence: Evidence, listing: Call, entry: str) -> bool:
    """Whether the source makes an entry of a channel. One that also comes from the upstream may only be tested for."""
    if entry.lower() not in _CHANNELS:
        return False
    mentions = [code.parent for code in evidence.program.find("string") if code.string == entry]
    if any(entry.encode() in each.response.read() for each in listing.exchanges if each.response):
        return any(each.key == "version" or _is_in_listing(each, listing) for each in mentions)
    return any(each.kind != "binary" for each in mentions)


def _is_in_listing(code: Code, listing: Call) -> bool:
    """Whether it is no comparison, and stands in a file that the listing is made in."""
    files = {place.file for place in (listing.definition, *(each.place for each in listing.exchanges)) if place}
    return code.kind != "binary" and code.file.name in files
