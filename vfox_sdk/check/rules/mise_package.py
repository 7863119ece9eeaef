"""The rule `mise-package`."""

from collections.abc import Iterator

from ...hosts.mise.release import RELEASE
from ..evidence import Evidence, Problem
from ..rule import rule

_IGNORED = {
    "headers": "Use a URL that needs no headers, or download the file in PostInstall.",
    "addition": "Download the addition in PostInstall.",
}


@rule(
    "mise-package",
    "error",
    why="mise refuses or ignores this part of PreInstall's result.",
    fix="Give an http(s) `url`, or leave the key out and do the work in PostInstall.",
    wrong="""
        -- hooks/pre_install.lua
        function PLUGIN:PreInstall(ctx)
            return { version = ctx.version, url = "https://example.com/demo-" .. ctx.version .. ".zip", sha256 = "" }
        end
    """,
    right="""
        -- hooks/pre_install.lua
        function PLUGIN:PreInstall(ctx)
            return { version = ctx.version, url = "https://example.com/demo-" .. ctx.version .. ".zip" }
        end
    """,
    needs=("install",),
    needs_upstream=True,
    hosts=("mise",),
    kinds=("tool",),
)
def find(evidence: Evidence) -> Iterator[Problem]:
    """PreInstall's result has an empty checksum, an empty or local `url`, `headers` or an `addition`.

    mise fails on the first two, and ignores the others. It also leaves a `.7z` or a `.tar.zst` packed.
    """
    for call in evidence.packages:
        keys = call.result_keys
        if not call.downloads and "url" in keys:
            yield Problem(f"{RELEASE} fails on an empty or a local url", call)
        for name in ("sha256", "sha512", "sha1", "md5"):
            if call.downloads and keys.get(name) == "blank":
                message = f"{RELEASE} takes an empty {name} for a checksum, which never matches"
                yield Problem(message, call, fix="Give nil where there is no checksum.")
        for name, fix in _IGNORED.items():
            if keys.get(name) == "value":
                yield Problem(f"{RELEASE} ignores the {name}", call, severity="warning", fix=fix)
        is_left_packed = call.result.url.endswith((".7z", ".tar.zst", ".tzst"))
        if is_left_packed and "PostInstall" not in evidence.record.definitions:
            fix = "Choose a .tar.gz, .tar.xz, .tar.bz2 or .zip, or unpack it in PostInstall."
            yield Problem(f"{RELEASE} does not unpack this format ({call.result.url})", call, fix=fix)
