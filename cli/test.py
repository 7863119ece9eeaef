"""`vfox-sdk plugin test`."""

import sys
from typing import Any

import click

from .options import timeout_option


@click.command()
@click.argument("directory")
@click.option("--file", help="Run this one file, relative to the plugin.")
@click.option("--online", is_flag=True, help="Let a test without an HTTP handler use the network.")
@timeout_option("30s", "each file")
def test(directory: str, **options: Any) -> None:
    """Run the Lua tests of the plugin in DIRECTORY."""
    from vfox_sdk import run_tests
    from vfox_sdk.testing.results import FileResult

    def show(event: object) -> None:
        if isinstance(event, FileResult):
            print("PASS" if event.passed else "FAIL", event.path, flush=True)
            if not event.passed:
                print(f"{event.path}: {event.error}", file=sys.stderr)

    report = run_tests(directory, listeners=[show], **options)
    if not report.passed:
        print(f"{len(report.failures)} of {len(report.files)} test files failed", file=sys.stderr)
        raise click.exceptions.Exit(1)
