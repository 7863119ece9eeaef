"""From the observed calls to what the test expects of each."""

from collections.abc import Iterable, Iterator
from typing import Any

from ..model.errors import PluginError
from ..observe import HostRecord, Observations
from .cases import without_repeats
from .choosing import Chosen, LeftOut, case_name, choose_calls
from .masking import Masks
from .observing import Inputs
from .outcomes import Expectation, settle
from .trials import Staging


def load_settings(observations: Observations, inputs: Inputs) -> dict[str, Any]:
    """What the test gives `snapshot.load`. Of the variables that were passed on, it has those that the plugin read."""
    first = observations.records[0]
    assert first.metadata
    settings: dict[str, Any] = {"name": first.metadata.name, "platform": str(first.loading.platform)}
    read = {pair for record in observations.records for call in record.calls for pair in call.variables_read.items()}
    if env := dict(read.intersection(inputs.env.items())):
        settings["env"] = env
    if inputs.options:
        settings["options"] = inputs.options
    return settings


def find_expectations(
    observations: Observations, staging: Staging, settings: dict[str, Any], masks: Masks
) -> tuple[list[Expectation], list[str]]:
    """What each call of the test must give, and the notes on the calls that are left out."""
    expectations: list[Expectation] = []
    left_out: list[LeftOut] = []
    for record in observations.records:
        settled = list(_on_host(record, staging, settings, masks))
        found = [each for each in settled if isinstance(each, Expectation)]
        left_out += (each for each in settled if isinstance(each, LeftOut))
        if not found:
            problem = f"no call on {record.host.name} can be tested; run `vfox-sdk plugin check` to see why"
            raise PluginError("\n".join([problem, *_notes(left_out, masks), "No snapshot was written."]))
        expectations += without_repeats(found)

    notes = _notes(left_out, masks)
    if unordered := next((each.chosen for each in expectations if "any_order" in each.outcome), None):
        notes.append(f"the order that {unordered.name} gives is random on {unordered.call.host.name}, so any passes")
    return expectations, notes


def _on_host(
    record: HostRecord, staging: Staging, settings: dict[str, Any], masks: Masks
) -> Iterator[Expectation | LeftOut]:
    calls: list[Chosen] = []
    for choice in choose_calls(record):
        if isinstance(choice, Chosen):
            calls.append(choice._replace(name=masks.text(choice.name), given=masks.data(choice.given)))
        else:
            yield choice
    outcomes = reordered = staging.outcomes(record.host, settings, calls)
    if record.host.reverse_order:
        reordered = staging.outcomes(record.host, settings, calls, reversed_order=True)
    for each in settle(calls, outcomes, reordered):
        yield each._replace(outcome=masks.data(each.outcome)) if isinstance(each, Expectation) else each


def _notes(left_out: Iterable[LeftOut], masks: Masks) -> list[str]:
    """One line for each reason. A call that only varies another's made-up commands or files is no loss."""
    by_reason: dict[str, list[LeftOut]] = {}
    for each in left_out:
        if each.call.stage != "variants":
            by_reason.setdefault(each.reason, []).append(each)
    notes = []
    for reason, (first, *others) in by_reason.items():
        more = f" and {len(others)} more" if others else ""
        notes.append(masks.text(f"left out {case_name(first.call)} on {first.call.platform}{more}: {reason}"))
    return notes
