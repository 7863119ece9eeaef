"""Observe what the selected rules need, run them, and report."""

import os
from collections.abc import Iterable, Mapping
from contextlib import ExitStack

from ..hosts import HOST_NAMES, Host, find_kind
from ..model.errors import InputError
from ..model.text import StrPath
from ..observe import observe
from ..plugin.folders import plugin_directory, relative_name
from ..plugin.settings import SETTINGS_FILE, choose_hosts, read_settings
from ..system.http import Transport
from .evidence import Evidence
from .findings import Found, as_findings, without_silenced
from .gaps import Gaps
from .grid import make_grid
from .report import CheckReport
from .rule import Rule
from .rules import RULES


def check_plugin(
    path: StrPath,
    *,
    hosts: Iterable[str] | None = None,
    tools: Iterable[str] = (),
    http: Transport | None = None,
    env: Mapping[str, str] | Iterable[str] | None = None,
    offline: bool = False,
    replay: StrPath | None = None,
    record: StrPath | None = None,
    mise: bool = False,
    probe: bool = False,
    select: Iterable[str] = (),
    ignore: Iterable[str] = (),
    versions: int = 6,
    strict: bool = False,
    timeout: float = 40.0,
) -> CheckReport:
    """Look for a plugin's faults. The options are those of `plugin check`, and each wins over `vfox-sdk.toml`.

    `mise` means both hosts. `tools` are what to ask a backend plugin for. `env` gives the variables that the plugin
    sees, or the names of those to pass on. Left out, `http` is the network.
    """
    directory = plugin_directory(path)
    settings = read_settings(directory)
    selected = _known_rules(_names(select), "")
    ignored = _known_rules(_names(ignore), "")
    ignored_in_file = _known_rules(settings.ignore, f"{os.path.join(directory, SETTINGS_FILE)}: ")
    if not ignored and not selected:
        ignored = ignored_in_file

    chosen_hosts = _choose_hosts(directory, [*_names(hosts or ()), *(HOST_NAMES if mise else ())], selected)
    host_names = [host.name for host in chosen_hosts]
    candidates = selected or [rule for rule in RULES.values() if probe or not rule.needs_probes]
    rules = [rule for rule in candidates if rule not in ignored and set(rule.hosts) <= set(host_names)]
    active = [rule for rule in rules if not (offline and rule.needs_upstream)]
    tools = _names(tools) or settings.tools
    if not tools and find_kind(directory) == "backend" and any(rule.needs_upstream for rule in active):
        raise InputError(
            "which tool should this backend be asked for? Pass --tool NAME, "
            f'or write tools = ["NAME"] in {SETTINGS_FILE}, or pass --offline to skip the rules that need one'
        )
    if not isinstance(env, Mapping):
        env = {name: os.environ[name] for name in _names(env or ()) if name in os.environ}

    with ExitStack() as stack:
        observations = observe(
            directory,
            chosen_hosts,
            http=_open_upstream(stack, http, replay, record) if not offline else None,
            offline=offline,
            env=env,
            platforms=settings.platforms,
            tools=tools,
            stages={stage for rule in active for stage in (*rule.needs, *rule.reads)},
            sample_size=versions,
            timeout=timeout,
            allow_excerpts=True,
        )

    found, gaps = [], Gaps(observations)
    for evidence in (Evidence(observations, record) for record in observations.records):
        for rule in (rule for rule in rules if _applies(rule, evidence)):
            gaps.add(rule, evidence)
            if rule in active:
                found += [Found(rule, evidence, problem) for problem in rule.find(evidence)]
    found = without_silenced(found, directory)
    replay_options = ["--replay", relative_name(os.path.abspath(replay), directory)] if replay else []
    return CheckReport(
        findings=as_findings(found, ["--offline"] if offline else replay_options),
        grid=make_grid(observations, found),
        skipped=gaps.skipped,
        upstream_error=gaps.upstream_error,
        strict=strict,
        incomplete=tuple(gaps.incomplete),
        unrecorded=gaps.unrecorded,
        hosts=tuple(host_names),
    )


def _names(given: Iterable[str]) -> list[str]:
    return [given] if isinstance(given, str) else list(given)


def _known_rules(ids: Iterable[str], origin: str) -> list[Rule]:
    for rule_id in ids:
        if rule_id not in RULES:
            raise InputError(f"{origin}unknown rule {rule_id!r}; the rules are {', '.join(RULES)}")
    return [rule for rule in RULES.values() if rule.id in ids]


def _choose_hosts(directory: str, asked: list[str], selected: list[Rule]) -> tuple[Host, ...]:
    """Selecting a rule about one host brings that host along, unless the caller has named the hosts."""
    names = [host.name for host in choose_hosts(directory, asked)]
    for rule in selected:
        missing = [name for name in rule.hosts if name not in names]
        if missing and asked:
            raise InputError(f"the rule {rule.id} needs --host {missing[0]}")
        names += missing
    return choose_hosts(directory, names)


def _open_upstream(
    stack: ExitStack, http: Transport | None, replay: StrPath | None, record: StrPath | None
) -> Transport | None:
    if not replay and not record:
        return http
    from ..system import recording

    source = recording.replay(replay) if replay else http
    return stack.enter_context(recording.record(record, source)) if record else source


def _applies(rule: Rule, evidence: Evidence) -> bool:
    kind = find_kind(evidence.directory)
    return kind in rule.kinds and rule.hosts[:1] in ((), (evidence.host.name,))
