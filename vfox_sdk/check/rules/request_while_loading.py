"""The rule `request-while-loading`."""

from collections.abc import Iterator

from ..evidence import Evidence, Problem
from ..rule import rule


@rule(
    "request-while-loading",
    "error",
    why="The host loads the plugin for every new shell, which then waits for the network, or fails without it.",
    fix="Move the request into the hook that needs it.",
    wrong="""
        -- hooks/available.lua
        local releases = require("releases")
        local names = releases.names()

        function PLUGIN:Available()
            return releases.entries(names)
        end
    """,
    right="""
        -- hooks/available.lua
        local releases = require("releases")

        function PLUGIN:Available()
            return releases.entries(releases.names())
        end
    """,
    reads=("loading",),
)
def find(evidence: Evidence) -> Iterator[Problem]:
    """A request is made while the plugin loads.

    Code outside a function runs each time that the host starts the plugin, whichever hook it is about to call.
    """
    loading = evidence.record.loading
    for exchange in loading.exchanges[:1]:
        yield Problem(f"`{exchange.request.url}` is requested while it loads", loading, exchange.place)
