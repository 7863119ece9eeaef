"""`vfox-sdk plugin test`."""

import sys
from typing import TYPE_CHECKING, Any

import click

from .exits import show_error
from .options import recording_options, timeout_option, transport

if TYPE_CHECKING:
    from vfox_sdk.testing.coverage import Share

_PERCENT = click.FloatRange(0, 100)


@click.command()
@click.argument("directory")
@click.option("--file", metavar="FILE", help="Run this one file, relative to the plugin.")
@click.option("--online", is_flag=True, help="Let a test without an HTTP handler use the network.")
@timeout_option("30s", "each file")
@recording_options
@click.option("-k", "keyword", metavar="TEXT", help="Run the files whose path holds this text.")
@click.option("--fail-fast", is_flag=True, help="Stop at the first file that fails.")
@click.option("--jobs", type=click.IntRange(1), metavar="N", help="Run files in N processes. Output keeps its order.")
@click.option("--watch", is_flag=True, help="Run again whenever a file changes.")
@click.option("--durations", is_flag=True, help="List the slowest files.")
@click.option("--junit", metavar="FILE", help="Write JUnit XML.")
@click.option("--coverage", is_flag=True, help="Show line and branch coverage.")
@click.option("--lcov", metavar="FILE", help="Write coverage as LCOV.")
@click.option("--coverage-html", metavar="DIR", help="Write coverage as a page.")
@click.option("--fail-under", type=_PERCENT, metavar="PERCENT", help="Fail if fewer lines are covered.")
@click.option("--mutate", is_flag=True, help="Break the plugin on purpose, and list the changes that no test notices.")
@click.option("--mutation-fail-under", type=_PERCENT, metavar="PERCENT", help="Fail if fewer mutants are caught.")
def test(directory: str, watch: bool, **options: Any) -> None:
    """Run the Lua tests of the plugin in DIRECTORY."""
    run = _Run(directory)
    if watch:
        _watch(run, options)
    elif not run.once(**options):
        raise click.exceptions.Exit(1)


class _Run:
    def __init__(self, directory: str) -> None:
        from vfox_sdk.testing.reporters import ConsoleReporter

        self.directory, self._console = directory, ConsoleReporter()

    def once(
        self,
        record: str | None,
        replay: str | None,
        jobs: int | None,
        durations: bool,
        fail_under: float | None,
        mutate: bool,
        mutation_fail_under: float | None,
        **options: Any,
    ) -> bool:
        import vfox_sdk
        from vfox_sdk.testing.reporters import slowest_files

        options["coverage"] |= fail_under is not None
        with transport(record, replay) as http:
            report = vfox_sdk.run_tests(self.directory, http=http, jobs=jobs or 1, listeners=[self._console], **options)
        passed = report.passed
        if durations:
            print("\n" + slowest_files(report))
        if report.coverage:
            from vfox_sdk.testing.coverage_reports import coverage_table

            print("\n" + coverage_table(report.coverage), flush=True)
            passed &= _meets("line coverage", report.coverage.lines, fail_under)
        if not mutate and mutation_fail_under is None:
            return passed
        if not report.passed:
            raise click.ClickException("mutation needs tests that pass")
        selection = {name: options[name] for name in ("file", "keyword", "timeout")}
        with transport(None, replay or record, offline=True) as http:
            assert http
            mutation = vfox_sdk.run_mutations(self.directory, http=http, jobs=jobs, **selection)
        print(
            "".join(f"\nSURVIVED {mutant}" for mutant in mutation.survivors) + f"\nMutation score: {mutation.score}",
            flush=True,
        )
        return _meets("the mutation score", mutation.score, mutation_fail_under) and passed


def _meets(subject: str, share: "Share", least: float | None) -> bool:
    if least is not None and share.percent < least:
        print(f"error: {subject} is {share}, which is under {least:g}%", file=sys.stderr)
        return False
    return True


def _watch(run: _Run, options: dict[str, Any]) -> None:
    from vfox_sdk import VfoxSdkError
    from vfox_sdk.plugin.folders import plugin_directory
    from vfox_sdk.testing.watching import changes

    outputs = [path for name in ("junit", "lcov", "coverage_html", "record") if (path := options[name])]
    for _ in changes(plugin_directory(run.directory), outputs):
        click.clear()
        try:
            run.once(**options)
        except click.ClickException as error:
            error.show()
        except VfoxSdkError as error:
            show_error(error)
        print("\nWatching for changes. Ctrl-C ends it.", file=sys.stderr, flush=True)
