"""`vfox-sdk plugin check`."""

import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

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

if TYPE_CHECKING:
    from vfox_sdk import CheckReport

_COLOURS = {"error": "red", "warning": "yellow"}


def _split(_: click.Context, __: click.Parameter, values: tuple[str, ...]) -> list[str]:
    return [item.strip() for value in values for item in value.split(",") if item.strip()]


def _complete_rule(_: click.Context, __: click.Parameter, typed: str) -> list[Any]:
    """Rule ids, also after a comma."""
    from click.shell_completion import CompletionItem

    from vfox_sdk.check.rules import RULES

    earlier, comma, start = typed.rpartition(",")
    rules = (rule for rule in RULES.values() if rule.id.startswith(start))
    return [CompletionItem(earlier + comma + rule.id, help=rule.summary) for rule in rules]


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
    from vfox_sdk.system.github_actions import is_in_actions, without_commands

    check_recording_options(record, replay, offline)
    report = check_plugin(directory, record=record, replay=replay, offline=offline, **options)
    if as_json:
        click.echo(_as_json(report))
    elif is_in_actions():
        click.echo(without_commands(str(report)))
    else:
        click.echo(_as_text(report))
    if is_in_actions():
        _annotate(report, directory)
    if not report.passed:
        raise click.exceptions.Exit(1)


def _annotate(report: "CheckReport", directory: str) -> None:
    """They go to stderr, so that JSON stays whole."""
    from vfox_sdk.system.github_actions import annotation

    for each in report:
        message = f"{each.message}\n{each.why}\nFix: {each.fix}"
        command = annotation(each.severity, each.rule, message, directory=directory, file=each.file, line=each.line)
        click.echo(command, err=True)
    for reason in report.incomplete:
        click.echo(annotation("error", "not tried", reason, directory=directory, file="", line=None), err=True)


def _as_json(report: "CheckReport") -> str:
    import json

    return json.dumps(report.as_dict(), indent=2)


def _as_text(report: "CheckReport") -> str:
    """On a terminal, it is wrapped to the width and has colours."""
    import os
    import shutil

    from vfox_sdk.check.printing import report_text

    if not (sys.stdout and sys.stdout.isatty()):
        return str(report)

    def paint(severity: str, text: str) -> str:
        return text if os.environ.get("NO_COLOR") else click.style(text, fg=_COLOURS[severity], bold=True)

    return report_text(report, shutil.get_terminal_size().columns, paint)
