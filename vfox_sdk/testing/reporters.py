"""The listener that shows a run on the console."""

import os
import sys

from ..model.text import printable
from ..system.console.github_actions import annotation, is_in_actions, without_commands
from ..system.console.terminal import fit_to_terminal
from .failure_text import FailureTeller, group_by_cause, host_prefix
from .results import Event, FileResult, RunStarted, TestReport

_COLOURS = {"green": 32, "red": 31, "dim": 2}
# A longer list of the cases that passed would push a failure off the screen, so they are only counted.
_MOST_CASES_NAMED = 10
_SLOWEST_FILES_NAMED = 10


class ConsoleReporter:
    """vfox's own output, with each failure explained. A terminal also gets colour and the cases that passed, and
    GitHub Actions gets annotations. It serves one run.

    At the end come the slowest files, with `durations`, and the coverage, if it was measured.
    """

    def __init__(self, *, durations: bool = False) -> None:
        self._shows_durations = durations
        self._directory = ""
        self._is_terminal = sys.stdout.isatty() and sys.stderr.isatty()
        self._has_colour = self._is_terminal and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
        self._in_actions = is_in_actions()
        self._teller = FailureTeller(lambda source: self._paint(source, "red"), printable if self._is_terminal else str)

    def __call__(self, event: Event) -> None:
        if isinstance(event, FileResult):
            self._show_file(event)
        elif isinstance(event, RunStarted):
            self._directory = event.directory
        elif isinstance(event, TestReport):
            self._show_summary(event)
            if self._shows_durations:
                print(f"\n{_slowest_files(event)}", flush=True)
            if event.coverage:
                print(f"\n{event.coverage}", flush=True)

    def _paint(self, text: str, colour: str) -> str:
        return f"\x1b[{_COLOURS[colour]}m{text}\x1b[0m" if self._has_colour else text

    def _as_text(self, text: str) -> str:
        return without_commands(text) if self._in_actions else text

    def _say(self, text: str) -> None:
        print(self._as_text(text), file=sys.stderr, flush=True)

    def _show_file(self, result: FileResult) -> None:
        verdict = self._paint("PASS", "green") if result.passed else self._paint("FAIL", "red")
        sys.stdout.write(f"{verdict} {self._as_text(result.path)}\n")
        sys.stdout.flush()
        if self._is_terminal:
            self._show_passed_cases(result)
        if not result.passed:
            self._show_failures(result)
            if self._in_actions:
                self._annotate(result)

    def _show_passed_cases(self, result: FileResult) -> None:
        names = [printable(name) for name, has_passed in result.verdicts if has_passed]
        for label in names if len(names) <= _MOST_CASES_NAMED else [f"{len(names)} cases"]:
            self._say(fit_to_terminal(f"  {self._paint('ok', 'green')} {self._paint(label, 'dim')}", sys.stderr))

    def _show_failures(self, result: FileResult) -> None:
        if self._is_terminal:
            text = self._teller.tell(result, between_causes="\n\n")
            self._say(fit_to_terminal(f"\n{result.path}: {text}\n", sys.stderr))
        else:
            self._say(f"{result.path}: {self._teller.tell(result)}")

    def _show_summary(self, report: TestReport) -> None:
        if report.passed and not self._is_terminal:
            return
        verdicts = [has_passed for result in report for _, has_passed in result.verdicts]
        if verdicts and all(verdicts):
            self._say(f"{len(verdicts)} of {len(verdicts)} cases passed")
        elif verdicts:
            self._say(f"{verdicts.count(False)} of {len(verdicts)} cases failed")
        if not report.passed:
            self._say(f"{len(report.failures)} of {len(report.files)} test files failed")

    def _annotate(self, result: FileResult) -> None:
        for group in group_by_cause(result.failures):
            first = group[0]
            title = host_prefix(group) + (first.case or result.path)
            place = first.cause.place
            file, line = (place.file, place.line) if place else (result.path, None)
            command = annotation("error", title, first.message, directory=self._directory, file=file, line=line)
            print(command, file=sys.stderr, flush=True)


def _slowest_files(report: TestReport) -> str:
    slowest = sorted(report, key=lambda result: -result.seconds)[:_SLOWEST_FILES_NAMED]
    return "\n".join(["Slowest files:", *(f"{result.seconds:8.3f}s {printable(result.path)}" for result in slowest)])
