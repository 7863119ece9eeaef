"""The rule `unknown-version`."""

from collections.abc import Iterator

from ...model.errors import ResultError
from ...observe import Call
from ...observe.versions import numbers
from ..evidence import Evidence, Problem
from ..rule import INSTALLING_KINDS, rule


@rule(
    "unknown-version",
    "warning",
    why="A mistyped version fails late and obscurely, or installs something else.",
    fix="Raise an `error` that names the version.",
    wrong="""
        -- hooks/pre_install.lua
        function PLUGIN:PreInstall(ctx)
            for _, name in ipairs(require("releases").names()) do
                if name == ctx.version then
                    return { version = name, url = "https://example.com/demo-" .. name .. ".zip" }
                end
            end
            return {}
        end
    """,
    right="""
        -- hooks/pre_install.lua
        function PLUGIN:PreInstall(ctx)
            for _, name in ipairs(require("releases").names()) do
                if name == ctx.version then
                    return { version = name, url = "https://example.com/demo-" .. name .. ".zip" }
                end
            end
            error("demo has no version " .. ctx.version)
        end
    """,
    needs=("inputs",),
    needs_upstream=True,
    kinds=INSTALLING_KINDS,
)
def find(evidence: Evidence) -> Iterator[Problem]:
    """A version that does not exist gets no clear error.

    Building a URL with no request is fine, since the download will say that it is missing.
    """
    for call in evidence.calls("inputs"):
        if call.label == "unknown" and call.verdict != "stopped" and (outcome := _outcome(call)):
            yield Problem(f"given a version that does not exist, it {outcome}", call)


def _outcome(call: Call) -> str | None:
    if call.has_crashed:
        return f"crashes ({call.problem})"
    package = call.result if call.hook == "PreInstall" else None
    lacks_version = isinstance(call.error, ResultError) and call.error.path == "version"
    if lacks_version or (package and not package.version):
        return "gives a package with no version, and no error"
    if package and numbers(package.version) != numbers(call.version):
        return f"installs `{package.version}`"
    if package and call.exchanges and not call.failed_exchanges:
        return "asks the upstream, and accepts it all the same"
    return None
