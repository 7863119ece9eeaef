"""What a check finds."""

from collections.abc import Iterator, Mapping
from typing import Any

from attrs import asdict, field, frozen

from ..model.text import printable
from ..plugin.coverage import Share
from .rule import Severity


@frozen
class Finding:
    """One fault, however many platforms and hosts share it. `file` is relative to the plugin."""

    rule: str
    message: str
    hook: str | None
    file: str
    line: int
    platforms: tuple[str, ...]
    # A command, or the text of a Lua test.
    reproduction: str | None
    severity: Severity
    hosts: tuple[str, ...]
    # Why it matters, and what to do about it.
    why: str
    fix: str

    @property
    def location(self) -> str:
        """Such as `hooks/available.lua:12`."""
        return f"{self.file}:{self.line}"

    @property
    def platform(self) -> str | None:
        """The platforms on which a call showed it, as text. None if the source alone did."""
        return ", ".join(self.platforms) or None


@frozen(repr=False)
class CheckReport:
    """Iterating gives the findings, errors first. Printing it gives the text of `plugin check`."""

    findings: tuple[Finding, ...]
    # For each version that was tried, and each platform: ok, fault, refused, unlisted or unknown.
    grid: Mapping[str, Mapping[str, str]]
    # The rules that could not run in full, each with the reason.
    skipped: Mapping[str, str]
    # The first request that failed, if the upstream is down.
    upstream_error: str | None = None
    strict: bool = False
    # Each reason for which something was not tried, although the caller had not turned it off.
    incomplete: tuple[str, ...] = ()
    # The requests of extra calls that the recording lacks. Those calls were left out.
    unrecorded: tuple[str, ...] = ()
    hosts: tuple[str, ...] = ()
    # Each hook that never reached its end for want of a real answer, and what it needs. Only offline may that pass.
    untried: Mapping[str, str] = field(factory=dict)
    # How many of the plugin's own lines ran, and how many it has.
    lines: Share = field(default=Share(0, 0))

    def __iter__(self) -> Iterator[Finding]:
        return iter(self.findings)

    def __str__(self) -> str:
        from .printing import report_text

        return report_text(self)

    def __repr__(self) -> str:
        from .printing import summary

        found = "".join(f"\n  {each.severity}[{each.rule}] {each.location}: {printable(each.message)}" for each in self)
        return f"<CheckReport: {summary(self)}{found}>"

    @property
    def passed(self) -> bool:
        """Whether all was tried, and no finding is an error. With `strict`, a warning counts as one."""
        return not self.incomplete and not any(self.strict or finding.severity == "error" for finding in self)

    def as_dict(self) -> dict[str, Any]:
        """The data that `plugin check --json` prints."""
        findings = [{**asdict(each), "platforms": list(each.platforms), "hosts": list(each.hosts)} for each in self]
        return {
            "passed": self.passed,
            "hosts": list(self.hosts),
            "incomplete": list(self.incomplete),
            "untried": dict(self.untried),
            "lines": {"run": self.lines.part, "total": self.lines.whole},
            "upstream_error": self.upstream_error,
            "unrecorded": list(self.unrecorded),
            "grid": {version: dict(cells) for version, cells in self.grid.items()},
            "skipped": dict(self.skipped),
            "findings": findings,
        }
