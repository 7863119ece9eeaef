"""Replay one system's commands and packages, with the files that they left."""

import os
import re
import sys
from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import suppress

from ...model.errors import ArchiveError, UnmatchedError
from ...model.platform import Platform
from ...model.text import to_text
from ..disk.confinement import ConfinedFiles
from ..disk.files import is_inside
from ..disk.folders import make_temporary_folder, remove_tree
from ..placeholders import Placeholders
from ..programs.commands import Command, CommandResult, Commands
from ..standins import nearest_of, unmatched
from ..system import System
from .command_catalog import describe, key_of_step
from .hollow_files import HollowFiles
from .library import Library
from .outlines import mapped
from .session import Session, Unpack
from .steps import Changes, Content, Package, Step, package_named_by, stand_in_body


class Playback(Session):
    """Gives each command's recorded answers in turn, and the last one from then on."""

    def __init__(self, system: System, folders: Mapping[str, str], platform: Platform, library: Library) -> None:
        super().__init__(system, folders, platform)
        self._library = library
        self._hollow = HollowFiles(lambda: self.files, self.show)
        self._times_asked: Counter[tuple[str, str]] = Counter()
        self._last_run: int | None = None
        # The live text for each time or random number that a recorded command had.
        self._renamed: dict[str, str] = {}
        self._scratch: str | None = None
        # Is called with the path of a file that Lua reads further than the recording has it.
        self.on_unknown_content: Callable[[str], object] = self._refuse_read

    def show(self, text: str) -> str:
        return super().show(self._rename(text))

    def _rename(self, text: str) -> str:
        for old, new in self._renamed.items():
            if old in text:
                text = re.sub(rf"(?<!\d){re.escape(old)}(?!\d)", new, text)
        return text

    # Commands

    def commands(self, given: Commands | None) -> Commands | None:
        return self.run if given is None and self._library.recording.runs else given

    def run(self, command: Command) -> CommandResult:
        """The recorded result, or an `UnmatchedError` with the nearest command."""
        result = self.answer(command)
        if result is None:
            asked, problem = describe(key_of_step(self.step_of(command))), f"{self._library.name} has no answer to"
            raise unmatched(f"{problem} the command", asked, self._library.commands.descriptions())
        return result

    def run_program(self, command: Command, run_really: Commands) -> CommandResult:
        if self._hollow.is_empty:
            return run_really(command)
        self.has_skipped_program = True
        return self.run(command)

    def nearest(self, command: Command) -> str | None:
        """The recorded command that is most like this one."""
        return nearest_of(describe(key_of_step(self.step_of(command))), self._library.commands.descriptions())

    def answer(self, command: Command) -> CommandResult | None:
        """Leave what the command left, and give its result. None if the recording does not have it."""
        step = self._take(self.step_of(command)) if self._library.commands.answers else None
        if step is None:
            return None
        self._apply(step.changes, self.folders.get("root"), self.show)
        return CommandResult(
            step.status,
            self.show(step.stdout),
            self.show(step.stderr),
            timed_out=step.timed_out,
            start_error=step.start_error or None,
        )

    def _take(self, asked: Step) -> Step | None:
        key, find = key_of_step(asked), self._library.commands.find
        found = find(key, self.system.redact)
        if found is None:
            # A plugin may have spelt out /tmp, which is the temporary folder here and was not when it was recorded.
            spelt_out = Placeholders({}).hide(self.show("{{temp}}"))
            found = find(key.replace("{{temp}}", spelt_out), self.system.redact)
        if found is None:
            return None
        self._renamed |= {old: new for old, new in found.renamed.items() if old != new}
        by_run, turn = self._library.commands.answers[found.key], self._times_asked[asked.hook, found.key]
        self._times_asked[asked.hook, found.key] += 1

        def fit(number: int) -> tuple[bool, ...]:
            is_own_platform = self._library.recording.runs[number].platform == self.platform
            has_own_hook = any(step.hook == asked.hook for step in by_run[number])
            has_own_variables = any(step.env == asked.env for step in by_run[number])
            return is_own_platform, has_own_hook, has_own_variables, number == self._last_run

        self._last_run = max(by_run, key=fit)
        self._library.used_runs.add(self._last_run)
        answers = by_run[self._last_run]
        # Each hook counts for itself, so that it can be replayed without those before it.
        answers = [step for step in answers if step.hook == asked.hook] or answers
        return answers[min(turn, len(answers) - 1)]

    # Files

    def _apply(self, changes: Changes, allowed: str | None, place: Callable[[str], str]) -> None:
        """Make the changes. `place` gives the path for a recorded one, and only `allowed` is really changed."""
        for top, outline in changes.files.items():
            # A folder that this session does not have.
            if os.path.isabs(folder := place(top)):
                self._confine_unless_inside(folder, allowed)
                with suppress(OSError, ValueError):
                    self._hollow.lay(folder, mapped(outline, self._rename, str) if self._renamed else outline)
        for recorded, content in changes.contents.items():
            if os.path.isabs(path := place(recorded)):
                self._confine_unless_inside(path, allowed)
                with suppress(OSError, ValueError):
                    self._hollow.fill(self.files.for_writing(path), content)

    def _confine_unless_inside(self, path: str, allowed: str | None) -> None:
        """A hollow file must never take the place of one of the user's, so from here on changes go to an overlay."""
        self._hollow.reach(path)
        if isinstance(self.files, ConfinedFiles):
            return
        if not (allowed and is_inside(os.path.realpath(path), os.path.realpath(allowed))):
            if "root" not in self.folders:
                self._scratch = make_temporary_folder()
            confined = ConfinedFiles(self._scratch or self.folders["root"])
            confined.working_folder, self.files = self.files.working_folder, confined

    def close(self) -> None:
        if self._scratch:
            remove_tree(self._scratch)

    def look_at(self, path: str) -> None:
        self._hollow.reach(path)

    def look_into(self, folder: str) -> None:
        self._hollow.complete(folder)

    def note_read(self, real: str, extent: int) -> int:
        hollow = self._hollow.find(real)
        if hollow and extent <= hollow.known:
            return hollow.known
        if hollow:
            self.on_unknown_content(real)
        return sys.maxsize

    def _refuse_read(self, real: str) -> None:
        raise UnmatchedError(f"{self._library.name} has only the outline of {self.hide(real)}; record it again")

    def note_copy(self, real_source: str, real_target: str) -> None:
        if hollow := self._hollow.find(real_source):
            self._hollow.add(real_target, hollow)

    # Packages

    def note_download(self, real: str) -> None:
        if os.path.isfile(real) and os.path.getsize(real) == len(stand_in_body("0" * 64)):
            with open(real, "rb") as file:
                sha256 = package_named_by(body := to_text(file.read()))
            if package := self._library.recording.packages.get(sha256):
                content = package.contents.get(".", Content(size=len(body)))
                self._hollow.fill(real, Content(content.text, content.size, sha256))

    def _package_of(self, real: str) -> Package | None:
        hollow = self._hollow.find(real)
        if hollow and hollow.package:
            return self._library.recording.packages[hollow.package]
        self.note_read(real, sys.maxsize)
        return None

    def digest(self, real: str, algorithm: str) -> str | None:
        package = self._package_of(real)
        if package and algorithm not in package.digests:
            raise UnmatchedError(f"{self._library.name} has no {algorithm} of {os.path.basename(real)}")
        return package.digests[algorithm] if package else None

    def unpack(self, real: str, folder: str, way: str, unpack: Unpack) -> bool:
        package = self._package_of(real)
        if package is None:
            self._hollow.complete(folder)
            return unpack(real, self.files.for_writing(folder))
        unpacked = package.unpacked.get(way)
        if unpacked is None:
            name = os.path.basename(real)
            raise UnmatchedError(f"{self._library.name} has no outline of {name} for {way}; record it there too")
        if unpacked.error:
            raise ArchiveError(self.show(unpacked.error))
        if unpacked.changes:
            top = os.path.abspath(self.files.located(folder))
            self._apply(unpacked.changes, top, lambda path: os.path.normpath(os.path.join(top, path)))
        return unpacked.changes is not None
