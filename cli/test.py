"""`vfox-sdk plugin test`."""

import os
import sys
from typing import TYPE_CHECKING, Any

import click

from .options import (
    check_recording_options,
    directory_argument,
    host_option,
    path_option,
    recording_options,
    timeout_option,
    trace_option,
)
from .output import say_error

if TYPE_CHECKING:
    from vfox_sdk import Share

_PERCENT = click.FloatRange(0, 100)
_OUTPUT_OPTIONS = ("junit", "lcov", "coverage_html", "record")
_MUTATION_OPTIONS = ("hosts", "file", "keyword", "timeout", "jobs")


@click.command(short_help="Run a plugin's tests.")
@directory_argument
@host_option(multiple=True)
@path_option("--file", "Run this one file, relative to the plugin.")
@click.option("--online", is_flag=True, help="Let a test without an HTTP handler use the network.")
@timeout_option("30s", "each file")
@recording_options
@click.option("-k", "keyword", metavar="TEXT", help="Run only the files and cases with TEXT in their names.")
@click.option("--fail-fast", is_flag=True, help="Stop at the first file that fails.")
@trace_option
@click.option(
    "--jobs", type=click.IntRange(1), metavar="N", help="Run N files at once.  [default: every core, for a slow suite]"
)
@click.option("--watch", is_flag=True, help="Run again whenever a file changes.")
@click.option("--once", is_flag=True, hidden=True, help="Be one run of --watch.")
@click.option("--durations", is_flag=True, help="List the slowest files.")
@path_option("--junit", "Write JUnit XML.")
@click.option("--coverage", is_flag=True, help="Show line and branch coverage.")
@path_option("--lcov", "Write coverage as LCOV.")
@path_option("--coverage-html", "Write coverage as a page.", "DIR")
@click.option("--fail-under", type=_PERCENT, metavar="PERCENT", help="Fail if fewer lines are covered.")
@click.option("--mutate", is_flag=True, help="Break the plugin on purpose, and list the changes that no test notices.")
@click.option("--mutation-fail-under", type=_PERCENT, metavar="PERCENT", help="Fail if fewer mutants are caught.")
def test(directory: str, watch: bool, once: bool, **options: Any) -> None:
    """Run the Lua tests and the snapshot of the plugin in DIRECTORY, or in the current one."""
    if directory.endswith(".lua") and os.path.isfile(directory):
        raise click.UsageError(f"{directory} is not a plugin's directory; to run one file, pass --file {directory}")
    check_recording_options(options["record"], options["replay"], offline=False)
    if watch and not once:
        _watch(directory, options)
    elif not _run(directory, **options):
        raise click.exceptions.Exit(1)


def _run(
    directory: str,
    durations: bool,
    fail_under: float | None,
    mutate: bool,
    mutation_fail_under: float | None,
    **options: Any,
) -> bool:
    """Run the tests, and then the mutants if they are asked for. Say whether all passed."""
    from vfox_sdk import ConsoleReporter, run_tests

    options["coverage"] |= fail_under is not None
    report = run_tests(directory, listeners=[ConsoleReporter(durations=durations)], **options)
    passed = report.passed
    if report.coverage:
        passed &= _meets("line coverage", report.coverage.lines, fail_under)
    if mutate or mutation_fail_under is not None:
        if not report.passed:
            raise click.ClickException("mutation needs tests that pass")
        passed &= _meets("the mutation score", _mutate(directory, options), mutation_fail_under)
    return passed


def _mutate(directory: str, options: dict[str, Any]) -> "Share":
    from vfox_sdk import run_mutations

    shared_options = {name: options[name] for name in _MUTATION_OPTIONS}
    report = run_mutations(directory, replay=options["replay"] or options["record"], **shared_options)
    survivors = [f"SURVIVED {mutant.as_diff() if sys.stdout.isatty() else mutant}" for mutant in report.survivors]
    print("", *survivors, f"Mutation score: {report.score}", sep="\n", flush=True)
    return report.score


def _meets(subject: str, share: "Share", least: float | None) -> bool:
    # Written so that `nan`, which click takes for a number in range, fails.
    if least is not None and not share.percent >= least:
        say_error(f"{subject} is {share}, which is under {least:g}%")
        return False
    return True


def _watch(directory: str, options: dict[str, Any]) -> None:
    """Each run is a process of its own, so that a pattern which backtracks ends with it."""
    import subprocess

    from vfox_sdk import watch_plugin

    arguments = sys.argv[1:]
    arguments.insert(arguments.index("test") + 1, "--once")
    for _ in watch_plugin(directory, ignored=[options[name] for name in _OUTPUT_OPTIONS if options[name]]):
        click.clear()
        subprocess.run([sys.executable, "-P", "-m", "vfox_sdk", *arguments], check=False)
        print("\nWatching for changes. Ctrl-C ends it.", file=sys.stderr, flush=True)
