"""Gather the expectations of all hosts and platforms into cases, so that each fact is written once."""

import json
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from .outcomes import Expectation


class Case(NamedTuple):
    """One hook with one input. Each of `expect` is an outcome with its platforms, and its host unless it is for all."""

    name: str
    hook: str
    given: dict[str, Any]
    expect: list[dict[str, Any]]


def _key(value: Any) -> str:
    return json.dumps(value, sort_keys=True)


def without_repeats(expectations: Iterable[Expectation]) -> Iterator[Expectation]:
    """Less those of the later hooks that only repeat another version's, or the same call's under other conditions."""
    seen = set()
    for each in expectations:
        call, version = each.chosen.call, each.chosen.given.get("version")
        if call.stage not in ("lifecycle", "variants") or call.hook in ("PreUse", "ParseLegacyFile"):
            yield each
            continue
        outcome = _key(each.outcome).replace(version, "") if version else _key(each.outcome)
        key = (call.host.name, call.hook, call.tool, call.platform, outcome)
        if key not in seen:
            seen.add(key)
            yield each


def gather_cases(expectations: Iterable[Expectation], hosts: Sequence[str]) -> list[Case]:
    """The cases, with those of one hook together."""
    groups: dict[tuple[str, str], list[Expectation]] = {}
    for each in expectations:
        groups.setdefault((each.chosen.name, _key(each.chosen.given)), []).append(each)

    cases: dict[str, Case] = {}
    for (name, _), group in groups.items():
        first = group[0].chosen
        # One name can cover several inputs, such as a version whose note differs by platform.
        for qualifier in (
            "",
            f", as on {first.call.platform}",
            f", as on {first.call.host.name} {first.call.platform}",
        ):
            if name + qualifier not in cases:
                break
        while name + qualifier in cases:
            qualifier += ", again"
        cases[name + qualifier] = Case(name + qualifier, first.call.hook, first.given, _merge(group, hosts))
    hooks = list(dict.fromkeys(case.hook for case in cases.values()))
    return sorted(cases.values(), key=lambda case: hooks.index(case.hook))


def _merge(group: list[Expectation], hosts: Sequence[str]) -> list[dict[str, Any]]:
    """One entry for each outcome, or for each outcome and host where the hosts differ."""
    outcomes, hosts_by_outcome = {}, dict[tuple[str, str], dict[str, None]]()
    for each in group:
        call, key = each.chosen.call, _key(each.outcome)
        outcomes[key] = each.outcome
        hosts_by_outcome.setdefault((key, str(call.platform)), {})[call.host.name] = None

    platforms: dict[tuple[str, str], list[str]] = {}
    for (key, platform), its_hosts in hosts_by_outcome.items():
        for host in [""] if len(its_hosts) == len(hosts) else its_hosts:
            platforms.setdefault((key, host), []).append(platform)
    return [{**({"host": host} if host else {}), "on": on, **outcomes[key]} for (key, host), on in platforms.items()]
