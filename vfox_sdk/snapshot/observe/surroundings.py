"""All that one call can reach outside its VM, and the notes of what it did there."""

import os
import re
from collections import Counter
from collections.abc import Mapping
from typing import Any

from ...lua.vm import Vm
from ...model.errors import TransportError, UnmatchedError
from ...plugin.folders import relative_name
from ...system.commands import Command, CommandResult
from ...system.environment import posed_environment, private_environment
from ...system.files import is_inside, with_native_separators
from ...system.http import Refusal, Request, Response, cause_of
from ...system.system import System, discard
from . import answers
from .commands import drops_output, made_up_result, only_tidies, program_of
from .contexts import MADE_UP_VERSION, SDKS_FOLDER
from .expected_output import expected_output
from .files import TrialFiles
from .known_commands import known_result
from .record import Call, CommandRun, Exchange
from .sources import Sources
from .trial import LISTING_HOOKS, Place, Trial
from .upstream import Upstream

_TRACING = "observe/tracing"

_STACK_DEPTH = 6
_MAKES_FOLDER = re.compile(r"(?i)\b(mkdir|md|New-Item)\b")
# Every real machine has these, and a trial has them only if they are passed on.
_USUAL_VARIABLES = ("PATH", "PWD", "USER", "USERNAME", "SHELL", "COMSPEC", "SYSTEMROOT", "PROCESSOR_ARCHITECTURE")


class Surroundings:
    """Gives a `System` whose requests, commands and files are those of the trial."""

    def __init__(
        self,
        trial: Trial,
        baseline: Call | None,
        root: str,
        sources: Sources,
        upstream: Upstream,
        env: Mapping[str, str],
    ) -> None:
        self._trial, self._baseline, self._root = trial, baseline, root
        self._sources, self._upstream = sources, upstream
        self._asks: Counter[tuple[str, str]] = Counter()
        self._guess = ""
        self.exchanges: list[Exchange] = []
        self.commands: list[CommandRun] = []
        # It is known once the plugin has loaded.
        self.plugin_name: str | None = None
        self.has_read_excerpt = False
        self._vm: Vm | None = None
        self.files = TrialFiles(root, self._note_missing_file, trial.platform, assumes_files=trial.assume_files_exist)
        self.system = System(
            http=self._exchange, commands=self._run, env=self._environment(env), files=self.files, output=discard
        )

    @property
    def guess(self) -> str:
        """The first thing that the call used and that was made up or missing."""
        unset = [name for name, value in self.system.variables_read.items() if not value]
        usual = next((name for name in unset if name.upper() in _USUAL_VARIABLES), None)
        return self._guess or (f"the variable {usual}" if usual else "")

    @property
    def _is_loading(self) -> bool:
        return self.plugin_name is None

    def enter(self, vm: Vm) -> None:
        """Take up a new VM, before the plugin loads into it."""
        self._vm = vm
        vm.call(_TRACING, "pose_as", self._trial.platform.os)
        if self._trial.reversed_order:
            vm.call(self._trial.host.reverse_order, "reverse_order")

    def ask_vm(self, function: str) -> Any:
        """The result of a function of `tracing.lua`."""
        assert self._vm
        return self._vm.call(_TRACING, function)[0]

    def place(self, file: str | None, line: int | None) -> Place | None:
        """A place in one of the plugin's files, if that is what these are."""
        if file and line and os.path.isfile(file):
            return Place(relative_name(file, self._sources.directory), line)
        return None

    def _environment(self, passed_on: Mapping[str, str]) -> dict[str, str]:
        env = posed_environment(private_environment(self._root, passed_on), self._trial.platform.os)
        return env | dict([self._trial.mirror] if self._trial.mirror else [])

    def _stack(self) -> tuple[Place, ...]:
        frames = self._vm.places(_STACK_DEPTH) if self._vm else []
        return tuple(filter(None, (self.place(*frame) for frame in frames)))

    def _note_guess(self, guess: str) -> None:
        self._guess = self._guess or guess

    def _note_missing_file(self, path: str) -> None:
        """A real download, or a command that really ran, might have made it."""
        full_path = os.path.abspath(with_native_separators(path))
        is_installed = is_inside(full_path, os.path.join(self._root, SDKS_FOLDER))
        # `require` looks in several places, and finds nothing in most.
        is_module = path.endswith(".lua") and is_inside(full_path, self._sources.directory)
        has_run_commands = any(not (each.is_known or only_tidies(each.command.line)) for each in self.commands)
        if (is_installed or has_run_commands) and not is_module:
            self._note_guess(f"the file {os.path.basename(full_path)}")

    # Commands

    def _run(self, command: Command) -> CommandResult:
        known = known_result(command.line, self._trial.platform)
        stack = self._stack()
        result = known or self._made_up_result(command, stack)
        run = CommandRun(command=command, status=result.status, stdout=result.stdout, stack=stack, is_known=bool(known))
        self.commands.append(run)
        if result.status == 0 and _MAKES_FOLDER.search(command.line):
            self.files.makes_folders = True
        has_made_up_output = run.has_output and not known and not only_tidies(command.line)
        if has_made_up_output and not drops_output(self._sources, stack):
            self._note_guess(f"the output of `{program_of(command.line)}`")
        return result

    def _made_up_result(self, command: Command, stack: tuple[Place, ...]) -> CommandResult:
        trial, folder = self._trial, os.path.join(self._root, "tmp")
        mode = trial.command_mode
        if trial.failing_command and self._baseline and stack != trial.failing_command:
            mode = self._baseline.command_mode
        if trial.prints_as_expected and (expected := expected_output(self._sources, stack)):
            return CommandResult(0, f"{folder}{expected}\n" if expected.startswith("/") else f"{expected}\n")
        name = f"{self.plugin_name or 'tool'}-{trial.version or MADE_UP_VERSION}"
        return made_up_result(command.line, mode, folder, name)

    # Requests

    def _exchange(self, request: Request) -> Response:
        response, failure, is_unrecorded = None, "", False
        is_stand_in = self._is_package_download(request)
        try:
            response = self._answer(request, is_stand_in)
            return response
        except TransportError as error:
            failure = cause_of(error)
            raise
        except UnmatchedError as error:
            failure, is_unrecorded = str(error), True
            raise
        finally:
            exchange = Exchange(
                request=request,
                response=response,
                failure=failure,
                place=next(iter(self._stack()), None),
                while_loading=self._is_loading,
                follows_redirect=bool(self.exchanges) and 300 <= self.exchanges[-1].status < 400,
                is_stand_in=is_stand_in,
                is_unrecorded=is_unrecorded,
            )
            self.exchanges.append(exchange)

    def _is_package_download(self, request: Request) -> bool:
        if not request.download or self._trial.hook in LISTING_HOOKS or self._is_loading:
            return False
        return self._trial.hook != "PreInstall" or answers.names_a_package(request.url)

    def _answer(self, request: Request, is_stand_in: bool) -> Response:
        fault = self._trial.fault
        if fault and fault.url in (None, request.url) and not self._is_loading:
            if isinstance(fault.answer, str):
                raise Refusal(fault.answer)
            return fault.answer
        if is_stand_in and request.url in self._trial.missing_downloads:
            return answers.NOT_FOUND_ANSWER
        if is_stand_in:
            self._note_guess("a download")
            return answers.stand_in_download(request.url)
        if self._trial.mirror and self._baseline and not self._upstream.has_answered(request):
            # Whatever the plugin has made of the variable, it is no URL to send to the network.
            return answers.mirrored_answer(request.url, self._baseline.exchanges)

        key = (request.method, request.url)
        self._asks[key] += 1
        with self.system.deadline.paused():
            response = self._upstream.ask(request, self._asks[key] - 1)
        if not self._trial.reads_excerpts:
            return response
        excerpt = self._upstream.excerpts.of(response, self._trial.version)
        self.has_read_excerpt = self.has_read_excerpt or excerpt is not response
        return excerpt
