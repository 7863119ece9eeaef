"""What a check finds."""

from collections.abc import Iterator, Mapping

from attrs import Factory, field, frozen

from .rules import RULES, Severity


@frozen
class Finding:
    """One fault, however many platforms share it. `file` is relative to the plugin."""

    rule: str
    message: str
    hook: str | None = None
    file: str | None = None
    line: int | None = None
    platforms: tuple[str, ...] = ()
    # A command, or the text of a Lua test.
    reproduction: str | None = None
    severity: Severity = field(default=Factory(lambda self: RULES[self.rule].severity, takes_self=True))

    @property
    def location(self) -> str | None:
        return f"{self.file}:{self.line}" if self.line else self.file

    @property
    def platform(self) -> str | None:
        return ", ".join(self.platforms) or None


@frozen
class CheckReport:
    """Iterating gives the findings, errors first."""

    findings: tuple[Finding, ...]
    # For each version that was tried, and each platform: ok, fault, refused, unlisted or unknown.
    grid: Mapping[str, Mapping[str, str]]
    # The rules that could not run, each with the reason.
    skipped: Mapping[str, str]
    # Why the upstream gave no list of versions, if that is the upstream's fault.
    upstream_error: str | None = None
    strict: bool = False

    def __iter__(self) -> Iterator[Finding]:
        return iter(self.findings)

    @property
    def passed(self) -> bool:
        return not self.upstream_error and not any(self.strict or finding.severity == "error" for finding in self)
