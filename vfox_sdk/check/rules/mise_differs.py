"""The rule `mise-differs`."""

from collections.abc import Hashable, Iterator
from itertools import zip_longest

from ...hosts.mise.release import RELEASE
from ...observe import Call, Stage
from ...observe.trial import UNLISTED
from ..evidence import Evidence, Problem
from ..rule import rule

_COMPARED_STAGES: tuple[Stage, ...] = ("listing", "install", "lifecycle")
_DIFFERENCES = {
    "json": "a JSON null is true and keeps its slot, so test types and not truth",
    "http": "header names are in lower case",
    "html": "`text` gives the first match's markup, `each` counts from 0, and `find` searches only the first match",
    "vfox.strings": "`trim` strips a suffix",
}


@rule(
    "mise-differs",
    "error",
    why="The users of one host get another result than those of the other, or none.",
    fix="On mise `pairs` has another order, so sort what you collect with it.",
    wrong="""
        -- hooks/available.lua
        function PLUGIN:Available()
            local releases, names = require("releases"), {}
            for _, release in ipairs(require("json").decode(releases.fetch("https://example.com/releases.json"))) do
                if not release.withdrawn then
                    table.insert(names, release.name)
                end
            end
            return releases.entries(names)
        end
    """,
    right="""
        -- hooks/available.lua
        function PLUGIN:Available()
            local releases, names = require("releases"), {}
            for _, release in ipairs(require("json").decode(releases.fetch("https://example.com/releases.json"))) do
                if type(release.withdrawn) ~= "string" then
                    table.insert(names, release.name)
                end
            end
            return releases.entries(names)
        end
    """,
    needs=("lifecycle",),
    needs_upstream=True,
    hosts=("vfox", "mise"),
    kinds=("tool",),
    replaces=("always-refuses", "hook-error", "not-installable"),
)
def find(evidence: Evidence) -> Iterator[Problem]:
    """The same call has another result on mise than on vfox.

    Both engines run the plugin against the same answers. The versions, the URL and checksum, and the variables are
    compared, and whether a hook fails.
    """
    mise = evidence.record_of("mise")
    assert mise
    on_mise = {_inputs(call): call for call in mise.calls_in(*_COMPARED_STAGES) if not call.turn}
    for call in evidence.calls(*_COMPARED_STAGES):
        other = on_mise.get(_inputs(call))
        if not other or call.verdict != "finished" or other.verdict == "stopped" or call.label == UNLISTED:
            continue
        if other.error:
            yield Problem(f"it works on vfox, and fails on {RELEASE} ({other.problem})", other, fix=_advice(evidence))
        elif call.missing_files or other.missing_files:
            continue
        elif difference := _first_difference(_essence(call), _essence(other)):
            yield Problem(f"its result is another on {RELEASE} ({difference})", other, fix=_advice(evidence))


def _inputs(call: Call) -> Hashable:
    return call.hook, call.platform, call.version, call.label, call.legacy_file


def _essence(call: Call) -> list[str]:
    """The part of a result that both hosts use, without the folders that differ."""
    if call.hook == "PreInstall" and call.result:
        return [call.result.url.replace(call.root, ""), *(call.result.checksum or ())]
    path = call.context.get("path", call.root)
    # `pairs` may give variables in any order, and only that of the entries of one key matters.
    by_key = sorted(call.sets, key=lambda variable: variable.key)
    settings = (f"{each.key}={each.value}".replace(path, "SDK").replace(call.root, "") for each in by_key)
    return [*call.versions, *settings]


def _first_difference(on_vfox: list[str], on_mise: list[str]) -> str | None:
    for one, other in zip_longest(on_vfox, on_mise, fillvalue="nothing"):
        if one != other:
            return f"{one} on vfox, {other} on mise"
    return None


def _advice(evidence: Evidence) -> str:
    used = {module for module, _ in evidence.program.requires}
    differences = [f"in `{module}`, {words}" for module, words in _DIFFERENCES.items() if module in used]
    return "Allow for how mise differs: " + "; ".join([*differences, "`pairs` has another order"]) + "."
