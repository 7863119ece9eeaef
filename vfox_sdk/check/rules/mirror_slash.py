"""The rule `mirror-slash`."""

import re
from collections.abc import Iterator

from ...observe import Call
from ...observe.answers import MIRROR_URL
from ..evidence import Evidence, Problem
from ..rule import INSTALLING_KINDS, rule

# After a prefix for whole URLs, a scheme, or a host that is given a port, no slash is due.
_IS_NO_PATH = re.compile("(https?)?:")


@rule(
    "mirror-slash",
    "warning",
    why="Users write a mirror both with and without a final slash, and many servers answer 404 to `//`.",
    fix='Strip the final slashes with `gsub("/+$", "")`, and then join the path with one.',
    wrong="""
        -- hooks/pre_install.lua
        function PLUGIN:PreInstall(ctx)
            local base = os.getenv("DEMO_MIRROR") or "https://example.com"
            return { version = ctx.version, url = base .. "/demo-" .. ctx.version .. ".zip" }
        end
    """,
    right="""
        -- hooks/pre_install.lua
        function PLUGIN:PreInstall(ctx)
            local base = (os.getenv("DEMO_MIRROR") or "https://example.com"):gsub("/+$", "")
            return { version = ctx.version, url = base .. "/demo-" .. ctx.version .. ".zip" }
        end
    """,
    needs=("mirrors",),
    needs_upstream=True,
    kinds=INSTALLING_KINDS,
)
def find(evidence: Evidence) -> Iterator[Problem]:
    """A mirror variable works only with a final slash, or only without one.

    Each variable that the plugin reads is set to a made-up mirror, which the check answers itself.
    """
    for call in evidence.calls("mirrors"):
        assert call.mirror
        name, value = call.mirror.variable, call.mirror.url
        for url in (url for url in call.urls if url.startswith(MIRROR_URL)):
            rest = url.removeprefix(MIRROR_URL)
            if value.endswith("/") and rest.startswith("//"):
                yield _problem(evidence, call, f"a final slash in {name} is doubled ({url})")
            elif rest[:1] not in ("", "/", "?", "#") and not _IS_NO_PATH.match(rest):
                yield _problem(evidence, call, f"without a final slash, {name} runs into the path ({url})")


def _problem(evidence: Evidence, call: Call, message: str) -> Problem:
    """It is placed where the source names the variable."""
    assert call.mirror
    mentions = (code.place for code in evidence.program.find("string") if code.string == call.mirror.variable)
    return Problem(message, call, next(mentions, call.definition))
