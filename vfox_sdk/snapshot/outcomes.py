"""Which outcomes a test may expect."""

import json
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from ..model.credentials import MASK
from ..model.results import Package
from .choosing import Chosen, LeftOut
from .observe import Call

# A call's outcome, as `support/calls.lua` gives it.
Outcome = dict[str, Any]

# As in `support/text.lua`.
_CAUSE = "<cause>"


class Expectation(NamedTuple):
    """What one call must give."""

    chosen: Chosen
    outcome: Outcome


def settle(
    calls: Sequence[Chosen], outcomes: list[Outcome], reordered: list[Outcome]
) -> Iterator[Expectation | LeftOut]:
    """What to expect of each call, or why nothing can be. In `reordered`, chance went the other way."""
    dated = _dated_versions(calls, outcomes)
    for chosen, outcome, other in zip(calls, outcomes, reordered, strict=True):
        if dated.intersection([chosen.call.version, *chosen.given.get("installed", ())]):
            yield LeftOut(chosen.call, "its version changes with the date")
        else:
            yield _settle(chosen, outcome, other)


def _listed(outcome: Outcome) -> list[str]:
    """The versions in the outcome of a listing hook."""
    result = outcome.get("result", [])
    if isinstance(result, dict):
        return list(result.get("versions", ()))
    return [dict(release).get("version", "") for release in result]


def _dated_versions(calls: Sequence[Chosen], outcomes: list[Outcome]) -> set[str]:
    """The versions that were listed today, and are not when the clock stands still: a nightly's, say."""
    dated = set()
    for chosen, outcome in zip(calls, outcomes, strict=True):
        if chosen.call.stage == "listing" and len(listed := _listed(outcome)) == len(chosen.call.versions):
            dated |= set(chosen.call.versions).difference(listed)
    return dated


def _settle(chosen: Chosen, outcome: Outcome, reordered: Outcome) -> Expectation | LeftOut:
    call = chosen.call
    if "unanswered" in outcome:
        return LeftOut(call, "its request depends on the machine, the date or chance")
    if "crash" in outcome:
        return LeftOut(call, f"it crashes, and `vfox-sdk plugin check` may say why: {outcome['crash']}")
    if not call.guess and not _agrees(call, outcome):
        return LeftOut(call, "its outcome depends on the machine or the date")
    if outcome != reordered:
        field, *others = (key for key in {**outcome, **reordered} if outcome.get(key) != reordered.get(key))
        # Replies go to commands in order, so only other lists can be taken in any order.
        if others or field == "commands" or not _same_items(outcome.get(field), reordered.get(field)):
            return LeftOut(
                call, f"it depends on the order of a JSON object's keys, which is random on {call.host.name}"
            )
        outcome = outcome | {"any_order": field}
    if "error" in outcome and call.error_kind in ("module", "exit") and _CAUSE not in outcome["error"]:
        outcome = outcome | {"error": _CAUSE}
    return Expectation(chosen, outcome)


def _agrees(call: Call, outcome: Outcome) -> bool:
    """Whether the test's made-up machine gives what the host's own modules gave."""
    if bool(call.error) != ("error" in outcome):
        return False
    if isinstance(call.result, Package) and call.result.url.startswith("http"):
        url = (outcome.get("result") or {}).get("url", "")
        # A masked answer can give a masked URL, and the query may hold the time.
        return MASK in url or url.partition("?")[0] == call.result.url.partition("?")[0]
    return not call.versions or len(_listed(outcome)) == len(call.versions)


def _same_items(one: Any, other: Any) -> bool:
    def items(values: Iterable[Any]) -> list[str]:
        return sorted(json.dumps(value, sort_keys=True) for value in values)

    return isinstance(one, list) and isinstance(other, list) and items(one) == items(other)
