"""Real answers to commands, from the shell or a recording. One life gets them, and the others borrow them."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from attrs import evolve

from ..lua.supervisor import OnCallersThread
from ..model.platform import Platform, native_platform
from ..system.cassettes import Cassette, replayed_platforms
from ..system.programs.commands import Command, CommandResult, Commands
from ..system.programs.environment import without_personal_variables
from ..system.system import System
from ..system.web.http import Transport, offline
from .folders import Folders
from .known_commands import usual_variables
from .trial import Trial

if TYPE_CHECKING:
    from ..system.recording.capture import Capture
    from ..system.recording.playback import Playback
    from ..system.recording.recorder import Recorder
    from ..system.recording.replayer import Replayer

_ABOUT_THE_MACHINE = re.compile(r"(?i)\b(uname|arch|ldd|getconf|sw_vers|sysctl|lscpu|lsb_release|os-release|wmic)\b")
_HOME_VARIABLES = ("HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA")


class RealCommands:
    """With `keeps_login`, commands get the user's own home, as the tool of an env plugin needs."""

    def __init__(self, http: Transport | None, commands: Commands | None, scratch: str, *, keeps_login: bool) -> None:
        replayed = replayed_platforms(http, commands)
        self._cassette = http if isinstance(http, Cassette) else None
        self._commands = OnCallersThread(commands) if commands and not replayed else None
        self._keeps_login = keeps_login
        self._recorder: Recorder | None = None
        self._replayer: Replayer | None = None
        # Where a real trial has real commands. With None, they are made up there too.
        self.platform: Platform | None = None
        if replayed or commands:
            from ..system.recording import answers, recorder, replayer

            self.platform = replayed[0] if replayed and native_platform() not in replayed else native_platform()
            if replayed:
                self._replayer = http if isinstance(http, replayer.Replayer) else None
            elif isinstance(http, recorder.Recorder):
                self._recorder = http
            else:
                self._recorder = recorder.Recorder(offline, answers.Spool(Path(scratch)))

    def are_run_in(self, trial: Trial) -> bool:
        """Whether the trial's commands really run."""
        return trial.is_real and self._commands is not None

    def are_replayed_in(self, trial: Trial) -> bool:
        """Whether all the trial's commands must be in the recording."""
        return trial.is_real and self.platform is not None and self._commands is None

    def users_variables(self, trial: Trial) -> dict[str, str]:
        """The variables of the user's that the plugin itself sees in a trial."""
        names = _HOME_VARIABLES if self._keeps_login and self.are_run_in(trial) else ()
        return {name: os.environ[name] for name in names if name in os.environ}

    def record(self, system: System, folders: Folders, trial: Trial) -> Commands:
        """What runs and records the commands of a trial in which they are run."""
        assert self._recorder
        capture: Capture = self._recorder.attach(system, _named(folders, system), trial.platform)
        # What the other trials borrow is out of date now.
        self._replayer = None
        commands = capture.commands(self._run_as_the_user)
        assert commands
        return commands

    def _run_as_the_user(self, command: Command) -> CommandResult:
        """The plugin sees few variables, but a program needs the user's: a proxy, a token, a compiler's."""
        assert self._commands
        users = os.environ if self._keeps_login else without_personal_variables(os.environ)
        made_up = usual_variables(native_platform())
        own = {name: value for name, value in command.env.items() if made_up.get(name) != value}
        return self._commands(evolve(command, env={**command.env, **users, **own}))

    def replay(self, system: System, folders: Folders, trial: Trial) -> "Playback | None":
        """What answers the commands of any other trial, if any have been recorded."""
        if self._recorder and not self._replayer:
            from ..system.recording.replayer import Replayer

            self._replayer = Replayer(self._recorder.unmasked_commands())
        if self._replayer:
            return self._replayer.attach(system, _named(folders, system), trial.platform)
        if self._cassette and trial.is_real:
            # Its packages are recorded or replayed all the same.
            self._cassette.attach(system, _named(folders, system), trial.platform)
        return None

    def may_borrow(self, command: Command, platform: Platform) -> bool:
        """Whether the recorded answer to a command could be that on a platform."""
        return platform == self.platform or not _ABOUT_THE_MACHINE.search(command.line)


def _named(folders: Folders, system: System) -> Mapping[str, str]:
    return {name: getattr(folders, name) for name in ("root", "plugin", "project", "temp")} | {
        "home": system.env["HOME"]
    }
