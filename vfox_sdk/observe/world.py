"""All that a plugin can reach in one life, and the notes of what the running call did there.

An answer is real if the trial may have one, and else made up. Each made-up or missing one is noted as a `Want`.
"""

import os
from collections import Counter
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, NoReturn

from attrs import Factory, define, evolve

from ..model.errors import TransportError, UnmatchedError
from ..model.secrets import Secrets
from ..system.disk.files import is_inside
from ..system.programs.commands import Command, CommandResult
from ..system.programs.environment import posed_environment, private_environment
from ..system.system import System
from ..system.web.http import Refusal, Request, Response, cause_of
from ..system.web.outages import is_outage
from . import answers, commands
from .call import CommandRun, Exchange, Want
from .disk import Disk
from .expected_output import expected_output
from .files import ConfinedTrialFiles, TrialFiles
from .folders import Folders
from .known_commands import known_result, usual_variables
from .real_commands import RealCommands
from .sources import Sources
from .trial import ENV_HOOKS, LISTING_HOOKS, MADE_UP_VERSION, Guess, Place, Trial
from .upstream import Upstream

if TYPE_CHECKING:
    from ..system.recording.playback import Playback

_MOST_PRINTED = 1 << 16
_BUILDING = ("PostInstall", "BackendInstall")


class Outside(NamedTuple):
    """What all the lives of a plugin share."""

    sources: Sources
    upstream: Upstream
    commands: RealCommands
    env: Mapping[str, str]
    options: Mapping[str, Any]
    # The folder that each life gets a copy of.
    project: str | None
    secrets: Secrets


@define
class Notes:
    """What one call has done so far."""

    hook: str = ""
    guess: Guess = Factory(Guess)
    # A folder that the host has named and not yet made.
    absent_folder: str = ""
    exchanges: list[Exchange] = Factory(list)
    commands: list[CommandRun] = Factory(list)
    wants: list[Want] = Factory(list)
    printed: bytearray = Factory(bytearray)
    has_read_excerpt: bool = False
    asks: Counter[tuple[str, str]] = Factory(Counter)


class World:
    """Gives a `System` whose requests, commands and files are those of the trial."""

    def __init__(self, trial: Trial, outside: Outside, folders: Folders) -> None:
        self._trial, self._outside, self._folders = trial, outside, folders
        self.notes = Notes()
        # The running call's frames, and whether the plugin is only loading. Whoever calls hooks sets both.
        self.stack: Callable[[], tuple[Place, ...]] = tuple
        self.is_loading = False
        self.plugin_name = ""
        # What is known of the disk: whether a package was made up, and whether a command that was not run would
        # have left files.
        self.has_made_up_package = False
        self._lacks_files = False
        self._made_folders: list[str] = []
        self.disk = Disk(folders)
        # The archives that the host would have unpacked and removed.
        self.unpacked_names: set[str] = set()
        runs_commands = outside.commands.are_run_in(trial)
        self._is_leaving_files = False
        self.files = (TrialFiles if runs_commands else ConfinedTrialFiles)(
            folders, trial.platform, self._on_missing_file
        )
        self.system = System(
            http=self._exchange,
            commands=self._run,
            env=self._environment(),
            files=self.files,
            output=self._print,
            secrets=outside.secrets,
        )
        self.system.work_in(folders.project)
        self._run_really = outside.commands.record(self.system, folders, trial) if runs_commands else None
        self._playback = None if runs_commands else outside.commands.replay(self.system, folders, trial)
        if self._playback:
            self._playback.on_unknown_content = self._on_unknown_content

    def _environment(self) -> dict[str, str]:
        trial = self._trial
        env = {**usual_variables(trial.platform), "PWD": self._folders.project, **self._outside.env}
        env = posed_environment(private_environment(self._folders.root, env), trial.platform.os)
        env |= dict.fromkeys(("TMPDIR", "TMP", "TEMP"), self._folders.temp)
        env |= self._outside.commands.users_variables(trial)
        return env | dict(trial.variables) | ({trial.mirror.variable: trial.mirror.url} if trial.mirror else {})

    def ignore_line_ends(self) -> None:
        """Let the plugin read its own files and the project's alike in any checkout."""
        seen = {self._folders.plugin: self._outside.sources.directory, self._folders.project: self._outside.project}
        self.files.checkouts = {place: Path(folder) for place, folder in seen.items() if folder}

    def _print(self, data: bytes) -> None:
        self.notes.printed += data[: max(_MOST_PRINTED - len(self.notes.printed), 0)]

    @property
    def _is_the_trials_hook(self) -> bool:
        return self.notes.hook == self._trial.hook and not self.is_loading

    # Files

    def _on_missing_file(self, path: str) -> bool:
        """Note a file that a real package, command or project might have had. Whether it should seem to exist."""
        folders, notes, path = self._folders, self.notes, os.path.normpath(path)
        is_unpacked = os.path.basename(path) in self.unpacked_names
        if self._is_leaving_files or is_unpacked or (notes.absent_folder and is_inside(path, notes.absent_folder)):
            return False
        if any(is_inside(made, path) for made in self._made_folders):
            return True
        # A real package says nothing of what else a user has installed.
        is_the_users = self._trial.is_real and (is_inside(path, folders.home) or not is_inside(path, folders.top))
        is_the_packages = self.has_made_up_package and folders.is_of_the_host(path)
        if (
            self._lacks_files
            or notes.guess.files_exist
            or is_the_packages
            or (is_the_users and notes.hook in _BUILDING)
        ):
            notes.wants.append(Want("file", os.path.basename(path), self.stack()))
            return notes.guess.files_exist and is_inside(path, folders.top)
        if notes.hook in ENV_HOOKS and is_inside(path, folders.project):
            notes.wants.append(Want("project", os.path.relpath(path, folders.project), self.stack()))
        return False

    def _on_unknown_content(self, path: str) -> None:
        """The plugin reads more of a file than it did when the recording was made."""
        if self._trial.is_real:
            self._miss(f"a read of {os.path.basename(path)}")
        self.notes.wants.append(Want("file", os.path.basename(path), self.stack()))

    def _miss(self, asked: str) -> NoReturn:
        self.notes.wants.append(Want("recording", asked, self.stack()))
        raise UnmatchedError(f"the recording has no answer to {asked}")

    # Commands

    def _run(self, command: Command) -> CommandResult:
        stack, known = self.stack(), known_result(command.line, self._trial.platform)
        absent_path = None if known else self._absent_path(command)
        named_files = self.files.describe_changes(named_in=command.line)
        if self._is_the_trials_hook and self._trial.failing_command == len(self.notes.commands) + 1:
            result = self._make_up(command, stack, Guess("failing"))
        elif self._run_really:
            result = self._run_really(command)
        elif self._playback and self._trial.is_real:
            result = self._recorded(self._playback, command) or self._miss_command(self._playback, command)
        elif absent_path:
            result = CommandResult(1)
        else:
            certain = known or commands.file_test_result(command.line, self._exists)
            result = certain or self._borrowed(command, stack) or self._make_up(command, stack)
        self.notes.commands.append(
            CommandRun(
                command=command,
                status=result.status,
                stdout=result.stdout,
                stack=stack,
                is_known=bool(known),
                absent_path=absent_path if result.status else None,
                variables=self.system.variables_set_for(command),
                files=named_files,
            )
        )
        return result

    def _recorded(self, playback: "Playback", command: Command) -> CommandResult | None:
        """The files that it leaves are not the plugin's own doing, so nothing is noted of them."""
        changes, self._is_leaving_files = len(self.files.changed_paths), True
        try:
            return playback.answer(command)
        finally:
            del self.files.changed_paths[changes:]
            self._is_leaving_files = False

    def _miss_command(self, playback: "Playback", command: Command) -> NoReturn:
        nearest = playback.nearest(command)
        self._miss(f"`{playback.hide(command.line)}`" + (f" (the nearest is `{nearest}`)" if nearest else ""))

    def _borrowed(self, command: Command, stack: tuple[Place, ...]) -> CommandResult | None:
        """The real life's answer to the same command."""
        trial, real = self._trial, self._outside.commands
        if not self._playback or self.notes.guess.commands == "failing" or not real.may_borrow(command, trial.platform):
            return None
        result = self._recorded(self._playback, command)
        # In an install, the answer may be true only of the version and the platform that it was recorded for.
        if result and self.notes.hook not in (*LISTING_HOOKS, *ENV_HOOKS):
            self._note_unreal(command, result, stack)
        return result

    def _exists(self, path: str) -> bool:
        return os.path.exists(self.system.files.for_reading(path))

    def _absent_path(self, command: Command) -> str | None:
        """The path of a real package that a command would fail for want of."""
        if not self._trial.is_real:
            return None
        # A path may come from a guess, and then its absence is no fault of the hook's.
        is_misled = self.notes.guess.files_exist or any(want.is_telling_output for want in self.notes.wants)
        if is_misled or self._trial.platform.os == "windows":
            self.disk.forget()
        return None if commands.file_test_result(command.line, bool) else self.disk.pass_over(command)

    def _make_up(self, command: Command, stack: tuple[Place, ...], guess: Guess | None = None) -> CommandResult:
        line, guess = command.line, guess or self.notes.guess
        is_passed_on = self.notes.hook in (*LISTING_HOOKS, "PreInstall")
        name = commands.MADE_UP_NAME if is_passed_on else f"{self.plugin_name}-{self._trial.version or MADE_UP_VERSION}"
        expected = expected_output(self._outside.sources, stack) if guess.commands == "expected" else None
        result = commands.made_up_result(line, guess, self._folders.temp, name, expected)
        self._note_unreal(command, result, stack)
        return result

    def _note_unreal(self, command: Command, result: CommandResult, stack: tuple[Place, ...]) -> None:
        line, guess = command.line, self.notes.guess
        if result.status == 0:
            self._lacks_files |= commands.may_make_files(line)
            self.files.makes_folders |= commands.makes_a_folder(line)
            self._made_folders += commands.made_folders(line)
        # The failure of `cmd.exec` is an error, which needs no output to be real.
        has_output = command.kind == "popen" or (command.kind == "exec" and result.status == 0)
        if has_output and not commands.prints_nothing(line) and not (guess.digest and commands.hashes_a_file(line)):
            self.notes.wants.append(Want("command", line, stack))

    # Requests

    def _exchange(self, request: Request) -> Response:
        notes, stack, is_package = self.notes, self.stack(), self._is_package(request)
        exchange = Exchange(
            request=request,
            place=next(iter(stack), None),
            while_loading=self.is_loading,
            follows_redirect=bool(notes.exchanges) and 300 <= notes.exchanges[-1].status < 400,
            is_package=is_package,
        )
        try:
            response = self._answer(request, is_package)
        except (TransportError, UnmatchedError) as error:
            failure = cause_of(error) if isinstance(error, TransportError) else str(error)
            self._keep(evolve(exchange, failure=failure, is_unrecorded=isinstance(error, UnmatchedError)), stack)
            raise
        self._keep(evolve(exchange, response=evolve(response, body=b"") if is_package else response), stack)
        return response

    def _keep(self, exchange: Exchange, stack: tuple[Place, ...]) -> None:
        """Note an exchange. An outage is a want until a retry gets past it."""
        self.notes.exchanges.append(exchange)
        asked = f"{exchange.request.method} {exchange.request.url}"
        self.notes.wants = [want for want in self.notes.wants if (want.kind, want.name) != ("upstream", asked)]
        if exchange.is_unrecorded:
            self.notes.wants.append(Want("recording", asked, stack))
        elif is_outage(exchange.response) and not self._is_failed_on_purpose(exchange.request):
            self.notes.wants.append(Want("upstream", asked, stack))

    def _is_package(self, request: Request) -> bool:
        if not request.download or self.notes.hook in (*LISTING_HOOKS, *ENV_HOOKS) or self.is_loading:
            return False
        if self.notes.hook == "PreInstall":
            return answers.names_a_package(request.url)
        return not self.notes.hook or not answers.names_a_text(request.url)

    def _is_failed_on_purpose(self, request: Request) -> bool:
        fault = self._trial.fault
        return bool(fault and fault.hits(request.url) and self._is_the_trials_hook)

    def _answer(self, request: Request, is_package: bool) -> Response:
        trial, upstream = self._trial, self._outside.upstream
        if trial.fault and self._is_failed_on_purpose(request):
            if isinstance(trial.fault.answer, str):
                raise Refusal(trial.fault.answer)
            return trial.fault.answer
        if is_package:
            return self._package(request)
        if trial.mirror and (request.url.startswith(answers.MIRROR_URL) or not upstream.has_answered(request)):
            # Whatever the plugin has made of the variable, it is no URL to send to the network.
            original = answers.original_url(request.url, trial.mirror)
            return self._ask(evolve(request, url=original)) if original else answers.NOT_FOUND_ANSWER
        if (trial.variables or trial.options or trial.has_made_up_tool) and not upstream.has_answered(request):
            raise Refusal("the request may be made of a made-up value, so it is not sent")
        return self._ask(request)

    def _package(self, request: Request) -> Response:
        if request.url in self._trial.missing_downloads:
            return answers.NOT_FOUND_ANSWER
        if self._trial.is_real:
            response = self._outside.upstream.download(request)
            # Text in a package's place may be an error page, which says nothing of the real one's folders.
            self.disk.has_package |= response.status_code == 200 and not self._outside.upstream.gave_text(request.url)
            return response
        self.has_made_up_package = True
        self.notes.wants.append(Want("download", request.url, self.stack()))
        return answers.stand_in_download(request.url)

    def _ask(self, request: Request) -> Response:
        upstream, notes, key = self._outside.upstream, self.notes, (request.method, request.url)
        notes.asks[key] += 1
        with self.system.deadline.paused():
            response = upstream.ask(request, notes.asks[key] - 1)
        if not self._trial.reads_excerpts:
            return response
        excerpt = upstream.excerpts.of(response, self._trial.version)
        notes.has_read_excerpt |= excerpt is not response
        return excerpt
