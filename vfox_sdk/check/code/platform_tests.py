"""The names that the source compares `osType` or `archType` with."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from .expressions import Code
from .flow import Flow
from .program import Program

GLOBAL_OF = {"osType": "OS_TYPE", "archType": "ARCH_TYPE"}
_SEARCHES = ("find", "match", "contains", "has_prefix")
_LOOKS_IN_A_LIST = re.compile(r"(?i)contains|includes|^has|^(is_?)?in(_|$)|one_?of|member")


class PlatformTest(NamedTuple):
    """`code` is where the name stands: an operand, an argument, or an item of a table."""

    name: str
    code: Code
    # Whether a part of the value is enough.
    is_search: bool = False
    # For the key of a table: the `t[value]` that looks it up.
    lookup: Code | None = None
    # For the `arm64` of `linux-arm64`: the `linux`.
    other_half: str = ""


def platform_tests(program: Program, field: str) -> list[PlatformTest]:
    """Those of the field "osType" or "archType", in the order of each file."""
    origins = [use for use in program.uses_of(f"RUNTIME.{field}", GLOBAL_OF[field]) if not use.is_written]
    # `RUNTIME` itself may be passed around.
    runtimes = Flow(program).from_expressions(program.uses_of("RUNTIME"))
    origins += [each.parent for each in runtimes if each.parent.key == field and not each.parent.is_written]
    values = Flow(program, also_held_by=_same_text).from_expressions(origins)
    tests = (test for value in values for test in _tests_of(program, value))
    return sorted(tests, key=lambda test: test.code.node.first)


def _string_operation(value: Code) -> tuple[str, list[Code]]:
    """The name and the other arguments of `value:name(...)`, or of a call such as `string.name(value, ...)`."""
    call = value.parent
    if call.arguments[:1] != [value]:
        return "", []
    return call.key or call.called_name.rpartition(".")[2], call.arguments[1:]


def _same_text(value: Code) -> list[Code]:
    return [value.parent] if _string_operation(value)[0] in ("lower", "tostring") else []


def _tests_of(program: Program, value: Code) -> Iterator[PlatformTest]:
    holder = value.parent
    operation, arguments = _string_operation(value)
    if holder.operator in ("==", "~="):
        yield from _names_in(program, value.other_operand)
    elif holder.kind == "index" and holder.node.key is value.node:
        table = program.value_of(holder.at(holder.node.owner))
        items = table.each(table.node.items) if table.kind == "table" else []
        keyed = (item for item in items if item.kind in ("named", "keyed"))
        yield from (PlatformTest(item.key, item, lookup=holder) for item in keyed if item.key)
    elif holder.kind == "concat":
        yield from _tests_of_pair(program, value)
    elif operation in _SEARCHES and arguments and (pattern := program.value_of(arguments[0]).string):
        yield PlatformTest(pattern.strip("^$"), arguments[0], is_search=True)
    elif holder.arguments and (helper := program.called_function(holder)) and _LOOKS_IN_A_LIST.search(helper.name):
        # As in `contains({ "linux", "darwin" }, value)`.
        tables = (table for table in map(program.value_of, holder.arguments) if table.kind == "table")
        items = [item for table in tables for item in table.each(table.node.items)]
        yield from (PlatformTest(item.string, item) for item in items if item.string)


def _tests_of_pair(program: Program, value: Code) -> Iterator[PlatformTest]:
    """The value's own half of each name that `system .. "-" .. processor` is tested against."""
    pair = value.parent
    operands = pair.each(pair.node.operands)
    separator = operands[1].string if len(operands) == 3 else None
    if separator not in ("-", "/"):
        return
    uses = (use for use in Flow(program).from_expressions([pair]) if use.parent.kind != "concat")
    for test in (test for use in uses for test in _tests_of(program, use) if not test.is_search):
        if len(halves := test.name.split(separator)) == 2:
            name, other_half = halves if value == operands[0] else reversed(halves)
            yield test._replace(name=name, other_half=other_half)


def _names_in(program: Program, operand: Code) -> Iterator[PlatformTest]:
    """A constant, or each constant that is passed for a parameter."""
    function, variable = program.function_of(operand), operand.variable
    candidates = [operand]
    parameter = operand.at(variable.declaration) if variable and not variable.writes else None
    # After `or`, the name may be compared with something else too.
    if function and parameter and parameter in function.parameters and operand.parent.parent.operator != "or":
        position = function.parameters.index(parameter)
        candidates = [each for call in program.callers(function) for each in call.arguments[position : position + 1]]
    for code in candidates:
        if name := program.value_of(code).string:
            yield PlatformTest(name, code)
