"""One fault, as a report gives it."""

from typing import Literal

from attrs import frozen

Severity = Literal["error", "warning"]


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
