"""The rule `pcall-upvalue`."""

from collections.abc import Iterator

from ..code.expressions import Code, File
from ..code.program import functions_in
from ..code.scopes import Variable
from ..evidence import Evidence, Problem
from ..rule import rule

_NO_CLOSURES = ("assert", "print", "error", "tostring", "type", "find", "match", "format")


@rule(
    "pcall-upvalue",
    "warning",
    why="Once `pcall` has caught an error, vfox's Lua stops sharing locals with closures. It works only here.",
    fix="Use `xpcall(f, tostring)`, or keep the value in a table.",
    wrong="""
        -- tests/count_test.lua
        local count = 0
        local function bump()
            count = count + 1
        end
        assert(not pcall(error, "expected"))
        bump()
        assert(count == 1)
    """,
    right="""
        -- tests/count_test.lua
        local state = { count = 0 }
        local function bump()
            state.count = state.count + 1
        end
        assert(not pcall(error, "expected"))
        bump()
        assert(state.count == 1)
    """,
    hosts=("vfox",),
)
def find(evidence: Evidence) -> Iterator[Problem]:
    """A closure and its function both use a local after `pcall` may have caught an error.

    This is a bug of gopher-lua, which we don't reproduce: the closure is left with a copy of its own. Tests are judged
    too. An error that comes through a hook call does no harm.
    """
    tests = map(File, evidence.observations.sources.in_folder("tests"))
    for file in (file for file in (*evidence.program.files, *tests) if file.mentions("pcall")):
        catches = _catching_calls(file, set(evidence.host.hooks))
        variables = [variable for variable in dict.fromkeys(file.scopes.variables.values()) if variable.writes]
        for variable in variables if catches else ():
            yield from _split_variable(file, variable, catches)


def _catching_calls(file: File, hooks: set[str]) -> list[Code]:
    """The calls of `pcall`, and of the file's functions that call it."""
    is_test = file.name.startswith("tests/")
    calls = [call for call in file.find("call") if not (is_test and hooks.intersection(call.tokens))]
    direct = [call for call in calls if call.called_name == "pcall"]
    catchers = {call.function_around for call in direct}
    helpers = {f"{each.owner}.{each.name}".lstrip(".") for each in functions_in(file) if each.code.node in catchers}
    return direct + [call for call in calls if call.at(call.node.callee).text in helpers]


def _split_variable(file: File, variable: Variable, catches: list[Code]) -> Iterator[Problem]:
    declared = Code(file, variable.declaration)
    uses = declared.each([*variable.reads, *variable.writes])
    for catch in catches:
        if catch.node.first < declared.node.first or catch.function_around is not declared.function_around:
            continue
        stale = [use for use in uses if _is_in_stale_closure(use, declared, catch, catches)]
        live = [use for use in uses if use.node.first > catch.node.last]
        misses_a_write = any(not use.is_written for use in stale) and any(use.is_written for use in live)
        loses_a_write = any(use.is_written for use in stale) and any(not use.is_written for use in live)
        if misses_a_write or loses_a_write:
            line = min(use.place.line for use in stale)
            yield Problem(
                f"if this catches an error, `{declared.text}` is no longer shared with the closure on line {line}",
                catch,
            )
            return


def _is_in_stale_closure(use: Code, declared: Code, catch: Code, catches: list[Code]) -> bool:
    """Whether a use is in a closure that is made before the catch, and may run after it."""
    closures = [each for each in use.ancestors if each.kind == "function" and each.node.first > declared.node.first]
    if not closures or closures[-1].node.last > catch.node.first:
        return False
    # A closure that is made for a catching call is done with by the time that the error is caught.
    return closures[-1].parent not in catches and _may_run_after(closures[-1], catch, set())


def _may_run_after(closure: Code, catch: Code, seen: set[Code]) -> bool:
    """A local function can run only if a later line names it, if it is handed on, or through another that can."""
    holder = closure.parent
    statement = holder if holder.kind == "localfunction" else holder.parent
    variable = (
        statement.at(statement.node.target if holder is statement else statement.node.targets[0]).variable
        if statement.kind in ("localfunction", "local")
        else None
    )
    if not variable or variable.value is not closure.node:
        later_calls = (call for call in catch.file.find("call", "method") if call.node.first > catch.node.last)
        return any(call.file.tree.called_name(call.node) not in _NO_CLOSURES for call in later_calls)
    seen.add(closure)
    for read in closure.each(variable.reads):
        is_called_here = read.parent.kind == "call" and (read.parent.node.callee is read.node or read.parent == catch)
        if read.node.first > catch.node.last or not is_called_here:
            return True
        callers = [each for each in read.ancestors if each.kind == "function" and not each.holds(catch.node)]
        if (
            callers
            and callers[-1] not in seen
            and callers[-1].parent != catch
            and _may_run_after(callers[-1], catch, seen)
        ):
            return True
    return False
