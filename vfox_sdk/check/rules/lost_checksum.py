"""The rule `lost-checksum`."""

from collections.abc import Iterator

from ...observe import Probe
from ..evidence import Evidence, Problem
from ..published_checksums import PublishedChecksums
from ..rule import rule


@rule(
    "lost-checksum",
    "warning",
    why="The download is installed unverified, although the plugin has fetched its checksum.",
    fix="Look the checksum up by the very name of the file that is downloaded, and return it. If it should be there "
    "and is not, raise an `error`.",
    wrong="""
        -- hooks/pre_install.lua
        function PLUGIN:PreInstall(ctx)
            local file = "demo-" .. ctx.version .. ".zip"
            local sums = require("releases").fetch("https://example.com/SHA256SUMS")
            -- In a pattern, the hyphen of the file's name is no hyphen.
            local digest = sums:match("(%x+)  " .. file)
            return { version = ctx.version, url = "https://example.com/" .. file, sha256 = digest }
        end
    """,
    right="""
        -- hooks/pre_install.lua
        function PLUGIN:PreInstall(ctx)
            local file = "demo-" .. ctx.version .. ".zip"
            local sums = require("releases").fetch("https://example.com/SHA256SUMS")
            local digest = sums:match("(%x+)  " .. file:gsub("%p", "%%%0")) or error("no checksum for " .. file)
            return { version = ctx.version, url = "https://example.com/" .. file, sha256 = digest }
        end
    """,
    needs=("install",),
    reads=("inputs",),
    needs_upstream=True,
    kinds=("tool",),
)
def find(evidence: Evidence) -> Iterator[Problem]:
    """PreInstall gives no checksum, although an answer that it got has one for that very file.

    The answer may be a list or table of checksums, JSON by file or by platform, or the file's own `.sha256`. With
    `--probe`, the check also asks for the latter where the plugin uses one for other downloads. A file with no
    published checksum is fine.
    """
    published = PublishedChecksums()
    for call in evidence.packages:
        # The checksums may be fetched on the other platforms alone.
        alike = [other for other in evidence.packages if other.version == call.version]
        exchanges = list({each.request.url: each for other in alike for each in other.exchanges}.values())
        used = {digest.lower() for other in alike for _, digest in other.host.checksums(other.result) if digest}
        for package in (package for package in call.downloads if not package.checksum):
            sources = [
                each.request.url
                for each in exchanges
                if published.has(each, package.url, package.version)
                or (package is call.result and published.has_for_platform(each, call.platform, used))
            ]
            sources += [each.url for each in evidence.record.probes if _is_own_file(each, package.url)]
            if sources:
                name = package.url.rpartition("/")[2]
                yield Problem(f"`{name}` gets no checksum, although the upstream has one ({sources[0]})", call)


def _is_own_file(probe: Probe, download_url: str) -> bool:
    is_found = probe.looks_for == "checksum" and probe.status == 200 and not probe.is_page
    return is_found and probe.url.startswith(download_url + ".")
