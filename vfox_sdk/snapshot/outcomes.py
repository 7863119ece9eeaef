"""Which outcomes a test may expect, and in what form."""

import json
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

from ..model.credentials import MASK, is_credential
from ..model.results import Package
from ..observe import Call
from .choosing import Chosen
from .lua_text import FIRST_ITEM
from .trials import Outcome

# As in `support/text.lua`.
_CAUSE = "<cause>"
_FIRST_KEYS = (FIRST_ITEM, "name", "version", "key", "url", "write", "error", "result", "commands", "effects")


class Expectation(NamedTuple):
    """What one call must give."""

    chosen: Chosen
    outcome: Outcome


def settle(chosen: Chosen, outcome: Outcome, reordered: Outcome) -> Expectation | str:
    """What to expect of a call, or why nothing can be. `reordered` is its outcome when chance goes the other way."""
    call = chosen.call
    if "unanswered" in outcome:
        return f"its request {outcome['unanswered']} differs from run to run"
    if "crash" in outcome:
        return f"it crashes: {outcome['crash']}"
    if call.is_conclusive and not _agrees(call, outcome):
        return "its outcome depends on the machine or the date"
    differing = [key for key in {**outcome, **reordered} if outcome.get(key) != reordered.get(key)]
    if differing:
        field = differing[0]
        if len(differing) > 1 or field == "commands" or not _same_items(outcome.get(field), reordered.get(field)):
            return f"its outcome depends on the order of a JSON object's keys, which is random on {call.host.name}"
        outcome = outcome | {"any_order": field}
    if "error" in outcome and call.error_kind in ("module", "exit") and _CAUSE not in outcome["error"]:
        outcome = outcome | {"error": _CAUSE}
    return Expectation(chosen, outcome)


def _agrees(call: Call, outcome: Outcome) -> bool:
    """Whether the test's made-up machine gives what the host's own modules gave."""
    if bool(call.error) != ("error" in outcome):
        return False
    result = outcome.get("result") or {}
    if isinstance(call.result, Package):
        # A masked answer can give a masked URL.
        url = result.get("url", "")
        return not call.result.url.startswith("http") or MASK in url or url == call.result.url
    listed = result.get("versions", ()) if isinstance(result, dict) else result
    return not call.versions or len(listed) == len(call.versions)


def _same_items(one: Any, other: Any) -> bool:
    def items(values: Iterable[Any]) -> list[str]:
        return sorted(json.dumps(value, sort_keys=True) for value in values)

    return isinstance(one, list) and isinstance(other, list) and items(one) == items(other)


def masked(value: Any, redact: Callable[[str], str]) -> Any:
    """A copy without credentials, and with the keys of each table in one order."""
    if isinstance(value, str):
        return redact(value)
    if isinstance(value, list):
        return [masked(item, redact) for item in value]
    if not isinstance(value, Mapping):
        return value
    copied = {}
    for key in sorted(value, key=lambda key: (_FIRST_KEYS.index(key) if key in _FIRST_KEYS else len(_FIRST_KEYS), key)):
        item = value[key]
        # The name of a variable says whether its value is a secret.
        name = value.get("key", "") if key == "value" else "" if key == "key" else key
        is_secret = isinstance(item, str) and bool(name) and is_credential(name, item)
        copied[redact(key)] = MASK if is_secret else masked(item, redact)
    return copied
