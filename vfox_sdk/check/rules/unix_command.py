"""The rule `unix-command`."""

from collections.abc import Iterator
from itertools import pairwise

from ...observe import Call, CommandRun
from ..commands import is_builtin_of_cmd, shown_command, supported_on_windows, telling_place, unix_word
from ..evidence import Evidence, Problem
from ..rule import rule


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

    Each hook's first such command is reported. A branch for Windows that starts `sh` or `bash` is taken to be meant,
    and so is a command that is tried only after another has failed, after a look for it with `where`, or before
    cmd.exe's own command.
    """
    first_places: dict[str, object] = {}
    supported = supported_on_windows(evidence)
    on_unix = {run.stack for call, run in evidence.commands if call.platform.os != "windows"}
    for call, run in evidence.commands:
        if call.platform not in supported or call.has_failing_command:
            continue
        place = telling_place(evidence, run)
        word = unix_word(run) or (_shell_name(run) if run.stack in on_unix else None)
        if (
            word
            and not _has_another_way(evidence, call, run, word)
            and first_places.setdefault(call.hook, place) == place
        ):
            yield Problem(f"cmd.exe has no `{word}` ({shown_command(evidence, call, run)})", call, place)


def _has_another_way(evidence: Evidence, call: Call, run: CommandRun, word: str) -> bool:
    """Whether the hook has looked for the program first, or turns to cmd.exe's own command when it fails."""
    if any(each.command.line.split()[:1] == ["where"] and word in each.command.line.split() for each in call.commands):
        return True
    variants = (each for each in evidence.calls("variants") if each.hook == call.hook and each.platform.os == "windows")
    pairs = (pair for each in variants for pair in pairwise(each.commands))
    usual = {each.stack for each in call.commands}
    fallbacks = (after for failed, after in pairs if failed.status and failed.stack == run.stack)
    return any(each.stack not in usual and is_builtin_of_cmd(each.command.line) for each in fallbacks)


def _shell_name(run: CommandRun) -> str | None:
    program = run.command.line.strip().partition(" ")[0]
    return program if program in ("sh", "bash") else None
