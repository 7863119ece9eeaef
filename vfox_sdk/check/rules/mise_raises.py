"""The rule `mise-raises`."""

import re
from collections.abc import Iterator

from ...hosts.mise.release import RELEASE
from ...observe import Call, CommandRun
from ...observe.commands import only_looks_for_a_program
from ..code.expressions import Code
from ..code.flow import Flow
from ..commands import ignores_result, shown_command, telling_place
from ..evidence import Evidence, Problem
from ..rule import FAILURES, rule

_FINISHING = ("PostInstall", "BackendInstall")
_EXEC = ("cmd.exec", "vfox.cmd.exec")
_PRINTERS = ("print", "info", "debug")
_ENDS_WITH_ECHO = re.compile(r"&&\s*(echo|printf)\s[^;&|>]*$")
_COMMAND_FIX = "Call it as `pcall(cmd.exec, line)`, or end the line with `|| true`."


@rule(
    "mise-raises",
    "error",
    why=f"{RELEASE} raises the failure itself, so the code that should handle it never runs.",
    fix="Use `http.try_get` or `http.try_download_file`, which return a failure.",
    wrong="""
        -- hooks/post_install.lua
        function PLUGIN:PostInstall(ctx)
            local http, file = require("http"), ctx.sdkInfo.demo.path .. "/docs.zip"
            local err = http.download_file({ url = "https://example.com/demo-docs.zip" }, file)
            if err then
                http.download_file({ url = "https://example.com/demo-manual.zip" }, file)
            end
        end
    """,
    right="""
        -- hooks/post_install.lua
        function PLUGIN:PostInstall(ctx)
            local http, file = require("http"), ctx.sdkInfo.demo.path .. "/docs.zip"
            local _, err = http.try_download_file({ url = "https://example.com/demo-docs.zip" }, file)
            if err then
                http.download_file({ url = "https://example.com/demo-manual.zip" }, file)
            end
        end
    """,
    needs=("contrasts",),
    reads=("variants",),
    hosts=("mise",),
    replaces=(*FAILURES, "dead-url"),
)
def find(evidence: Evidence) -> Iterator[Problem]:
    """A fallback or a piece of advice waits for a failure that `http` or `cmd.exec` never returns.

    For a request, the hook is called again with the failure returned, and then turns to another URL or does without a
    download. For a command, its result is only tested for truth, or its line asks a question, as in
    `test -f x && echo yes`, whose "no" is a failure. Code that only raises the failure itself is fine.
    """
    for call in (call for call in evidence.calls("contrasts") if call.returns_errors):
        real = [each for each in evidence.calls("faults") if each.baseline is call.baseline]
        place = next((each.error_place for each in real if each.fault == call.fault), None)
        if lost := _lost_way(call, real, is_dropped=ignores_result(evidence, place)):
            yield Problem(f"it never {lost}, since a request that fails raises", call, place)
    for call in evidence.calls("listing", "install", "lifecycle", "variants"):
        run = call.commands[-1] if call.commands and call.error_kind == "module" else None
        if run and run.status and run.command.kind == "exec" and _asks_a_question(evidence, run):
            message = f"a no to this command raises ({shown_command(evidence, call, run)})"
            yield Problem(message, call, telling_place(evidence, run), "warning", _COMMAND_FIX)
    for use in evidence.program.uses_of(*_EXEC):
        is_called = use.parent.kind == "call" and use.parent.node.callee is use.node
        reads = _reads_of(evidence, [use.parent]) if is_called and not use.is_caught else []
        if reads and all(each.parent.kind == "if" or each.parent.operator == "not" for each in reads):
            yield Problem(
                "the result of `cmd.exec` is tested for truth, and is always true", reads[0], fix=_COMMAND_FIX
            )


def _lost_way(call: Call, real: list[Call], *, is_dropped: bool) -> str | None:
    """What the hook does with the failure in hand, and in none of the `real` calls, where mise raises it."""
    known = {way for each in (call.baseline, *real) if each for way in _ways(each)}
    if fallback := next((way for way in _ways(call) if way not in known), None):
        return f"turns to {fallback}"
    downloads = [each.request.url for each in call.failed_exchanges if each.request.download]
    goes_on = call.verdict == "finished" and call.hook in _FINISHING and not is_dropped
    return f"does without `{downloads[-1]}`" if downloads and goes_on else None


def _ways(call: Call) -> list[str]:
    by_command = [f"a command for `{url}`" for run in call.commands for url in run.downloads]
    return [f"`{each.request.url}`" for each in call.exchanges] + by_command


def _asks_a_question(evidence: Evidence, run: CommandRun) -> bool:
    """Whether the hook reads a word that only success prints, or has advice for a program that is absent."""
    line = run.command.line
    if "||" in line or ignores_result(evidence, run.place):
        return False
    if _ENDS_WITH_ECHO.search(line):
        return not _is_only_shown(evidence, run)
    raised = (call for call in evidence.record.calls if call.error_kind == "raised" and call.commands)
    advised = (call for call in raised if not call.problem.startswith("assertion failed"))
    return only_looks_for_a_program(line) and any(call.commands[-1].stack == run.stack for call in advised)


def _is_only_shown(evidence: Evidence, run: CommandRun) -> bool:
    """Whether all that the hook does with a command's output is to print it."""
    calls = [call for call in evidence.program.calls_at(run.place) if call.called_name in _EXEC]
    reads = _reads_of(evidence, calls)
    shown = (each for each in reads if each.parent.kind in ("call", "concat") and each.is_in_call_of(*_PRINTERS))
    return bool(calls) and reads == list(shown)


def _reads_of(evidence: Evidence, calls: list[Code]) -> list[Code]:
    values = Flow(evidence.program).from_expressions(calls)
    return [each for each in values if each.parent.kind not in ("list", "return", "paren", "statement")]
