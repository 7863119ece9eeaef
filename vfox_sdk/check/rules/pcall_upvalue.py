"""The rule `pcall-upvalue`."""

from collections.abc import Iterator

from ..code.expressions import Code, File
from ..code.program import Function, functions_in
from ..code.variables import Variable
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
        variables = [variable for variable in dict.fromkeys(file.variables.locals.values()) if variable.writes]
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
        stale = [use for use in uses if _is_in_stale_closure(use, declared, catch)]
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


def _is_in_stale_closure(use: Code, declared: Code, catch: Code) -> bool:
    """Whether a use is in a closure that is made before the catch, and may run after it."""
    closures = [each for each in use.ancestors if each.kind == "function" and each.node.first > declared.node.first]
    if not closures or closures[-1].node.last > catch.node.first:
        return False
    return _may_run_after(closures[-1], catch, frozenset())


def _may_run_after(closure: Code, catch: Code, seen: frozenset[Code]) -> bool:
    """Whether a later line can come to the closure: by its name, through another closure, or as a stand-in."""
    function = next((each for each in functions_in(closure.file) if each.code == closure), None)
    if not function or closure in seen:
        # One that is only an argument, as for `pcall` or `gsub`, is done with when that call returns.
        return False
    if _is_handed_over(function):
        return _calls_anything_after(catch)
    names = closure.file.find("name", "field", "method")
    for mention in (each for each in names if (each.key or each.text) == function.name and not each.is_written):
        if mention.node.first > catch.node.last:
            return True
        is_stored = mention.kind != "method" and mention.parent.kind not in ("call", "method")
        if is_stored and _calls_anything_after(catch):
            return True
        callers = [each for each in mention.ancestors if each.kind == "function" and not each.holds(catch.node)]
        if callers and _may_run_after(callers[-1], catch, seen | {closure}):
            return True
    return False


def _is_handed_over(function: Function) -> bool:
    """Whether code that we can't see may call it: it replaces another module's field, or is in a call's options."""
    if function.owner == "{}":
        return function.definition.parent.parent.kind in ("call", "method")
    tables = (each for each in function.code.file.find("declared") if each.text == function.owner)
    is_own_table = any(each.variable and each.variable.value and each.variable.value.kind == "table" for each in tables)
    return bool(function.owner) and not is_own_table


def _calls_anything_after(catch: Code) -> bool:
    later = (call for call in catch.file.find("call", "method") if call.node.first > catch.node.last)
    return any(call.file.tree.called_name(call.node) not in _NO_CLOSURES for call in later)
