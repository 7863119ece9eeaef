"""The rule `unescaped-version`."""

from collections.abc import Iterator
from urllib.parse import urlsplit

from ..evidence import Evidence, Problem
from ..rule import INSTALLING_KINDS, rule


@rule(
    "unescaped-version",
    "warning",
    why="A server that needs `%2B` takes a bare `+` for a space, so that download fails.",
    fix="Escape the version in each URL, with one function.",
    wrong="""
        -- hooks/pre_install.lua
        function PLUGIN:PreInstall(ctx)
            local escaped = ctx.version:gsub("%+", "%%2B")
            return { version = ctx.version, url = "https://example.com/demo-" .. escaped .. ".zip" }
        end
        -- hooks/post_install.lua
        function PLUGIN:PostInstall(ctx)
            local sdk = ctx.sdkInfo.demo
            local url = "https://example.com/demo-docs-" .. sdk.version .. ".zip"
            assert(not require("http").download_file({ url = url }, sdk.path .. "/docs.zip"))
        end
    """,
    right="""
        -- hooks/pre_install.lua
        function PLUGIN:PreInstall(ctx)
            local escaped = ctx.version:gsub("%+", "%%2B")
            return { version = ctx.version, url = "https://example.com/demo-" .. escaped .. ".zip" }
        end
        -- hooks/post_install.lua
        function PLUGIN:PostInstall(ctx)
            local sdk = ctx.sdkInfo.demo
            local url = "https://example.com/demo-docs-" .. sdk.version:gsub("%+", "%%2B") .. ".zip"
            assert(not require("http").download_file({ url = url }, sdk.path .. "/docs.zip"))
        end
    """,
    needs=("contrasts",),
    kinds=INSTALLING_KINDS,
)
def find(evidence: Evidence) -> Iterator[Problem]:
    """The `+` of a version is escaped in one URL, and not in another of the same server.

    Where the source escapes anything and no listed version has a `+`, one is made up.
    """
    for life in (life for life in evidence.record.lives if life.trial.label == "plus"):
        version = life.trial.version
        urls = {url: (call, call.definition) for call in life.calls for url in call.urls}
        urls |= {each.request.url: (call, each.place) for call in life.calls for each in call.exchanges}
        urls |= {url: (call, run.place) for call in life.calls for run in call.commands for url in run.downloads}
        strict_servers = {urlsplit(url).netloc for url in urls if version.replace("+", "%2B").lower() in url.lower()}
        for url, (call, place) in urls.items():
            if version in url and urlsplit(url).netloc in strict_servers:
                yield Problem(f"the `+` of a version is not escaped here, as it is elsewhere ({url})", call, place)
