"""The rule `printed-list`."""

import re
from collections.abc import Iterator

from ..evidence import Evidence, Problem
from ..rule import INSTALLING_KINDS, rule

# Only the start of a long output is kept.
_PLENTY = 50
# A version without what stands before it, as in `demo-v1.2`, and without the end of a sentence.
_FROM_A_DIGIT = re.compile(r"\d(?:[\w.+-]*\w)?")


@rule(
    "printed-list",
    "warning",
    why="The host prints the list itself, so each version shows twice, and a script that reads the list breaks.",
    fix="Return the versions, and print none of them.",
    wrong="""
        -- hooks/available.lua
        function PLUGIN:Available()
            local names = require("releases").names()
            print(table.concat(names, " "))
            return require("releases").entries(names)
        end
    """,
    right="""
        -- hooks/available.lua
        function PLUGIN:Available()
            local names = require("releases").names()
            print("found " .. #names .. " versions")
            return require("releases").entries(names)
        end
    """,
    needs=("listing",),
    needs_upstream=True,
    kinds=INSTALLING_KINDS,
)
def find(evidence: Evidence) -> Iterator[Problem]:
    """The listing hook prints most of its versions.

    A line about its progress, or about one version, is fine. So is mise's `log.debug`.
    """
    for call in (call for call in evidence.listings if call.printed):
        words = set(_FROM_A_DIGIT.findall(call.printed.decode(errors="replace")))
        printed = len(words.intersection(_FROM_A_DIGIT.findall(" ".join(call.versions))))
        if (
            printed >= _PLENTY
            or (printed > 2 and 2 * printed > len(call.versions))
            or printed == len(call.versions) > 1
        ):
            yield Problem("it prints the versions that it lists", call)
