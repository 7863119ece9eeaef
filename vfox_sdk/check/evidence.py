"""What a rule is given, and what it gives back."""

import os
import re
from collections.abc import Callable, Hashable
from functools import cached_property
from typing import NamedTuple

from ..observe import Call, CommandRun, HostRecord, Observations, Place, Stage
from .code.expressions import Code
from .code.program import Program
from .finding import Severity

# The stages in which the upstream and the inputs are as users have them.
HEALTHY_STAGES: tuple[Stage, ...] = ("listing", "install", "inputs", "lifecycle", "real", "variants")


class Problem(NamedTuple):
    """A fault that a rule has found. Quote what varies between platforms and versions in backticks or parentheses."""

    message: str
    # The call that showed it, or the code that has it.
    source: Call | Code | None
    # Left out, it is the place of the code, or of the call's error or hook.
    place: Place | None = None
    # Left out, these are the rule's.
    severity: Severity | None = None
    fix: str | None = None
    # Says of a call whether this is the cause of all that other rules find in it.
    explains: Callable[[Call], bool] | None = None


class Evidence:
    """The record of one host, and the source as that host loads it."""

    def __init__(self, observations: Observations, record: HostRecord) -> None:
        self.observations, self.record = observations, record
        self.host, self.directory = record.host, observations.directory

    @cached_property
    def program(self) -> Program:
        """The files that the host loads."""
        return Program(self.observations.sources, self.host)

    def record_of(self, host_name: str) -> HostRecord | None:
        """The record of another host, if the check runs on it."""
        return next((each for each in self.observations.records if each.host.name == host_name), None)

    def calls(self, *stages: Stage) -> list[Call]:
        """The calls of these stages, less those on a platform that the plugin refuses or that only tests for that."""
        return [call for call in self.record.calls_in(*stages) if call.platform in self._judged_platforms]

    @cached_property
    def _judged_platforms(self) -> frozenset[object]:
        return frozenset(each for each in self.record.platforms if self.record.support(each) != "refused")

    @cached_property
    def listings(self) -> list[Call]:
        """The calls of the listing hook that listed anything."""
        return [call for call in self.calls("listing") if call.versions]

    @cached_property
    def listed_installs(self) -> list[Call]:
        """The calls of the install hook for versions that are listed, on any platform."""
        calls = self.record.calls_in("install", "inputs")
        return [call for call in calls if call.label in ("", "suffix")]

    @cached_property
    def packages(self) -> list[Call]:
        """Those of `listed_installs` in which PreInstall gave a package."""
        return [call for call in self.listed_installs if call.hook == "PreInstall" and call.installs]

    @cached_property
    def commands(self) -> list[tuple[Call, CommandRun]]:
        """What healthy calls ran, but for questions about the machine. Of those that differ in numbers, one."""
        distinct: dict[Hashable, tuple[Call, CommandRun]] = {}
        for call in self.calls("loading", *HEALTHY_STAGES):
            for run in (run for run in call.commands if not run.is_known):
                form = re.sub("[0-9]+", "0", without_root(run.command.line, call))
                distinct.setdefault((call.hook, call.platform, call.has_failing_command, run.stack, form), (call, run))
        return list(distinct.values())

    @cached_property
    def first_file(self) -> Place:
        """The place for a fault of the whole plugin."""
        names = [*self.host.layout(self.directory).entry_files, "metadata.lua", "main.lua"]
        return Place(next((name for name in names if self.has_file(name)), "metadata.lua"), 1)

    def has_file(self, name: str) -> bool:
        """Whether the plugin has a file or a folder."""
        return os.path.exists(os.path.join(self.directory, name))


def without_root(text: str, call: Call) -> str:
    """A path or a command without the part of the call's temporary folder that changes from run to run."""
    folder = os.path.dirname(call.root)
    return text.replace(folder, "").replace(folder.replace("/", "\\"), "")
