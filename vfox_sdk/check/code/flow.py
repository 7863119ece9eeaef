"""Follow a value through variables, fields, arguments and results, to every expression that is sure to hold it."""

from collections.abc import Callable, Iterable, Iterator

from .expressions import Code
from .program import Function, Program

# A value that stands beside one of these is still the only one that a comparison or a test can be about.
_FLAGS = ("nil", "false", "true")

# Takes the reads of one variable, and says whether to follow the value no further.
Stop = Callable[[list[Code]], bool]


class Flow:
    """`also_held_by` gives the expressions that hold a value for a reason that only the caller knows."""

    def __init__(
        self,
        program: Program,
        *,
        stop: Stop = lambda reads: False,
        also_held_by: Callable[[Code], Iterable[Code]] = lambda value: (),
    ) -> None:
        self._program, self._stop, self._also_held_by = program, stop, also_held_by
        # The tables that are being followed. One may hold itself.
        self._open_tables: set[Code] = set()

    def from_expressions(self, origins: Iterable[Code]) -> list[Code]:
        """These expressions, which are never nil or false, and each one that has the same value."""
        found = dict.fromkeys(origins)
        pending = list(found)
        while pending:
            for code in self._next_steps(pending.pop()):
                if code not in found:
                    found[code] = None
                    pending.append(code)
        return list(found)

    def from_parameter(self, parameter: Code) -> list[Code]:
        """Each expression that has the value of a parameter, or of a loop's variable."""
        return self.from_expressions(self._reads(parameter))

    def results_of(self, call: Code, position: int) -> list[Code]:
        """The first expressions that have one of a call's results, which are counted from 0."""
        holder = call.parent
        if position == 0:
            return [call]
        if holder.kind == "list" and holder.parent.kind in ("local", "assign"):
            return self._assigned(holder.parent, holder.node.children.index(call.node) + position)
        return []

    def _next_steps(self, code: Code) -> Iterator[Code]:
        yield from self._also_held_by(code)
        holder = code.parent
        if holder.kind == "paren" or (holder.operator == "or" and holder.node.left is code.node):
            yield holder
        elif holder.kind == "list" and holder.parent.kind in ("local", "assign") and not code.is_written:
            yield from self._assigned(holder.parent, holder.node.children.index(code.node))
        elif holder.kind == "named" and not self._program.writes_of(holder.key or ""):
            yield from self._field_reads(holder.parent, holder.key)
        elif code == code.file.result:
            yield from (call for name, call in self._program.requires if self._program.module_file(name) is code.file)
        elif holder.kind == "return":
            yield from self._returned(holder, holder.node.values.index(code.node))
        elif holder.called_name == "setmetatable" and holder.arguments[:1] == [code]:
            yield holder
        elif holder.kind in ("call", "method"):
            yield from self._passed(code, holder)

    def _assigned(self, statement: Code, position: int) -> list[Code]:
        if position >= len(statement.node.targets):
            return []
        target = statement.at(statement.node.targets[position])
        if target.variable:
            return self._reads(target, statement)
        # A global or a field can be read from anywhere, so it is followed only if nothing else is ever put in it.
        if self._program.writes_of(target.key or target.text) != [target]:
            return []
        if target.kind != "name":
            table = self._program.value_of(target.at(target.node.owner))
            has_other_value = any(item.key == target.key for item in table.each(table.node.children))
            return self._field_reads(table, target.key) if table.kind == "table" and not has_other_value else []
        return self._unless_stopped([use for use in self._program.uses_of(target.text) if not use.is_written])

    def _field_reads(self, table: Code, key: str | None) -> list[Code]:
        if table in self._open_tables:
            return []
        self._open_tables.add(table)
        fields = fields_of(self.from_expressions([table]))
        self._open_tables.remove(table)
        return self._unless_stopped([field for field in fields if field.key == key and not field.is_written])

    def _unless_stopped(self, reads: list[Code]) -> list[Code]:
        return [] if self._stop(reads) else reads

    def _reads(self, target: Code, statement: Code | None = None) -> list[Code]:
        """The reads of a local after it is given the value, up to where it may be given another."""
        variable = target.variable
        if not variable:
            return []
        start = (statement or target).node.last
        later_writes = (write for write in target.each(variable.writes) if write.node.first > start)
        next_write = min(later_writes, key=lambda write: write.node.first, default=None)
        reads = [read for read in target.each(variable.reads) if read.node.first > start]
        if target.kind == "name" and statement and not _is_only_value(target):
            # After the block of an assignment, the variable may have had its value from another branch.
            reads = [read for read in reads if statement.parent.holds(read.node)]
        if next_write:
            reads = [read for read in reads if _comes_before(read, next_write)]
        return self._unless_stopped(reads)

    def _passed(self, argument: Code, call: Code) -> list[Code]:
        function = self._program.called_function(call)
        if not function or argument not in call.arguments:
            return []
        position = call.arguments.index(argument)
        if position == 0 and function.has_self:
            return function.uses_of_self
        lists = (other.arguments for other in self._program.callers(function))
        given = {_what_gives(arguments[position]) if position < len(arguments) else "" for arguments in lists}
        parameter = function.parameters[position] if position < len(function.parameters) else None
        return self._reads(parameter) if parameter and len(given) == 1 else []

    def _returned(self, statement: Code, position: int) -> Iterator[Code]:
        function = self._program.function_of(statement)
        if function and _always_returns(function, statement.at(statement.node.values[position]), position):
            for call in self._program.callers(function):
                yield from self.results_of(call, position)


def fields_of(tables: list[Code]) -> list[Code]:
    """Each `t.k` and `t[k]` whose `t` is one of these expressions."""
    fields = ((table, table.parent) for table in tables if table.parent.kind in ("field", "index"))
    return [field for table, field in fields if field.node.owner is table.node]


def _what_gives(value: Code) -> str:
    """The same for two expressions whose values are of one kind: the function that is called, or else the text."""
    return value.origin.called_name or value.text


def _is_only_value(target: Code) -> bool:
    """Whether a local starts as nil or a boolean, and every assignment gives it a value of the same kind."""
    assert target.variable
    statements = (write.parent.parent for write in target.each(target.variable.writes))
    kinds = {_what_gives(each.at(each.node.values[0])) if each.kind == "assign" else each.text for each in statements}
    first = target.variable.value
    return (first is None or first.kind in _FLAGS) and len(kinds) == 1


def _comes_before(read: Code, write: Code) -> bool:
    """Whether a read is sure to come before a write: earlier in the file, or in a later condition of its `if`."""
    if read.node.first <= write.parent.parent.node.last:
        return True
    chains = (each for each in write.ancestors if each.kind == "if")
    return any(condition.holds(read.node) for each in chains for condition in each.each(each.node.conditions))


def _always_returns(function: Function, value: Code, position: int) -> bool:
    """Whether each `return` of a function gives this at this position, or else nothing, nil or a boolean."""
    values = (each.at(each.node.values[position]) for each in function.returns if position < len(each.node.values))
    return all(_what_gives(each) in (_what_gives(value), *_FLAGS) for each in values)
