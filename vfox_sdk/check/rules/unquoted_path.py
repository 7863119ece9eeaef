"""The rule `unquoted-path`."""

import re
from collections.abc import Iterator
from itertools import count

from ...observe import SPACED_FOLDER, Call
from ...observe.shells import Shell, SimpleCommand, simple_commands
from ..commands import shown_command, supported_on_windows, telling_place, unix_word
from ..evidence import Evidence, Problem, without_root
from ..rule import rule

_FIRST_HALF = re.compile(rf"(\d+)/{SPACED_FOLDER.split()[0]}$")
# These take the rest of the line, so it does not matter where its spaces are.
_TAKE_THE_REST = {"sh": ("echo",), "cmd": ("echo", "cd", "chdir", "pushd", "set"), "powershell": ("echo", "write-host")}
_INNER_FIX = (
    "The outer quotes are gone by the time that the second shell reads its script. Quote the path inside the script "
    "too, or pass it as an argument: sh -c 'cd \"$1\"' sh PATH."
)


@rule(
    "unquoted-path",
    "error",
    why="The shell splits the path when a user's home folder has a space in it.",
    fix="Quote every path in a command. cmd.exe knows only double quotes. To move or remove a file, `os.rename` and "
    "`os.remove` need no shell.",
    wrong="""
        -- hooks/post_install.lua
        function PLUGIN:PostInstall(ctx)
            os.execute("mkdir " .. ctx.sdkInfo.demo.path .. "/cache")
        end
    """,
    right="""
        -- hooks/post_install.lua
        function PLUGIN:PostInstall(ctx)
            os.execute('mkdir "' .. ctx.sdkInfo.demo.path .. '/cache"')
        end
    """,
    needs=("variants",),
)
def find(evidence: Evidence) -> Iterator[Problem]:
    """A command has a path without quotes.

    Every folder that a hook is given has a space in its name. The line is split as sh or cmd.exe would split it, and so
    is any script that it hands to a second shell, PowerShell too.
    """
    written_for_windows = _written_for_windows(evidence)
    for call, run in evidence.commands:
        if SPACED_FOLDER not in run.command.line:
            continue
        line = _with_numbered_paths(run.command.line, call)
        splits = [_first_split(line, shell) for shell in _possible_shells(call, written_for_windows)]
        if splits[0] and all(splits):
            command, path_number = splits[0]
            is_in_script = command.depth or (command.starts_sh and command.words[1:2] == ["-c"])
            where, fix = ("the script of a second shell", _INNER_FIX) if is_in_script else ("a command", None)
            message = f"{where} has an unquoted path ({shown_command(evidence, call, run, path_number)})"
            yield Problem(message, call, telling_place(evidence, run), fix=fix)


def _with_numbered_paths(line: str, call: Call) -> str:
    """Each path starts with its number, and loses any backslash of this machine, which sh would take for an escape."""
    numbers = count()
    short = without_root(line, call)
    return re.sub(rf"[/\\]{SPACED_FOLDER}", lambda _: f"/{next(numbers)}/{SPACED_FOLDER}", short)


def _possible_shells(call: Call, written_for_windows: set[Call]) -> list[Shell]:
    """A hook that is not written for Windows is not held to the quoting of cmd.exe alone."""
    if call.platform.os != "windows":
        return ["sh"]
    return ["cmd"] if call in written_for_windows else ["cmd", "sh"]


def _written_for_windows(evidence: Evidence) -> set[Call]:
    supported = supported_on_windows(evidence)
    commands = [(call, run) for call, run in evidence.commands if call.platform in supported]
    unix_hooks = {call.hook for call, run in commands if unix_word(run)}
    return {call for call, _ in commands if call.hook not in unix_hooks}


def _first_split(line: str, shell: Shell) -> tuple[SimpleCommand, int] | None:
    """The first command in which a path falls into two words, and that path's number."""
    for command in simple_commands(line, shell):
        for position, half in enumerate(map(_FIRST_HALF.search, command.words)):
            if not half:
                continue
            is_redirected = any(word.strip("<>") == "" for word in command.words[:position])
            if is_redirected or command.program not in _TAKE_THE_REST[command.shell]:
                return command, int(half[1])
    return None
