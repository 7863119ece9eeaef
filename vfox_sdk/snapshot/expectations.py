"""From the observed calls to what the test expects of each."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from ..model.errors import PluginError
from .cases import Case, gather_cases, without_repeats
from .choosing import Chosen, LeftOut, case_name, choose_calls
from .folder import Contents
from .masking import Masks
from .observe import Observations
from .observing import Inputs
from .outcomes import Expectation, Outcome, settle
from .rendering import expectation_files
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


class Draft(NamedTuple):
    """A test that has yet to be run, with the number of its calls and the notes on those that are left out."""

    cases: list[Case]
    calls: int
    files: Contents
    notes: list[str]


class Drafts:
    """Makes the chosen calls as the test will, and drafts the test from their outcomes."""

    def __init__(self, observations: Observations, staging: Staging, settings: dict[str, Any], masks: Masks) -> None:
        self._staging, self._settings, self._masks = staging, settings, masks
        self._hosts = [record.host for record in observations.records]
        self._calls: dict[str, list[Chosen]] = {host.name: [] for host in self._hosts}
        self._not_chosen: dict[str, list[LeftOut]] = {host.name: [] for host in self._hosts}
        for record in observations.records:
            for choice in choose_calls(record):
                if isinstance(choice, Chosen):
                    masked = choice._replace(name=masks.text(choice.name), given=masks.data(choice.given))
                    self._calls[record.host.name].append(masked)
                else:
                    self._not_chosen[record.host.name].append(choice)
        self._outcomes = staging.outcomes(settings, self._calls)

    def ignoring_chance(self) -> Draft:
        """The test, if no outcome depends on an order that a host leaves to chance."""
        return self._draft(self._outcomes)

    def allowing_for_chance(self) -> Draft:
        """A test that holds in the opposite order too. This makes the calls again, in that order."""
        calls = {host.name: self._calls[host.name] for host in self._hosts if host.reverse_order}
        return self._draft(self._outcomes | self._staging.outcomes(self._settings, calls, reversed_order=True))

    def _draft(self, reordered: Mapping[str, list[Outcome]]) -> Draft:
        masks = self._masks
        expectations: list[Expectation] = []
        left_out: list[LeftOut] = []
        for host_name, calls in self._calls.items():
            settled = list(settle(calls, self._outcomes[host_name], reordered[host_name]))
            found = [each for each in settled if isinstance(each, Expectation)]
            left_out += self._not_chosen[host_name]
            left_out += (each for each in settled if isinstance(each, LeftOut))
            if not found:
                problem = f"no call on {host_name} can be tested; run `vfox-sdk plugin check` to see why"
                raise PluginError("\n".join([problem, *_notes(left_out, masks), "No snapshot was written."]))
            expectations += without_repeats(each._replace(outcome=masks.data(each.outcome)) for each in found)

        notes = _notes(left_out, masks)
        if unordered := next((each.chosen for each in expectations if "any_order" in each.outcome), None):
            host_name = unordered.call.host.name
            notes.append(f"the order that {unordered.name} gives is random on {host_name}, so any passes")
        cases = gather_cases(expectations, list(self._calls))
        return Draft(cases, len(expectations), expectation_files(self._settings, cases), notes)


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
