"""`vfox-sdk plugin check`."""

from collections.abc import Callable
from typing import Any

import click

from .options import (
    F,
    check_recording_options,
    directory_argument,
    host_option,
    mise_options,
    recording_options,
    run_commands_option,
    timeout_option,
    versions_option,
)


def _split(_: click.Context, __: click.Parameter, values: tuple[str, ...]) -> list[str]:
    return [item.strip() for value in values for item in value.split(",") if item.strip()]


def _complete_rule(_: click.Context, __: click.Parameter, typed: str) -> list[Any]:
    """Rule ids, also after a comma."""
    from click.shell_completion import CompletionItem

    from vfox_sdk import check_rules

    earlier, comma, start = typed.rpartition(",")
    rules = check_rules()
    return [CompletionItem(earlier + comma + rule, help=rules[rule]) for rule in rules if rule.startswith(start)]


def _rules_option(name: str, text: str) -> Callable[[F], F]:
    return click.option(name, multiple=True, callback=_split, shell_complete=_complete_rule, metavar="RULE", help=text)


@click.command(short_help="Find faults in a plugin, with no test written.")
@directory_argument
@host_option(multiple=True)
@click.option("--mise", is_flag=True, help="Run on both hosts, and compare them.")
@click.option("--tool", "tools", multiple=True, metavar="NAME", help="Ask a backend plugin for this tool.")
@mise_options
@run_commands_option
@click.option("--offline", is_flag=True, help="Use no upstream, and skip the rules that need one.")
@recording_options
@click.option("--env", multiple=True, callback=_split, metavar="NAME", help="Pass on this environment variable.")
@click.option("--probe", is_flag=True, help="Also ask whether the downloads answer, and unpack the newest.")
@_rules_option("--select", "Run only these rules.")
@_rules_option("--ignore", "Leave out these rules.")
@versions_option
@click.option("--strict", is_flag=True, help="Fail on a warning too.")
@click.option("--json", "as_json", is_flag=True, help="Print the report as JSON.")
@timeout_option("40s", "the whole check, not counting the wait for the upstream")
def check(directory: str, record: str | None, replay: str | None, offline: bool, as_json: bool, **options: Any) -> None:
    """Find the faults of the plugin in DIRECTORY. No file of it is changed."""
    from vfox_sdk import check_plugin

    check_recording_options(record, replay, offline)
    report = check_plugin(directory, record=record, replay=replay, offline=offline, **options)
    report.show(as_json=as_json)
    if not report.passed:
        raise click.exceptions.Exit(1)
