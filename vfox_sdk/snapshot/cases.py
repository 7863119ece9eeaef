"""The file of a snapshot's cases. What hosts and platforms agree on is written once."""

import json
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from ..model.errors import InputError, os_cause
from ..model.platform import parse_platform
from ..model.source_folders import CASES_FILE as CASES_FILE
from ..observe.trial import Trial
from ..system.disk.inputs import read_json
from .conditions import given_of, trial_of

MARK = "Written by `vfox-sdk plugin snapshot`"

_FORMAT = 1
_WIDTH = 120
# The keys of an outcome that say where it holds.
_WHERE = ("host", "on")

# What is expected of each call in a life, by its hook.
Outcomes = Mapping[str, Mapping[str, Any]]


class Run(NamedTuple):
    """One case on one host and platform."""

    case: str
    trial: Trial
    expected: Outcomes


class Cases(NamedTuple):
    """All that the file holds."""

    # The hooks that the plugin had, by host.
    hooks: Mapping[str, Sequence[str]]
    # What the plugin is given beside its settings.
    env: Mapping[str, str]
    options: Mapping[str, Any]
    all_runs: Sequence[Run]

    def runs(self, host_name: str) -> list[Run]:
        """Those on one host."""
        return [run for run in self.all_runs if run.trial.host_name == host_name]


# Reading


def read_cases(directory: str) -> Cases | None:
    """The cases of the plugin in this folder, if it has a snapshot."""
    path = os.path.join(directory, CASES_FILE)
    try:
        with open(path, "rb") as file:
            return parse_cases(file.read(), path)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise InputError(f"cannot read {path}: {os_cause(error)}") from None


def parse_cases(content: bytes, name: str) -> Cases:
    """The cases in a file's content. An `InputError` calls the file by this name."""
    damaged = f"the snapshot {name} is damaged, so take it again"
    data = read_json(content, f"{damaged}: it")
    try:
        if data["format"] > _FORMAT:
            raise InputError(
                f"the snapshot {name} has the newer format {data['format']}; this vfox-sdk reads {_FORMAT}"
            )
        hooks = {host: list(map(str, names)) for host, names in data["hooks"].items()}
        runs = [run for case in data["cases"] for run in _runs_of(case, hooks)]
        if not runs:
            raise InputError(f"{damaged}: it has no cases")
        env = {name: str(value) for name, value in data.get("env", {}).items()}
        return Cases(hooks, env, dict(data.get("options", {})), runs)
    except KeyError as error:
        raise InputError(f"{damaged}: it lacks the key {error}") from None
    except (TypeError, ValueError, AttributeError):
        raise InputError(f"{damaged}: a value has the wrong type") from None


def _runs_of(case: Mapping[str, Any], hosts: Iterable[str]) -> Iterator[Run]:
    for host in [case["host"]] if "host" in case else hosts:
        for platform in case["on"]:
            expected = {
                hook: {key: value for key, value in outcome.items() if key not in _WHERE}
                for hook, outcomes in case["calls"].items()
                for outcome in outcomes
                if outcome.get("host", host) == host and platform in outcome.get("on", [platform])
            }
            yield Run(str(case["name"]), trial_of(case.get("given", {}), host, parse_platform(platform)), expected)


# Writing


def cases_text(cases: Cases) -> bytes:
    """The file's content."""
    groups = _grouped(cases.all_runs, lambda run: [run.case, given_of(run.trial)])
    document = {
        "about": f"{MARK}. To change it, run that again.",
        "format": _FORMAT,
        "hooks": cases.hooks,
        **{key: value for key, value in (("env", cases.env), ("options", cases.options)) if value},
        "cases": [case for runs in groups for case in _cases_of(runs, list(cases.hooks))],
    }
    # What nobody could see in a diff is escaped, and so is a byte that is not UTF-8.
    text = re.sub(
        r"[^\x00-\x7e]",
        lambda each: each[0] if each[0].isprintable() else json.dumps(each[0])[1:-1],
        _laid_out(document, ""),
    )
    return text.encode() + b"\n"


def _grouped(runs: Iterable[Run], key: Any) -> list[list[Run]]:
    groups: dict[str, list[Run]] = {}
    for run in runs:
        groups.setdefault(json.dumps(key(run)), []).append(run)
    return list(groups.values())


def _by_place(runs: list[Run], hosts: list[str]) -> Iterator[tuple[dict[str, Any], list[Run]]]:
    """Where the runs are: at once if that is the same on each of the hosts, and else for one host at a time."""
    of_host = {host: [run for run in runs if run.trial.host_name == host] for host in hosts}
    on = {host: [str(run.trial.platform) for run in own] for host, own in of_host.items()}
    if all(sorted(platforms) == sorted(on[hosts[0]]) for platforms in on.values()):
        yield {"on": on[hosts[0]]}, runs
    else:
        yield from (({"host": host, "on": on[host]}, own) for host, own in of_host.items() if own)


def _cases_of(alike: list[Run], all_hosts: list[str]) -> Iterator[dict[str, Any]]:
    for place, runs in _by_place(alike, all_hosts):
        hosts = [place["host"]] if "host" in place else all_hosts
        calls: dict[str, list[dict[str, Any]]] = {}
        for hook in dict.fromkeys(hook for run in runs for hook in run.expected):
            having = (run for run in runs if hook in run.expected)
            for agreeing in _grouped(having, lambda run, hook=hook: run.expected[hook]):
                for where, _ in _by_place(agreeing, hosts):
                    if len(where["on"]) == len(place["on"]):
                        del where["on"]
                    calls.setdefault(hook, []).append({**where, **agreeing[0].expected[hook]})
        given = given_of(runs[0].trial)
        yield {"name": runs[0].case, **place, **({"given": given} if given else {}), "calls": calls}


def _laid_out(value: Any, indent: str, taken: int = 0) -> str:
    """JSON in which a value has one line if it fits there, after the `taken` columns of its key."""
    line = json.dumps(value, ensure_ascii=False)
    is_case = isinstance(value, dict) and "calls" in value and "name" in value
    if not (value and isinstance(value, dict | list)) or (len(indent) + taken + len(line) < _WIDTH and not is_case):
        return line
    inner = indent + "  "
    if isinstance(value, list):
        return "[\n" + ",\n".join(inner + _laid_out(item, inner) for item in value) + f"\n{indent}]"
    keys = (json.dumps(key, ensure_ascii=False) + ": " for key in value)
    lines = (inner + key + _laid_out(item, inner, len(key)) for key, item in zip(keys, value.values(), strict=True))
    return "{\n" + ",\n".join(lines) + f"\n{indent}}}"
