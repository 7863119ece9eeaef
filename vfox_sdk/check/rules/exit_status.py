"""The rule `exit-status`."""

from collections.abc import Iterator

from ..code.expressions import Code
from ..code.flow import Flow
from ..evidence import Evidence, Problem
from ..rule import rule

_NEVER_EQUAL = ("true", "false", "nil")


@rule(
    "exit-status",
    "error",
    why="`os.execute` returns a number, and every number is true, so a failed command goes unnoticed.",
    fix="Compare the result with 0: `if os.execute(command) ~= 0 then error(...) end`.",
    wrong="""
        -- hooks/post_install.lua
        function PLUGIN:PostInstall()
            local ok = os.execute("make install")
            if not ok then
                error("make install failed")
            end
        end
    """,
    right="""
        -- hooks/post_install.lua
        function PLUGIN:PostInstall()
            local status = os.execute("make install")
            if status ~= 0 then
                error("make install failed")
            end
        end
    """,
)
def find(evidence: Evidence) -> Iterator[Problem]:
    """The number from `os.execute` is tested for truth, or compared with `true`.

    That is how Lua 5.2 and later work, and neither host does. The value is followed through locals and functions. Code
    that also compares it with a number is fine.
    """
    program = evidence.program
    calls = (call for call in program.find("call", mentioning=("execute",)) if call.called_name == "os.execute")
    flow = Flow(program, stop=lambda reads: any(map(_is_taken_as_number, reads)))
    for value in flow.from_expressions(call for call in calls if call.node.arguments):
        holder = value.parent
        if holder.operator in ("==", "~=") and value.other_operand.kind in _NEVER_EQUAL:
            yield Problem(f"the number from `os.execute` is compared with {value.other_operand.text}", value)
        elif holder.kind != "paren" and _is_taken_as_truth(value):
            yield Problem("the number from `os.execute` is tested for truth", value)


def _is_taken_as_number(read: Code) -> bool:
    holder = read.parent
    if holder.operator in ("==", "~="):
        return read.other_operand.kind not in _NEVER_EQUAL
    if holder.kind == "paren":
        return _is_taken_as_number(holder)
    return holder.operator in ("<", ">", "<=", ">=") or holder.called_name in ("type", "tonumber")


def _is_taken_as_truth(value: Code) -> bool:
    holder = value.parent
    if holder.called_name == "assert":
        return holder.node.arguments[0] is value.node
    # `os.execute(command) or 1` only gives it a default.
    has_default = holder.operator == "or" and holder.node.right.kind in ("number", "unary")
    return value.is_tested_for_truth and not has_default
