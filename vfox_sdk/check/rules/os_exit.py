"""The rule `os-exit`."""

from collections.abc import Iterator

from ..evidence import HEALTHY_STAGES, Evidence, Problem
from ..rule import FAILURES, rule


@rule(
    "os-exit",
    "error",
    why="`os.exit` ends the host itself, with no message and no clean-up.",
    fix="Raise an `error` that names the cause.",
    wrong="""
        -- hooks/post_install.lua
        function PLUGIN:PostInstall()
            if os.execute("make install") ~= 0 then
                os.exit(1)
            end
        end
    """,
    right="""
        -- hooks/post_install.lua
        function PLUGIN:PostInstall()
            if os.execute("make install") ~= 0 then
                error("make install failed")
            end
        end
    """,
    reads=(*HEALTHY_STAGES, "faults"),
    replaces=FAILURES,
)
def find(evidence: Evidence) -> Iterator[Problem]:
    """A hook calls `os.exit`.

    Only a call that the check reaches counts, be it on an unsupported platform or after a request or a command fails.
    """
    for call in evidence.record.calls:
        if call.error_kind == "exit" and call.label != "control" and call.stage != "contrasts":
            yield Problem("it calls os.exit", call)
