"""What driving a host's real program needs, whichever it is. A workspace gives it a home of its own."""

import json
import os
import re
from abc import abstractmethod
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from functools import cached_property
from importlib import import_module
from typing import Any, ClassVar, NamedTuple

from ..model.errors import PluginError, VfoxSdkError, os_cause
from ..model.hooks import PluginKind
from ..model.results import EnvVar
from ..model.text import printable
from ..system.programs.commands import quote_command
from ..system.programs.processes import run_process
from ..system.system import System
from .installing import HostCommands

_SHOWN_OUTPUT = 6000
_TERMINAL_CODE = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")


class RealSite(NamedTuple):
    """Where a real host installs. It may change all that is in `root`, and `plugin` is a copy that lies there."""

    host_name: str
    program: str
    root: str
    plugin: str
    # What the host is to call the plugin.
    name: str
    kind: PluginKind
    # Its variables are the program's. It also has the step's deadline, the trace and the secrets.
    system: System
    step: Callable[[str, str], AbstractContextManager[None]]


class Printed(NamedTuple):
    """What a run of the program printed: its `result`, and the `words` that are meant for a person."""

    result: str
    words: str

    def json(self) -> Any:
        """The object that ends the result. Hooks may have printed lines before it."""
        starts = [found.start() for found in re.finditer(r"(?m)^\{", self.result)]
        try:
            return json.JSONDecoder().raw_decode(self.result, starts[-1])[0]
        except (IndexError, ValueError):
            raise PluginError("the host's answer is not JSON; does a hook write to stdout?") from None


class RealInstaller(HostCommands):
    """Has the host's own program take each step."""

    # Whether the program writes its errors to stdout. If not, stdout is never shown, since it may hold secrets.
    reports_on_stdout: ClassVar[bool]

    def __init__(self, site: RealSite) -> None:
        self.site = site
        self._is_added = False

    @abstractmethod
    def variables(self) -> dict[str, str]:
        """The variables that keep the program inside the site, and from asking or fetching anything of its own."""

    @abstractmethod
    def add_plugin(self) -> None:
        """Make the plugin known to the program."""

    def lists_versions_for(self, version: str) -> bool:
        """Never, as far as steps go: an install takes the list from the host's cache once a user has seen it."""
        return False

    @cached_property
    def version(self) -> str:
        """The version that the program says it has."""
        printed = self.run("--version")
        if found := re.search(r"\d+(\.\d+)+\S*", printed.result + printed.words):
            return found[0]
        raise VfoxSdkError(f"`{self.site.program} --version` names no version")

    def step(self, name: str, subject: str) -> AbstractContextManager[None]:
        """A step of the site. The plugin is added before the first one."""
        if not self._is_added:
            with self.site.step("add", f"{self.site.name} to {self.site.host_name} {self.version}"):
                self.add_plugin()
            self._is_added = True
        return self.site.step(name, subject)

    def run(self, *arguments: str, cwd: str | None = None) -> Printed:
        """Run the program, and pass its warnings on. If it fails, the error has its own words."""
        system, line = self.site.system, quote_command([self.site.host_name, *arguments])
        try:
            finished = run_process(
                [self.site.program, *arguments],
                env=system.env,
                cwd=cwd or self.site.root,
                timeout=system.deadline.remaining,
            )
        except (OSError, ValueError) as error:
            raise VfoxSdkError(f"{self.site.program} could not start: {os_cause(error)}") from error
        shown = finished.stderr + (finished.stdout if self.reports_on_stdout else b"")
        printed = Printed(_as_text(finished.stdout), system.redact(_as_text(shown)))
        outcome = "timed out" if finished.status is None else f"exit status {finished.status}"
        if system.trace:
            system.trace(system.redact(f"$ {line} -> {outcome}"))
        if finished.status is None:
            raise self.failure(f"`{line}`: {system.deadline.error()}", printed)
        if finished.status:
            raise self.failure(f"`{line}` exited with status {finished.status}", printed)
        for warning in re.findall(r"(?m)^.*\bWARN(?:ING)?\b.*$", printed.words):
            system.output(f"{printable(warning)}\n".encode())
        return printed

    def failure(self, problem: str, printed: Printed) -> PluginError:
        """The error for a run that went wrong, with the end of what the program said."""
        lines = [f"  {line}" for line in printed.words[-_SHOWN_OUTPUT:].splitlines() if line.strip()]
        return PluginError(printable("\n".join([problem, *lines])))

    def added_to_path(self, entries: Iterable[str]) -> list[EnvVar]:
        """Those entries of a `PATH` that the program did not start with."""
        before = {os.path.normpath(entry) for entry in self.site.system.env.get("PATH", "").split(os.pathsep)}
        return [EnvVar("PATH", entry) for entry in entries if entry and os.path.normpath(entry) not in before]


def start_real_installer(site: RealSite) -> RealInstaller:
    """The driver of the site's program. The site's system gets the variables that isolate it."""
    installer: RealInstaller = import_module(f".{site.host_name}.real_installer", __package__).INSTALLER(site)
    site.system.env.update(installer.variables())
    return installer


def _as_text(printed: bytes) -> str:
    """Without colours, and with only the last state of a progress bar."""
    lines = _TERMINAL_CODE.sub("", printed.decode(errors="replace")).split("\n")
    return "\n".join(line.rstrip("\r").rpartition("\r")[2] for line in lines)
