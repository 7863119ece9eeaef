"""Run one hook at a time in a fresh, confined VM, and note all that it does."""

import json
import os
import re
import shlex
from collections.abc import Callable, Mapping, Sequence
from itertools import count
from time import monotonic
from typing import Any, NamedTuple

from attrs import define, field

from ..hosts import find_host
from ..lua.vm import Vm
from ..model.errors import DeadlineError, LimitError, LuaError, PluginError, ResultError, TransportError, VfoxSdkError
from ..model.platform import Platform
from ..model.results import Metadata
from ..plugin.folders import relative_name
from ..plugin.plugin import Plugin
from ..system.commands import Command, CommandResult
from ..system.confinement import ConfinedFiles
from ..system.environment import private_environment
from ..system.files import is_inside
from ..system.folders import remove_tree
from ..system.http import Refusal, Request, Response, cause_of
from ..system.system import System, discard
from .instruments import PART
from .report import Finding
from .upstream import Upstream

# Every folder that a hook is given lies under one with this name.
SPACED_FOLDER = "with space"
_SDKS = "sdks"
_LUA_FAULT = re.compile(
    r"attempt to (index|call|compare)|cannot perform \w+ operation|__len undefined|bad argument #|for statement"
    r"|'for' \w+|stack overflow|table index is|invalid value \(|registry overflow|^(\w+: )?(nil|table: 0x\w+)$"
)
_UNAME = {"amd64": "x86_64", "arm64": "aarch64"}

Place = tuple[str, int]
# Takes the loaded plugin, and the folder of its SDKs.
Action = Callable[[Plugin, str], Any]


class OutOfTime(Exception):
    """The check has used up its timeout."""


class Asked(NamedTuple):
    request: Request
    place: Place | None
    status: int
    # What went wrong with the answer, if anything did.
    problem: str
    is_redirected: bool
    while_loading: bool


class Ran(NamedTuple):
    command: Command
    stack: tuple[Place, ...]


@define
class Trial:
    """One call of a hook."""

    hook: str
    platform: Platform
    context: Mapping[str, Any]
    metadata: Metadata | None = None
    result: Any = None
    error: VfoxSdkError | None = None
    # Where the hook is defined. It is None if the plugin lacks the hook or did not load.
    definition: Place | None = None
    error_place: Place | None = None
    requests: list[Asked] = field(factory=list)
    commands: list[Ran] = field(factory=list)
    unknown_keys: dict[str, list[str]] = field(factory=dict)
    # The keys of the result that the hook set to an empty string.
    blank_keys: Sequence[str] = ()
    root: str = ""
    seconds: float = 0.0

    @property
    def problem(self) -> str:
        """The first line of the error, without the hook's name and the place."""
        return re.sub(r"^(\w+: )?(\S.*?\.lua:\d+: )?", "", str(self.error).partition("\n")[0])[:200]

    @property
    def has_package(self) -> bool:
        """Whether PreInstall gave something to install."""
        return bool(self.result and self.result.version)

    @property
    def exited(self) -> bool:
        return bool(re.search(r"os\.exit\(-?\d+\) called", str(self.error)))

    @property
    def crashed(self) -> bool:
        """Whether it failed in a way that its author did not choose."""
        if isinstance(self.error, LuaError):
            return bool(_LUA_FAULT.search(str(self.error).partition("\n")[0]))
        return isinstance(self.error, ResultError | DeadlineError | LimitError)

    @property
    def upstream_problem(self) -> str | None:
        return next((f"{asked.request.url}: {asked.problem}" for asked in self.requests if asked.problem), None)

    @property
    def is_conclusive(self) -> bool:
        """Whether the outcome is the plugin's alone: no request failed, and no command that it needs was skipped."""
        return not self.upstream_problem and not self.commands

    def as_command(self, directory: str) -> str:
        given = ["--input", json.dumps(self.context)] if self.context else []
        where = ["--os", self.platform.os, "--arch", self.platform.arch]
        return shlex.join(["vfox-sdk", "plugin", "run", directory, self.hook, *where, *given])


class _TrialFiles(ConfinedFiles):
    """Makes up for the commands that are not run, and for the download that is not there."""

    def __init__(self, trial: Trial, *, hopeful: bool) -> None:
        super().__init__(trial.root)
        self._trial, self._hopeful = trial, hopeful

    def for_reading(self, path: str) -> str:
        """With `hopeful`, every file of an SDK seems to exist, so that a hook goes on past its checks."""
        real, sdks = super().for_reading(path), os.path.join(self._trial.root, _SDKS)
        if self._hopeful and is_inside(os.path.abspath(real.replace("\\", os.sep)), sdks) and not os.path.exists(real):
            with open(real := os.path.join(self.temp_dir or "", "stand-in"), "ab"):
                pass
        return real

    def for_writing(self, path: str, *, follow: bool = True) -> str:
        real = super().for_writing(path, follow=follow)
        if any(re.search(r"(?i)\b(mkdir|md|New-Item)\b", ran.command.line) for ran in self._trial.commands):
            os.makedirs(os.path.dirname(real), exist_ok=True)
        return real


class Lab:
    def __init__(
        self, directory: str, upstream: Upstream, env: Mapping[str, str], scratch: str, timeout: float
    ) -> None:
        self.directory, self.upstream = directory, upstream
        self.trials: list[Trial] = []
        self._env, self._scratch, self._timeout = env, scratch, timeout
        self._numbers, self._started = count(), monotonic()
        self._looping: set[str] = set()

    @property
    def time_left(self) -> float:
        return self._timeout - (monotonic() - self._started - self.upstream.waited)

    def finding(self, rule: str, trial: Trial, message: str, place: Place | None = None, **details: Any) -> Finding:
        file, line = place or trial.definition or (None, None)
        details.setdefault("reproduction", trial.as_command("."))
        return Finding(rule, message, trial.hook, file, line, (str(trial.platform),), **details)

    def _place(self, file: str | None, line: int | None) -> Place | None:
        return (relative_name(file, self.directory), line) if file and line and os.path.isfile(file) else None

    def run(
        self,
        hook: str,
        platform: Platform,
        action: Action,
        context: Mapping[str, Any] | None = None,
        *,
        fault: tuple[str, Response | str] | None = None,
        variant: str | None = None,
        hopeful: bool = False,
    ) -> Trial:
        """`fault` is a URL and what it answers. `variant` names one of those in `instruments.lua`."""
        if self.time_left <= 0 or hook in self._looping:
            raise OutOfTime
        trial = Trial(hook, platform, context or {})
        folder = os.path.join(self._scratch, str(next(self._numbers)))
        trial.root = os.path.join(folder, SPACED_FOLDER)
        files = _TrialFiles(trial, hopeful=hopeful)
        system = System(env=private_environment(trial.root, self._env), files=files, output=discard)
        started, waited = monotonic(), self.upstream.waited
        try:
            self._call(system, trial, action, fault, variant)
        finally:
            remove_tree(folder)
        trial.seconds = monotonic() - started - (self.upstream.waited - waited)
        if isinstance(trial.error, DeadlineError):
            if self.time_left <= 0:
                raise OutOfTime
            if not fault and not variant:
                self._looping.add(hook)
        if not variant and not hopeful and (not fault or trial.exited):
            self.trials.append(trial)
        return trial

    def _call(
        self,
        system: System,
        trial: Trial,
        action: Action,
        fault: tuple[str, Response | str] | None,
        variant: str | None,
    ) -> None:
        vms: list[Vm] = []

        def prepare(vm: Vm) -> None:
            vms.append(vm)
            self._connect(vm, trial, fault)
            vm.call(PART, "prepare", variant)

        seconds = min(self._timeout / 8, max(self.time_left, 0.001))
        try:
            plugin = Plugin(self.directory, find_host("vfox"), system, trial.platform, seconds, prepare)
            (vm,) = vms
            trial.metadata = plugin.metadata
            if trial.hook:
                vm.call(PART, "take_keys")
                if not (definition := plugin.definition(trial.hook)):
                    return
                trial.definition = self._place(*definition) or ("metadata.lua", 1)
                trial.result = action(plugin, os.path.join(trial.root, _SDKS))
            trial.unknown_keys, trial.blank_keys = vm.call(PART, "take_keys")
        except (PluginError, DeadlineError, LimitError) as error:
            trial.error = error
            if isinstance(error, LuaError):
                trial.error_place = self._place(error.file, error.line)
        finally:
            for vm in vms:
                vm.close()

    def _connect(self, vm: Vm, trial: Trial, fault: tuple[str, Response | str] | None) -> None:
        def stack() -> tuple[Place, ...]:
            return tuple(filter(None, (self._place(*frame) for frame in vm.places(6))))

        def answer(request: Request) -> Response:
            if fault and request.url == fault[0]:
                if isinstance(fault[1], str):
                    raise Refusal(fault[1])
                return fault[1]
            if request.download and trial.hook not in ("Available", "PreInstall"):
                raise Refusal("a check downloads nothing for an install")
            waited = self.upstream.waited
            try:
                return self.upstream.ask(request)
            finally:
                vm.system.deadline.extend(self.upstream.waited - waited)

        def http(request: Request) -> Response:
            status, problem = 0, ""
            try:
                response = answer(request)
                status = response.status_code
                problem = f"HTTP {status}" if status >= 400 else ""
                return response
            except TransportError as error:
                problem = cause_of(error)
                raise
            finally:
                is_redirected = bool(trial.requests) and 300 <= trial.requests[-1].status < 400
                place = next(iter(stack()), None)
                trial.requests.append(Asked(request, place, status, problem, is_redirected, trial.metadata is None))

        def record(command: Command) -> CommandResult:
            if answer := _known_output(command.line, trial.platform):
                return CommandResult(0, answer + "\n")
            trial.commands.append(Ran(command, stack()))
            return CommandResult()

        vm.system.http, vm.system.run_command = http, record


def _known_output(line: str, platform: Platform) -> str | None:
    """What the commonest questions about the machine would print."""
    system = platform.os.capitalize()
    machine = "arm64" if platform == ("darwin", "arm64") else _UNAME.get(platform.arch, platform.arch)
    return {"uname": system, "uname -s": system, "uname -m": machine}.get(line.partition(" 2>")[0].strip())
