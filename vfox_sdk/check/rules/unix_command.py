"""The rule `unix-command`."""

import re
from collections.abc import Iterator
from itertools import pairwise

from ...observe import Call, CommandRun, Place
from ..commands import commands_of, is_builtin_of_cmd, shown_command, supported_on_windows, telling_place, unix_word
from ..evidence import Evidence, Problem
from ..rule import rule

_WINDOWS = re.compile(r"(?i)windows|^win(32|64)?$|\.exe\b")
_BUILDS = re.compile(r"\./(configure|autogen\.sh)|g?make|cmake")
_DECLARE = (
    'Write `platforms = ["linux/amd64", "linux/arm64", "darwin/amd64", "darwin/arm64"]` in vfox-sdk.toml, or give '
    "Windows a branch of its own."
)


@rule(
    "unix-command",
    "error",
    why="On Windows the host hands a command to cmd.exe, which lacks this one.",
    fix="Give Windows a branch of its own, or use Lua's `os.rename` and `os.remove`. If the plugin is not for Windows, "
    "raise an `error` there in PreInstall, or list its `platforms` in vfox-sdk.toml.",
    wrong="""
        -- hooks/post_install.lua
        function PLUGIN:PostInstall(ctx)
            os.execute('chmod +x "' .. ctx.sdkInfo.demo.path .. '/demo"')
        end
    """,
    right="""
        -- hooks/post_install.lua
        function PLUGIN:PostInstall(ctx)
            if RUNTIME.osType ~= "windows" then
                os.execute('chmod +x "' .. ctx.sdkInfo.demo.path .. '/demo"')
            end
        end
    """,
    needs=("variants",),
)
def find(evidence: Evidence) -> Iterator[Problem]:
    """A Unix command is sent to cmd.exe, on a Windows platform that the plugin supports.

    A plugin that has no word of Windows and declares no `platforms` gets this one finding for all that fails there.
    In any other, each hook's first such command is reported. A branch for Windows that starts `sh` or `bash` is taken
    to be meant, and so is a command that is tried only after another has failed, after a look for it with `where`, or
    before cmd.exe's own command.
    """
    is_for_unix = not (evidence.observations.declared_platforms or _speaks_of_windows(evidence))
    supported = supported_on_windows(evidence)
    first_places: dict[str, Place | None] = {}
    for call, run, word in _unix_runs(evidence):
        place, message = telling_place(evidence, run), f"cmd.exe has no `{word}` ({shown_command(evidence, call, run)})"
        if is_for_unix and first_places.setdefault("", place) == place:
            # A plugin that builds from source, or that downloads nothing, hardly meant to serve Windows.
            is_promised = call.platform in supported and _downloads_a_program(evidence)
            message = f"it can only work on Unix, and declares no `platforms`: {message}"
            yield Problem(message, call, place, "error" if is_promised else "warning", _DECLARE, _is_on_windows)
        elif not is_for_unix and call.platform in supported and first_places.setdefault(call.hook, place) == place:
            yield Problem(message, call, place)


def _is_on_windows(call: Call) -> bool:
    return call.platform.os == "windows"


def _unix_runs(evidence: Evidence) -> Iterator[tuple[Call, CommandRun, str]]:
    on_unix = {run.stack for call, run in evidence.commands if call.platform.os != "windows"}
    for call, run in evidence.commands:
        if _is_on_windows(call) and not call.has_failing_command:
            word = unix_word(run) or (_shell_name(call, run) if run.stack in on_unix else None)
            if word and not _has_another_way(evidence, call, run, word):
                yield call, run, word


def _speaks_of_windows(evidence: Evidence) -> bool:
    files = (file for file in evidence.program.files if file.name != "metadata.lua")
    words = (word for file in files for word in file.source.words)
    return any(map(_WINDOWS.search, words)) or any(evidence.program.uses_of("package.config"))


def _downloads_a_program(evidence: Evidence) -> bool:
    programs = (each.words[0] for call, run in evidence.commands for each in commands_of(call, run))
    return any(call.downloads for call in evidence.calls("install")) and not any(map(_BUILDS.fullmatch, programs))


def _has_another_way(evidence: Evidence, call: Call, run: CommandRun, word: str) -> bool:
    """Whether the hook has looked for the program first, or turns to cmd.exe's own command when it fails."""
    earlier = (command for each in call.commands for command in commands_of(call, each))
    if any(command.program == "where" and word in command.words for command in earlier):
        return True
    variants = (each for each in evidence.calls("variants") if each.hook == call.hook and each.platform.os == "windows")
    pairs = (pair for each in variants for pair in pairwise(each.commands))
    usual = {each.stack for each in call.commands}
    fallbacks = (after for failed, after in pairs if failed.status and failed.stack == run.stack)
    return any(each.stack not in usual and is_builtin_of_cmd(each.command.line) for each in fallbacks)


def _shell_name(call: Call, run: CommandRun) -> str | None:
    return next((each.words[0] for each in commands_of(call, run)[:1] if each.words[0] in ("sh", "bash")), None)
