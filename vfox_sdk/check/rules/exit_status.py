"""The rule `exit-status`."""

from collections.abc import Iterator

from ..code.expressions import Code
from ..code.flow import Flow
from ..code.program import Program
from ..evidence import Evidence, Problem
from ..rule import rule

_NEVER_EQUAL = ("true", "false", "nil")
_ON_NUMBERS = ("<", ">", "<=", ">=", "%", "/")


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

    That is how Lua 5.2 and later work, and neither host does. The value is followed through variables, fields and
    functions. Code that also uses it as a number is fine.
    """
    program = evidence.program
    flow = Flow(
        program,
        stop=lambda reads: any(_is_used_as_number(program, read) for read in reads),
        also_held_by=_ended_chain,
    )
    for value in flow.from_expressions(_statuses(program, flow)):
        holder = value.parent
        if holder.operator in ("==", "~=") and value.other_operand.kind in _NEVER_EQUAL:
            yield Problem(f"the number from `os.execute` is compared with {value.other_operand.text}", value)
        elif holder.kind != "paren" and _is_taken_as_truth(value):
            yield Problem("the number from `os.execute` is tested for truth", value)


def _statuses(program: Program, flow: Flow) -> Iterator[Code]:
    """With no argument, `os.execute` only says whether there is a shell."""
    if not any(program.uses_of("os.execute")):
        return
    for call in (call for call in program.find("call") if call.arguments):
        is_protected = call.called_name == "pcall"
        function = call.arguments[0] if is_protected else call.at(call.node.callee)
        if "os.execute" in (function.full_name, program.value_of(function).full_name):
            yield from flow.results_of(call, 1 if is_protected else 0)


def _ended_chain(value: Code) -> list[Code]:
    """`is_done or os.execute(command)` gives the number whenever the command runs."""
    holder = value.parent
    return [holder] if holder.operator in ("and", "or") and holder.node.right is value.node else []


def _is_used_as_number(program: Program, read: Code) -> bool:
    """Here, or in a function of the plugin's that it is passed to, as in `if status and succeeded(status) then`."""
    call = read.parent
    helper = program.called_function(call) if read in call.arguments else None
    parameters = helper.parameters[call.arguments.index(read) :] if helper else []
    parameter = parameters[0] if parameters else None
    uses = parameter.each(parameter.variable.reads) if parameter and parameter.variable else []
    return any(map(_is_taken_as_number, (read, *uses)))


def _is_taken_as_number(read: Code) -> bool:
    holder = read.parent
    if holder.operator in ("==", "~="):
        return read.other_operand.kind not in _NEVER_EQUAL and not _is_never_reached(holder, read)
    if holder.kind == "paren" or holder.called_name == "tostring":
        return _is_taken_as_number(holder)
    return holder.kind == "index" or holder.operator in _ON_NUMBERS or holder.called_name in ("type", "tonumber")


def _is_never_reached(comparison: Code, read: Code) -> bool:
    """As in `ok or ok == 0`, and in `not ok and ok ~= 0`."""
    chain = comparison.parent
    deciding_test = {"or": read.text, "and": f"not{read.text}"}.get(chain.operator)
    return deciding_test is not None and chain.at(chain.node.left).text == deciding_test


def _is_taken_as_truth(value: Code) -> bool:
    holder = value.parent
    if holder.called_name == "assert":
        return holder.node.arguments[0] is value.node
    # `os.execute(command) or 1` only gives it a default.
    has_default = holder.operator == "or" and holder.node.right.kind in ("number", "unary")
    return value.is_tested_for_truth and not has_default and not _ended_chain(value)
