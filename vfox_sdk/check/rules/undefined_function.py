"""The rule `undefined-function`."""

from collections.abc import Iterator
from difflib import get_close_matches
from functools import cache

from ..code.expressions import Code
from ..code.program import Program
from ..evidence import Evidence, Problem
from ..rule import FAILURES, rule


@rule(
    "undefined-function",
    "error",
    why="The code crashes when it comes to this call.",
    fix="Correct the function's name, or define it in that table.",
    wrong="""
        -- hooks/pre_uninstall.lua
        function PLUGIN:PreUninstall(ctx)
            if os.getenv("DEMO_VERBOSE") then
                print(require("releases").name()[1])
            end
        end
    """,
    right="""
        -- hooks/pre_uninstall.lua
        function PLUGIN:PreUninstall(ctx)
            if os.getenv("DEMO_VERBOSE") then
                print(require("releases").names()[1])
            end
        end
    """,
    needs=("loading",),
    replaces=FAILURES,
)
def find(evidence: Evidence) -> Iterator[Problem]:
    """A function is called that its module, the standard library or `PLUGIN` does not have.

    The call is found in a branch that never ran, too. A table that may get its functions by computed names is not
    judged, and a call is fine after a test for the function.
    """
    program, reported = evidence.program, set()
    of_the_host = evidence.record.loading.global_names
    members_of = cache(_Tables(program).members)
    for call in program.find("call", "method"):
        member = call if call.kind == "method" else call.at(call.node.callee)
        if member.kind not in ("field", "method") or (member.key, call.file) in reported:
            continue
        owner = member.at(member.node.owner)
        table = program.value_of(owner)
        if _is_plugin(program, owner):
            names = members_of(None)
        elif table.kind == "table" and table.file.result and program.value_of(table.file.result) == table:
            names = members_of(table)
        elif owner.full_name and not (member.is_guarded or program.writes_of(member.key or "")):
            names = {
                name.rpartition(".")[2] for name in of_the_host if name.rpartition(".")[0] == owner.full_name
            } or None
        else:
            continue
        if names is not None and member.key not in names and not _is_tested(member):
            reported.add((member.key, call.file))
            nearest = get_close_matches(member.key or "", sorted(names), n=1)
            fix = f"Correct its name if `{nearest[0]}` is meant, or else define it." if nearest else None
            name = owner.origin.required_module or owner.text
            yield Problem(f"`{name}` has no function `{member.key}`", member, fix=fix)


def _is_plugin(program: Program, code: Code) -> bool:
    function = program.function_of(code) if code.text == "self" else None
    return code.full_name == "PLUGIN" or bool(function and function.has_self and function.owner == "PLUGIN")


def _is_tested(member: Code) -> bool:
    return member.is_caught or any(member.key in condition.tokens for condition in member.earlier_conditions)


class _Tables:
    """What the plugin does to its tables. In each list, None stands for `PLUGIN`."""

    def __init__(self, program: Program) -> None:
        self._program = program
        writes = (each for each in program.find("field", "index") if each.is_written)
        self._writes = [(each.key, self._table(each.at(each.node.owner))) for each in writes]
        # A function may fill the table that it is given, or give it another to inherit from.
        self._open = {self._table(each) for call in program.find("call") for each in _tables_changed_by(call)}
        self._open.update(table for key, table in self._writes if key is None)

    def _table(self, code: Code) -> Code | None:
        return None if _is_plugin(self._program, code) else self._program.value_of(code)

    def members(self, module: Code | None) -> set[str] | None:
        """All the names that a module's table, or else `PLUGIN`, may have. None if they can't be told."""
        if module in self._open or self._program.loads_by_computed_name:
            return None
        items = module.each(module.node.items) if module else self._program.find("named")
        # A write to a table that can't be told may be one to this table.
        written = (key for key, table in self._writes if table == module or (table and table.kind != "table"))
        return {key for key in (*written, *(item.key for item in items)) if key}


def _tables_changed_by(call: Code) -> list[Code]:
    arguments = call.arguments[:1] if call.called_name == "setmetatable" else call.arguments
    return (
        []
        if call.called_name in ("pcall", "pairs", "type")
        else [each for each in arguments if each.kind in ("name", "table")]
    )
