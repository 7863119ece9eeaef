"""The rule `emulated-build`."""

from collections.abc import Iterator

from ..evidence import Evidence, Problem
from ..rule import rule


@rule(
    "emulated-build",
    "warning",
    why="The tool runs slower, and not at all on a Mac without Rosetta.",
    fix="Fall back to the Intel build only for the versions that have no native one.",
    wrong="""
        -- hooks/pre_install.lua
        function PLUGIN:PreInstall(ctx)
            local processor = RUNTIME.osType == "darwin" and "amd64" or RUNTIME.archType
            local file = "demo-" .. ctx.version .. "-" .. RUNTIME.osType .. "-" .. processor .. ".zip"
            return { version = ctx.version, url = "https://example.com/" .. file }
        end
    """,
    right="""
        -- hooks/pre_install.lua
        function PLUGIN:PreInstall(ctx)
            local file = "demo-" .. ctx.version .. "-" .. RUNTIME.osType .. "-" .. RUNTIME.archType .. ".zip"
            return { version = ctx.version, url = "https://example.com/" .. file }
        end
    """,
    needs=("probes",),
    needs_upstream=True,
    kinds=("tool",),
)
def find(evidence: Evidence) -> Iterator[Problem]:
    """macOS or Windows on ARM gets an Intel build, although the upstream has a native one.

    The check asks for the same URL with `arm64`, `aarch64` and `universal` in it, and for the one that other versions
    suggest. Where old versions get an Intel build, it finds the newest of them, in the sample or not.
    """
    for probe in evidence.record.probes:
        if probe.looks_for == "native build" and probe.status == 200 and not probe.is_page:
            yield Problem(
                f"`{probe.call.version}` gets an Intel build, but a native one exists ({probe.url})", probe.call
            )
