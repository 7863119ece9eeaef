"""Listeners that turn a run's events into output."""

import os
import re
import sys
from collections.abc import Callable
from contextlib import suppress

from ..model.text import printable, to_bytes
from ..system.outputs import check_writable, replacing
from .execution import failing_place
from .results import Event, FileResult, RunStarted, TestReport

_COLOURS = {"green": 32, "red": 31, "dim": 2}


class FileReporter:
    """Writes a file when the run ends. A path that can't be written is refused before the run."""

    def __init__(self, path: str | os.PathLike[str], render: Callable[[TestReport], str]) -> None:
        check_writable(path)
        self._path, self._render = path, render

    def __call__(self, event: Event) -> None:
        if isinstance(event, TestReport):
            with replacing(self._path) as file:
                file.write(to_bytes(self._render(event)))


class ConsoleReporter:
    """vfox's own output. A terminal also gets colour, cases and source, and GitHub Actions gets annotations."""

    def __init__(self) -> None:
        self._directory = ""
        self._is_terminal = sys.stdout.isatty() and sys.stderr.isatty()
        self._has_colour = self._is_terminal and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
        self._in_actions = os.environ.get("GITHUB_ACTIONS") == "true"

    def __call__(self, event: Event) -> None:
        if isinstance(event, FileResult):
            self._show_file(event)
        elif isinstance(event, RunStarted):
            self._directory = event.directory
        elif isinstance(event, TestReport) and not event.passed:
            self._say(f"{len(event.failures)} of {len(event.files)} test files failed")

    def _paint(self, text: str, colour: str) -> str:
        return f"\x1b[{_COLOURS[colour]}m{text}\x1b[0m" if self._has_colour else text

    def _as_text(self, text: str) -> str:
        """Actions would take a line that starts with `::` for a command."""
        return re.sub(r"(?m)(^|\r)(\s*:)(?=:)|(#)(?=#\[)", r"\1\2\3 ", text) if self._in_actions else text

    def _say(self, text: str) -> None:
        print(self._as_text(text), file=sys.stderr, flush=True)

    def _show_file(self, result: FileResult) -> None:
        verdict = self._paint("PASS", "green") if result.passed else self._paint("FAIL", "red")
        sys.stdout.write(f"{verdict} {self._as_text(result.path)}\n")
        sys.stdout.flush()
        if self._is_terminal:
            for case in result.cases:
                mark = self._paint("ok  ", "green") if case.failure is None else self._paint("FAIL", "red")
                self._say(f"  {mark} {self._paint(printable(case.name), 'dim')}")
        if result.error is None:
            return
        self._say(f"{result.path}: {printable(result.error) if self._is_terminal else result.error}")
        for title, message in [(case.name, case.failure) for case in result.cases if case.failure] or [
            (result.path, result.error)
        ]:
            file, line = failing_place(message, self._directory)
            if self._is_terminal and file and line:
                self._show_source(file, line)
            if self._in_actions:
                self._annotate(title, message, file or result.path, line)

    def _show_source(self, file: str, line: int) -> None:
        with (
            suppress(OSError, IndexError),
            open(os.path.join(self._directory, file), encoding="utf-8", errors="replace") as source,
        ):
            self._say(
                f"  {printable(file)}:{line}: {self._paint(printable(source.readlines()[line - 1].strip()), 'red')}"
            )

    def _annotate(self, title: str, message: str, file: str, line: int | None) -> None:
        def escaped(text: str, special: str) -> str:
            return re.sub(special, lambda found: f"%{ord(found[0]):02X}", printable(text))

        path = os.path.join(self._directory, file)
        with suppress(ValueError):
            if not (inside := os.path.relpath(path, os.environ.get("GITHUB_WORKSPACE") or None)).startswith(".."):
                file = inside.replace(os.sep, "/")
        fields = {"file": file, "line": line, "title": title}
        properties = ",".join(name + "=" + escaped(str(value), "[%\r\n:,]") for name, value in fields.items() if value)
        print(f"::error {properties}::" + escaped(message, "[%\r\n]"), file=sys.stderr, flush=True)


def slowest_files(report: TestReport, count: int = 10) -> str:
    slowest = sorted(report, key=lambda result: -result.seconds)[:count]
    return "\n".join(["Slowest files:", *(f"{result.seconds:8.3f}s {printable(result.path)}" for result in slowest)])
