"""Questions that several rules ask about a command that a hook ran."""

import re

from ..model.platform import Platform
from ..observe import SPACED_FOLDER, Call, CommandRun, Place
from ..observe.shells import SimpleCommand, simple_commands
from .code.expressions import Code
from .evidence import Evidence, without_root

_LONGEST_SHOWN = 160
_SHOWN_BEFORE = 40
_UNIX_PROGRAMS = frozenset(
    "awk basename bzip2 cat chmod chown command cp cut dirname env export grep gunzip gzip head install ln ls mktemp "
    "mv printf pwd readlink realpath rm sed sha256sum shasum sleep source sudo tail tee test touch tr true unzip wc "
    "which xargs xattr xz [".split()
)
_BUILTINS_OF_CMD = "copy del dir md mklink move rd ren rmdir type where xcopy".split()
# cmd.exe has a program of this name, which takes other options.
_UNIX_OPTIONS = {"mkdir": "-p", "rmdir": "-p", "find": "-name|-type|-maxdepth|-mindepth"}


def shown_command(evidence: Evidence, call: Call, run: CommandRun, path_number: int = 0) -> str:
    """The command on one short line, which has the path of this number. They are counted from 0."""
    # It is masked first, since half a secret would not be.
    line = " ".join(evidence.observations.redact(without_root(run.command.line, call)).split())
    starts = [found.start() for found in re.finditer(SPACED_FOLDER, line)][path_number:]
    if starts and starts[0] > _LONGEST_SHOWN - _SHOWN_BEFORE and len(line) > _LONGEST_SHOWN:
        line = "... " + line[starts[0] - _SHOWN_BEFORE :]
    return line if len(line) <= _LONGEST_SHOWN else line[:_LONGEST_SHOWN] + " ..."


def commands_of(call: Call, run: CommandRun) -> list[SimpleCommand]:
    """The programs of a line with their arguments, as the shell of the call's platform splits it."""
    return simple_commands(run.command.line, "cmd" if call.platform.os == "windows" else "sh")


def ignores_result(evidence: Evidence, place: Place | None) -> bool:
    """Whether the download or the command on a line stands as a statement, so that nothing learns how it went."""
    names = ("http.download_file", "http.try_download_file", "os.execute", "cmd.exec", "vfox.cmd.exec")
    return any(
        call.parent.kind == "statement" for call in evidence.program.calls_at(place) if call.called_name in names
    )


def supported_on_windows(evidence: Evidence) -> set[Platform]:
    """The Windows platforms that the plugin declares, or installs something on."""
    platforms = {platform for platform in evidence.record.platforms if platform.os == "windows"}
    if evidence.observations.declared_platforms:
        return platforms
    return {platform for platform in platforms if evidence.record.support(platform) == "supported"}


def telling_place(evidence: Evidence, run: CommandRun) -> Place | None:
    """The line that wrote a command: the innermost one that does more than pass its own parameter on."""
    return next((place for place in run.stack if not _only_passes_on(evidence, place)), run.place)


def _only_passes_on(evidence: Evidence, place: Place) -> bool:
    """Whether the calls on a line are given what their function was given, and no words of its own."""
    arguments = [argument.origin for call in evidence.program.calls_at(place) for argument in call.arguments]
    parts = [part for argument in arguments for part in argument.parts]
    return any(map(_is_parameter, parts)) and not any(_has_words(part.string or "") for part in parts)


def _is_parameter(code: Code) -> bool:
    variable = code.variable
    if not variable:
        return code.kind == "vararg"
    return not variable.writes and code.at(variable.declaration).parent.parent.kind == "function"


def _has_words(text: str) -> bool:
    """A redirection, or a mode such as "r", is no part of the command itself."""
    return bool(re.search("[A-Za-z]{2}", re.sub("(?i)/dev/null|nul", "", text)))


def is_builtin_of_cmd(line: str) -> bool:
    """Whether a line starts with a command of cmd.exe that a Unix one stands for."""
    return any(command.program in _BUILTINS_OF_CMD for command in simple_commands(line, "cmd")[:1])


def unix_word(run: CommandRun) -> str | None:
    """The first program, option or file in a command that cmd.exe does not have."""
    # In `cp a b || copy a b`, the second is for cmd.exe.
    line = run.command.line
    if "||" in line and is_builtin_of_cmd(line.rpartition("||")[2]):
        line = line.rpartition("||")[2]
    commands = (each for each in simple_commands(line, "cmd") if each.shell == "cmd")
    return next(filter(None, map(_unix_word_in, commands)), None)


def _unix_word_in(command: SimpleCommand) -> str | None:
    first = command.words[0]
    if first == "if" and command.words[1:2] in (["["], ["[["], ["test"]):
        return f"if {command.words[1]}"
    # A program with a folder is the tool's own, whatever its name.
    if first.lower() in _UNIX_PROGRAMS or re.match(r"\./|/(usr/)?bin/|[A-Z_]+=", first):
        return first
    options = _UNIX_OPTIONS.get(first.lower())
    if option := next((word for word in command.words[1:] if options and re.fullmatch(options, word)), None):
        return f"{first} {option}"
    return "/dev/null" if "/dev/null" in command.words else None
