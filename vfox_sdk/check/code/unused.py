"""The functions that nothing calls. In doubt, a function counts as called."""

from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache

from .expressions import Code
from .program import Function, Program


def unused_function_around(program: Program, code: Code) -> Function | None:
    """The outermost function that holds a piece of code, and that nothing calls."""
    around = (each for each in _unused_functions(program) if each.code.file is code.file and each.code.holds(code.node))
    return min(around, key=lambda function: function.code.node.first, default=None)


@lru_cache(maxsize=2)
def _unused_functions(program: Program) -> list[Function]:
    """Those whose name stands in no code that a hook, or the loading of a file, can come to."""
    if program.loads_by_computed_name:
        return []
    # The host calls the hooks, Lua calls metamethods, and a whole module is called by whatever name it is given.
    is_entry = {each.code for each in program.plugin_functions} | {file.result for file in program.files}
    candidates = {each.code: each for each in program.functions if each.code not in is_entry and each.name[:2] != "__"}
    # The names that come into use with each name. Those under "" are always in use.
    uses: dict[str, set[str]] = defaultdict(set)
    for code in program.find("name", "field", "method", "string", "index", "forin"):
        holder = next((candidates[each] for each in code.ancestors if each in candidates), None)
        # As in `return { sort = sort }`, which only hands the function on.
        is_export = code.kind == "name" and code.parent.kind == "named" and code.parent.parent == code.file.result
        user = holder.name if holder else code.parent.key or "" if is_export else ""
        uses[user].update(_names_used(program, code))
    used, pending = {""}, [""]
    while pending:
        new = uses[pending.pop()] - used
        used |= new
        pending += new
    return [function for function in candidates.values() if function.name not in used]


def _names_used(program: Program, code: Code) -> Iterator[str]:
    if code.kind == "forin":
        for loop in code.each(code.node.values):
            yield from (name for table in loop.arguments for name in _members(program, table))
    elif code.is_written:
        return
    elif code.kind == "index" and code.key is None:
        yield from _members(program, code.at(code.node.owner))
    else:
        yield code.string or code.key or code.text


def _members(program: Program, owner: Code) -> Iterator[str]:
    """The names in a table that is looped over, or indexed with a computed key."""
    table = program.value_of(owner)
    if table.kind == "table":
        yield from (item.key or "" for item in table.each(table.node.items))
    if table.kind == "table" or table.text in ("self", "_G"):
        holders = (each for each in program.functions if each.code.file is table.file or table.text == "_G")
        yield from (each.name for each in holders if each.owner not in ("", "{}") or table.text == "_G")
