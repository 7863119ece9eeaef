"""`vfox-sdk plugin check`."""

from typing import Any

import click

from .options import recording_options, timeout_option, transport


def _split(_: click.Context, __: click.Parameter, values: tuple[str, ...]) -> list[str]:
    return [item.strip() for value in values for item in value.split(",") if item.strip()]


@click.command()
@click.argument("directory")
@click.option("--offline", is_flag=True, help="Use no upstream, and skip the rules that need one.")
@recording_options
@click.option("--env", multiple=True, callback=_split, metavar="NAME", help="Pass on this environment variable.")
@click.option("--mise", is_flag=True, help="Also look for what breaks or changes on mise.")
@click.option("--probe", is_flag=True, help="Also ask whether the download URLs answer.")
@click.option("--select", multiple=True, callback=_split, metavar="RULE", help="Run only these rules.")
@click.option("--ignore", multiple=True, callback=_split, metavar="RULE", help="Leave out these rules.")
@click.option(
    "--versions", type=click.IntRange(1), default=6, metavar="N", help="Try N of the listed versions.  [default: 6]"
)
@click.option("--strict", is_flag=True, help="Fail on a warning too.")
@click.option("--json", "as_json", is_flag=True, help="Print the report as JSON.")
@timeout_option("40s", "the whole check, not counting the wait for the upstream")
def check(directory: str, record: str | None, replay: str | None, offline: bool, as_json: bool, **options: Any) -> None:
    """Find the faults of the plugin in DIRECTORY. No command is run, and no file is changed."""
    from vfox_sdk import check_plugin
    from vfox_sdk.check.printing import report_json, report_text

    from .watchdog import start_watchdog

    start_watchdog()
    with transport(record, replay, offline) as http:
        report = check_plugin(directory, http=http, offline=offline and not replay, **options)
    print(report_json(report) if as_json else report_text(report))
    if not report.passed:
        raise click.exceptions.Exit(1)
