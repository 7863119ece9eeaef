"""Follow a value through locals, arguments and results, to every expression that is sure to hold it."""

from collections.abc import Callable, Iterable, Iterator

from .expressions import Code
from .program import Function, Program

# Takes the reads of one variable, and says whether to follow the value no further.
Stop = Callable[[list[Code]], bool]


class Flow:
    """`keeps_value` says whether a call, the second argument, gives back the first as it is."""

    def __init__(
        self,
        program: Program,
        *,
        stop: Stop = lambda reads: False,
        keeps_value: Callable[[Code, Code], bool] = lambda value, call: False,
    ) -> None:
        self._program, self._stop, self._keeps_value = program, stop, keeps_value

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
        """Each expression that has the value of a parameter."""
        return self.from_expressions(self._reads(parameter))

    def _next_steps(self, code: Code) -> Iterator[Code]:
        holder = code.parent
        if holder.kind == "paren" or (holder.operator == "or" and holder.node.left is code.node):
            yield holder
        elif holder.kind == "list" and holder.parent.kind in ("local", "assign") and not code.is_written:
            yield from self._assigned(holder.parent, holder.node.children.index(code.node))
        elif holder.kind == "return":
            yield from self._returned(holder, holder.node.values.index(code.node))
        elif holder.kind in ("call", "method") and self._keeps_value(code, holder):
            yield holder
        elif holder.kind in ("call", "method"):
            yield from self._passed(code, holder)

    def _assigned(self, statement: Code, position: int) -> list[Code]:
        targets = statement.each(statement.node.targets)
        return self._reads(targets[position], statement) if position < len(targets) else []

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
        return [] if self._stop(reads) else reads

    def _passed(self, argument: Code, call: Code) -> list[Code]:
        found = self._program.call_site(call)
        if not found or argument not in found[1].arguments:
            return []
        function, site = found
        position = site.arguments.index(argument)
        callers = self._program.callers(function)
        given = {_what_gives(other.arguments[position]) if position < len(other.arguments) else "" for other in callers}
        parameter = function.parameters[position] if position < len(function.parameters) else None
        return self._reads(parameter) if parameter and len(given) == 1 else []

    def _returned(self, statement: Code, position: int) -> Iterator[Code]:
        function = self._program.function_of(statement)
        if not function or not _always_returns(function, statement.at(statement.node.values[position]), position):
            return
        for call, _ in self._program.callers(function):
            holder = call.parent
            if position == 0:
                yield call
            elif holder.kind == "list" and holder.parent.kind in ("local", "assign"):
                yield from self._assigned(holder.parent, holder.node.children.index(call.node) + position)


def _what_gives(value: Code) -> str:
    """The same for two expressions whose values are of one kind: the function that is called, or else the text."""
    return value.origin.called_name or value.text


def _is_only_value(target: Code) -> bool:
    """Whether a local was declared with no value, and every assignment gives it one of the same kind."""
    assert target.variable
    statements = (write.parent.parent for write in target.each(target.variable.writes))
    kinds = {_what_gives(each.at(each.node.values[0])) if each.kind == "assign" else each.text for each in statements}
    return target.variable.value is None and len(kinds) == 1


def _comes_before(read: Code, write: Code) -> bool:
    """Whether a read is sure to come before a write: earlier in the file, or in a later condition of its `if`."""
    if read.node.first <= write.parent.parent.node.last:
        return True
    chains = (each for each in write.ancestors if each.kind == "if")
    return any(condition.holds(read.node) for each in chains for condition in each.each(each.node.conditions))


def _always_returns(function: Function, value: Code, position: int) -> bool:
    """Whether each `return` of a function gives this at this position, or else nothing, nil or false."""
    values = (each.at(each.node.values[position]) for each in function.returns if position < len(each.node.values))
    return all(_what_gives(each) in (_what_gives(value), "nil", "false") for each in values)
