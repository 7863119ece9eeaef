"""Observe what the selected rules need, run them, and report."""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from ..hosts import HOST_NAMES, Host, find_kind
from ..model.errors import InputError
from ..model.hooks import PluginKind
from ..model.text import StrPath
from ..observe import Observations, observe
from ..plugin.folders import plugin_directory, relative_name
from ..plugin.settings import SETTINGS_FILE, choose_hosts, read_settings
from ..system.programs.commands import Commands
from ..system.transports import choose_transport, note_upstream_down
from ..system.web.http import Transport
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
    options: Mapping[str, Any] | None = None,
    http: Transport | None = None,
    commands: Commands | None = None,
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
    sees, or the names of those to pass on. Left out, `http` is the network. With `commands`, such as `shell`, the
    newest version goes through its life for real, once on each host.
    """
    directory = plugin_directory(path)
    settings = read_settings(directory)
    # A replay needs no network, so nothing has to be skipped.
    offline = offline and replay is None
    kind = find_kind(directory)
    selected = _known_rules(_names(select))
    chosen_hosts = _choose_hosts(directory, [*_names(hosts or ()), *(HOST_NAMES if mise else ())], selected)
    fitting = _fitting_rules(selected, kind, chosen_hosts, probe=probe)
    ignored_in_file = _known_rules(settings.ignore, origin=os.path.join(directory, SETTINGS_FILE))
    ignored = _known_rules(_names(ignore)) or ([] if selected else ignored_in_file)
    rules = [rule for rule in fitting if rule not in ignored]
    active = [rule for rule in rules if not (offline and rule.needs_upstream)]
    tools = _choose_tools(kind, _names(tools), settings.tools)
    if not isinstance(env, Mapping):
        env = {name: os.environ[name] for name in _names(env or ()) if name in os.environ}

    with choose_transport(http, record=record, replay=replay, offline=offline) as upstream:
        observations = observe(
            directory,
            chosen_hosts,
            http=upstream,
            offline=offline,
            env=env,
            commands=commands,
            options=options,
            download_packages=probe or any(rule.needs_probes and "real" in rule.needs for rule in active),
            tools=tools,
            stages={stage for rule in active for stage in (*rule.needs, *rule.reads)},
            sample_size=versions,
            timeout=timeout,
            allow_excerpts=True,
        )
        replay_options = ["--replay", relative_name(os.path.abspath(replay), directory)] if replay else []
        report = _judge(observations, rules, ["--offline"] if offline else replay_options, strict=strict)
        if report.upstream_error or _lists_nothing(observations):
            note_upstream_down(upstream)
    return report


def _lists_nothing(observations: Observations) -> bool:
    """As on a network's login page, which comes with status 200 and can't be told from an index by its form."""
    listings = [call for record in observations.records for call in record.calls_in("listing")]
    return bool(listings) and not any(call.versions for call in listings)


def check_rules() -> dict[str, str]:
    """The id of each rule, with what it finds."""
    return {rule.id: rule.summary for rule in RULES.values()}


def _judge(observations: Observations, rules: list[Rule], upstream_options: list[str], *, strict: bool) -> CheckReport:
    """Run the rules on each host's record. `upstream_options` go into the commands that reproduce a finding."""
    found, gaps = [], Gaps(observations, names_load_error=RULES["load-error"] not in rules)
    for evidence in (Evidence(observations, record) for record in observations.records):
        for rule in (rule for rule in rules if not rule.hosts or rule.hosts[0] == evidence.host.name):
            gaps.add(rule, evidence)
            if not (rule.needs_upstream and observations.is_offline):
                found += [Found(rule, evidence, problem) for problem in rule.find(evidence)]
    found = without_silenced(found, observations.directory)
    return CheckReport(
        findings=as_findings(found, upstream_options),
        grid=make_grid(observations, found),
        skipped=gaps.skipped,
        upstream_error=gaps.upstream_error,
        strict=strict,
        incomplete=tuple(gaps.incomplete),
        unrecorded=gaps.unrecorded,
        hosts=tuple(record.host.name for record in observations.records),
        untried=gaps.untried,
        directory=observations.directory,
        lines=observations.coverage().lines,
    )


def _names(given: Iterable[str]) -> list[str]:
    return [given] if isinstance(given, str) else list(given)


def _known_rules(ids: Sequence[str], origin: str = "") -> list[Rule]:
    for rule_id in ids:
        if rule_id not in RULES:
            problem = f"unknown rule {rule_id!r}; the rules are {', '.join(RULES)}"
            raise InputError(f"{origin}: {problem}" if origin else problem)
    return [rule for rule in RULES.values() if rule.id in ids]


def _fitting_rules(selected: list[Rule], kind: PluginKind, hosts: Sequence[Host], *, probe: bool) -> list[Rule]:
    """Those of the selected rules, or else of all, that apply to this kind of plugin on these hosts."""
    host_names = {host.name for host in hosts}
    candidates = selected or [rule for rule in RULES.values() if probe or not rule.needs_probes]
    rules = [rule for rule in candidates if kind in rule.kinds and host_names.issuperset(rule.hosts)]
    if not rules:
        raise InputError(f"the rule {selected[0].id} does not apply to this kind of plugin ({kind})")
    return rules


def _choose_tools(kind: PluginKind, asked: list[str], declared: Sequence[str]) -> Sequence[str]:
    if asked and kind != "backend":
        raise InputError(f"only a backend plugin can be asked for a tool, and this is a {kind} plugin")
    return asked or declared


def _choose_hosts(directory: str, asked: list[str], selected: list[Rule]) -> tuple[Host, ...]:
    """Selecting a rule about one host brings that host along, unless the caller has named the hosts."""
    names = [host.name for host in choose_hosts(directory, asked)]
    for rule in selected:
        missing = [name for name in rule.hosts if name not in names]
        if missing and asked:
            raise InputError(f"the rule {rule.id} needs --host {missing[0]}")
        names += missing
    return choose_hosts(directory, names)
