"""Say what a stopped call needs, and the one step that supplies it."""

from ..model.text import printable
from ..plugin.settings import SETTINGS_FILE
from .call import Call, Want
from .commands import MADE_UP_NAME
from .record import HostRecord
from .trial import UNLISTED
from .verdicts import stopped_for

_LONGEST_NAME = 120
# By the kind of want: what the hook needs, and how to give it that.
_NEEDS = {
    "command": ("the output of `{}`", "pass --run-commands"),
    "download": ("the real download of {}", "pass --probe"),
    "file": ("the file `{}` of the real package", "pass --probe"),
    "project": ("the project's file `{}`", f"set `project` in {SETTINGS_FILE} to a folder that has it"),
    "variable": ("the variable {}", "pass --env {}"),
    "option": ("the option `{}`", f"pass --option {{}}=VALUE, or set it under [options] in {SETTINGS_FILE}"),
    "tool": ("a tool's name", f"pass --tool NAME, or set `tools` in {SETTINGS_FILE}"),
    "recording": ("an answer to {} that the recording lacks", "record it"),
    "upstream": ("an answer to {}", "try it with the upstream"),
    "hook": ("what {} leaves for it", "get that hook to its end"),
}


def untried_calls(record: HostRecord) -> list[Call]:
    """For each hook that was stopped and never reached its end, the call that got furthest."""
    no_list = next((call.want for call in record.calls_in("listing") if call.want), None)

    def judged(call: Call) -> Call:
        """A later hook may refuse a version that was only made up, so it waits for the same as the listing does."""
        is_guess = call.verdict == "refused" and (call.stage, call.label) == ("lifecycle", UNLISTED)
        return stopped_for(call, no_list) if no_list and is_guess else call

    stopped = ([call for call in map(judged, calls) if call.want] for calls in record.never_finished())
    return [max(calls, key=lambda call: (call.is_real, not call.is_extra)) for calls in stopped if calls]


def what_it_needs(call: Call) -> str:
    """Such as "MiseEnv stops at hooks/mise_env.lua:4 for want of the output of `op read`: pass --run-commands"."""
    assert call.want
    want = _cause(call, call.want)
    need, step = _NEEDS[want.kind]
    name = printable(" ".join(want.name.replace(call.root, "").split()))
    shown = name if len(name) <= _LONGEST_NAME else name[:_LONGEST_NAME] + " ..."
    place = call.error_place or next(iter(want.stack), call.definition)
    if want.kind == "file" and call.commands:
        need, step = "the file `{}`", _NEEDS["command"][1]
    return f"{call.hook} stops at {place} for want of {need.format(shown)}: {step.format(name)}"


def _cause(call: Call, want: Want) -> Want:
    """A file is missing because the command that would have made it did not run. A line may have another's output."""
    outputs = [each for each in call.wants if each.kind == "command" and MADE_UP_NAME not in each.name]
    return outputs[-1] if (want.kind in ("file", "download") or MADE_UP_NAME in want.name) and outputs else want
