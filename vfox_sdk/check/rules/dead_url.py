"""The rule `dead-url`."""

from collections.abc import Iterator

from ..evidence import Evidence, Problem
from ..rule import INSTALLING_KINDS, rule

# Many servers refuse HEAD itself, or limit its rate.
_SAYS_NOTHING = (403, 405, 429, 501)


@rule(
    "dead-url",
    "error",
    why="The install fails at the download.",
    fix="Build the URL as the upstream names its files, or don't list the version on that platform.",
    wrong="""
        -- hooks/pre_install.lua
        function PLUGIN:PreInstall(ctx)
            return { version = ctx.version, url = "https://example.com/demo_v" .. ctx.version .. ".zip" }
        end
    """,
    right="""
        -- hooks/pre_install.lua
        function PLUGIN:PreInstall(ctx)
            return { version = ctx.version, url = "https://example.com/demo-" .. ctx.version .. ".zip" }
        end
    """,
    needs=("probes",),
    reads=("inputs",),
    needs_upstream=True,
    kinds=INSTALLING_KINDS,
)
def find(evidence: Evidence) -> Iterator[Problem]:
    """A download's URL does not answer.

    That is each URL that PreInstall gives, and each file that a later hook downloads itself.
    """
    for probe in (probe for probe in evidence.record.probes if probe.looks_for == "download"):
        # The call's own error, if it has one, is about something else.
        place = probe.place or probe.call.definition
        if probe.failure:
            yield Problem(f"`{probe.url}` does not answer ({probe.failure})", probe.call, place, "warning")
        elif probe.status >= 400 and probe.status not in _SAYS_NOTHING:
            message = f"`{probe.url}` answers HTTP {probe.status}"
            yield Problem(message, probe.call, place, "error" if probe.status < 500 else "warning")
