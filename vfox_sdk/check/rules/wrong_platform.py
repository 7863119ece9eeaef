"""The rule `wrong-platform`."""

from collections.abc import Iterator

from ...observe import Call
from ...observe.platforms import is_emulated, other_platform
from ..evidence import Evidence, Problem
from ..rule import rule


@rule(
    "wrong-platform",
    "error",
    why="The download is built for another system or processor.",
    fix="Map `RUNTIME.osType` and `RUNTIME.archType` through a table, and raise an `error` for the rest.",
    wrong="""
        -- hooks/pre_install.lua
        function PLUGIN:PreInstall(ctx)
            local file = "demo-" .. ctx.version .. "-" .. RUNTIME.osType .. "-x64.zip"
            return { version = ctx.version, url = "https://example.com/" .. file }
        end
    """,
    right="""
        -- hooks/pre_install.lua
        local PROCESSORS = { amd64 = "x64", arm64 = "aarch64" }

        function PLUGIN:PreInstall(ctx)
            local processor = PROCESSORS[RUNTIME.archType] or error("demo has no build for " .. RUNTIME.archType)
            local file = "demo-" .. ctx.version .. "-" .. RUNTIME.osType .. "-" .. processor .. ".zip"
            return { version = ctx.version, url = "https://example.com/" .. file }
        end
    """,
    needs=("install",),
    reads=("inputs",),
    needs_upstream=True,
    kinds=("tool",),
)
def find(evidence: Evidence) -> Iterator[Problem]:
    """The download's URL names another platform.

    One URL for all platforms is fine, and so is a universal build. macOS and Windows on ARM can run Intel builds: it is
    a warning if macOS never gets another, unless `--probe` finds that there is none.
    """
    astray = {call: other for call in evidence.packages if (other := other_platform(call.result.url, call.platform))}
    wrong = {call: other for call, other in astray.items() if not is_emulated(call.result.url, call.platform)}
    for call, other in astray.items():
        if call in wrong:
            yield Problem(f"the URL names `{other}` ({call.result.url})", call)
        elif other not in wrong.values() and call.platform.os == "darwin" and _is_always_emulated(evidence, call):
            message = f"every URL names `{other}`, which needs emulation ({call.result.url})"
            yield Problem(message, call, severity="warning")


def _is_always_emulated(evidence: Evidence, call: Call) -> bool:
    """Once probes have looked for native builds, `emulated-build` knows better."""
    if any(probe.looks_for == "native build" for probe in evidence.record.probes):
        return False
    others = (each for each in evidence.packages if each.platform == call.platform)
    return all(is_emulated(each.result.url, each.platform) for each in others)
