"""Describe the calls in which the upstream was made to fail."""

from collections.abc import Callable, Iterable

from ..observe import Call, Place


def by_place(calls: Iterable[Call], place_of: Callable[[Call], Place | None]) -> list[list[Call]]:
    """The calls in groups that one change to the plugin would fix."""
    groups: dict[tuple[str, Place | None], list[Call]] = {}
    for call in calls:
        groups.setdefault((call.hook, place_of(call)), []).append(call)
    return list(groups.values())


def failed_place(call: Call) -> Place | None:
    """The line that made the request that failed, or the first of them."""
    assert call.fault
    failed = (each for each in call.exchanges if call.fault.url in (None, each.request.url))
    return next((each.place for each in failed), None)


def fault_causes(calls: list[Call]) -> str:
    """Such as "on HTTP 404, HTTP 500 from https://example.com", for the first URL that failed."""
    faults = [call.fault for call in calls if call.fault]
    names = dict.fromkeys(fault.name for fault in faults if fault.url == faults[0].url)
    return f"on {', '.join(names)} from {faults[0].url or 'every URL'}"
