"""What is known of a real package's folders, from the lines of the commands that would change them."""

import os
import re
from collections.abc import Iterator
from fnmatch import fnmatch
from glob import escape, iglob

from ..system.disk.files import is_inside, with_native_separators
from ..system.programs.commands import Command
from .folders import Folders
from .shells import SimpleCommand, simple_commands

_QUIETENS = re.compile(r"\s[12&]?>\s*(/dev/null|&[12])")
# Without these, a line is a chain, which fails at its first command that does.
_MAY_GO_ON = re.compile(r"\|\||[;\n]")
_ENDS_AT_A_FAILURE = re.compile(r"\s*set -e(?!.*(\|\||set \+|\bif\s))", re.DOTALL)
_UNKNOWN_WORDS = re.compile(r"[$`~<>{}(]")
# These leave no file, and tell a hook of none.
_HARMLESS = "cd chmod chown command echo rm rmdir set true type which xattr".split()
# The colon of a drive is none.
_PATH_SEPARATOR = r";|(?<!\b[A-Za-z]):"
_DEEPEST = 4
_HAS_NO_PROGRAMS_NAME = re.compile(r"\.[a-z]+$|^([A-Z]+|Makefile|configure)$")
_WINDOWS_PROGRAMS = (".exe", ".cmd", ".bat", ".ps1", ".com")


class Disk:
    """It knows nothing until a real package has come, and nothing again after a command that may leave anything."""

    def __init__(self, folders: Folders) -> None:
        self._folders = folders
        self.has_package = False
        self._is_lost = False
        # What commands would have made: empty folders, and paths with anything below them.
        self._made: list[str] = []
        self._filled: list[str] = []

    def forget(self) -> None:
        """From now on, any path may exist."""
        self._is_lost = True

    @property
    def is_known(self) -> bool:
        """Whether a path that seems to be absent is."""
        return self.has_package and not self._is_lost

    def pass_over(self, command: Command) -> str | None:
        """Note what a line for sh would leave. Give the path that it would fail for want of, if there is one."""
        line, folder = _QUIETENS.sub("", command.line).replace(os.sep, "/"), command.cwd or self._folders.project
        is_chain = not _MAY_GO_ON.search(line) or _ENDS_AT_A_FAILURE.match(line)
        if self._lacks(folder):
            return _from_the_gap(folder)
        for each in simple_commands(line, "sh"):
            needed = (os.path.join(folder, path) for path in _needed_by(each) if not _UNKNOWN_WORDS.search(path))
            if is_chain and (absent := next(filter(self._lacks, needed), None)):
                return _from_the_gap(absent)
            paths = [os.path.realpath(os.path.join(folder, word)) for word in _operands(each)]
            is_plain = bool(paths) and not each.depth and not _UNKNOWN_WORDS.search(line)
            if each.program == "cd" and is_plain:
                folder = paths[0]
            elif each.program == "mkdir" and is_plain:
                self._made += paths
            elif each.program in ("cp", "ln", "mv", "touch") and is_plain and "-t" not in each.words:
                self._filled += paths if each.program == "touch" else paths[-1:]
            elif not _is_harmless(each) or each.program == "cd" or ">" in line:
                self.forget()
        return None

    def _lacks(self, path: str) -> bool:
        if not (self.is_known and self._folders.is_of_the_host(os.path.normpath(path))):
            return False
        pattern = escape(os.path.realpath(path)).replace("[*]", "*").replace("[?]", "?")
        is_made = any(fnmatch(made + os.sep, f"{pattern}{os.sep}*") for made in self._made)
        before_wildcard = os.path.realpath(re.sub(r"[^/]*[*?[].*", "", path))
        return not (is_made or self._may_be_filled(before_wildcard) or os.path.lexists(path) or any(iglob(pattern)))

    def _may_be_filled(self, path: str) -> bool:
        return any(is_inside(path, filled) or is_inside(filled, path) for filled in self._filled)

    def programs_off_the_path(self, entries: list[str], installed: str) -> list[str]:
        """The folders of a version that hold its programs, if no entry of the `PATH` does."""
        paths = (with_native_separators(path) for entry in entries for path in re.split(_PATH_SEPARATOR, entry))
        on_path = [os.path.realpath(path) for path in paths if is_inside(path, self._folders.top)]
        if not self.is_known or not on_path or any(map(self._may_be_filled, on_path)):
            return []
        files = [path for folder in on_path for path in _files_in(folder)]
        if any(map(_is_program, files)):
            return []
        top = os.path.realpath(installed)
        folders = (path for depth in range(_DEEPEST) for path in iglob(os.path.join(escape(top), *["*"] * depth, "")))
        found = sorted(os.path.relpath(each, top) for each in folders if any(map(_is_program, _files_in(each))))
        # A file on the `PATH` may be a program that only lacks its mode.
        return [each.replace(os.sep, "/") for each in found if not files or os.path.basename(each) == "bin"]


def _is_harmless(command: SimpleCommand) -> bool:
    # The commands of a shell's script follow it.
    has_script = command.starts_sh and command.words[1:2] == ["-c"]
    return command.program in _HARMLESS or has_script or command.words[1:] == ["--version"]


def _from_the_gap(path: str) -> str:
    """An absent path without the folders at its start that exist."""
    folder = path = os.path.normpath(path)
    while not os.path.isdir(folder):
        folder = os.path.dirname(folder)
    return os.path.relpath(path, folder).replace(os.sep, "/")


def _files_in(folder: str) -> Iterator[str]:
    return filter(os.path.isfile, iglob(os.path.join(escape(folder), "*")))


def _is_program(path: str) -> bool:
    """In many archives every file is executable, so one with an ending such as `.md` or `.in` does not count."""
    folder, name = os.path.split(path)
    if name.lower().endswith(_WINDOWS_PROGRAMS) or os.path.basename(folder) == "bin":
        return True
    return not _HAS_NO_PROGRAMS_NAME.search(name) and os.access(path, os.X_OK)


def _operands(command: SimpleCommand) -> list[str]:
    return [word for word in command.words[1:] if not word.startswith("-")]


def _needed_by(command: SimpleCommand) -> list[str]:
    """The paths without which a command fails."""
    words, operands = command.words, _operands(command)
    if "/" in words[0] and "=" not in words[0]:
        return words[:1]
    if command.program == "cd" or (command.starts_sh and words[1:2] == operands[:1]):
        return operands[:1]
    if command.program in ("cp", "mv") and "-t" not in words:
        return operands[:-1]
    if command.program == "chmod" and "-f" not in words:
        return operands[1:]
    option = {"make": "-C", "cmake": "-S"}.get(command.program)
    return words[words.index(option) + 1 :][:1] if option in words else []
