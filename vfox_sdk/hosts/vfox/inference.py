"""Tell from the source alone that a value is no string, so that arithmetic on it can stay C Lua's own."""

from functools import cached_property

from ...lua.syntax.scopes import find_declarations
from ...lua.syntax.tree import MULTI_VALUED, Node, Tree

_NEVER_STRINGS = frozenset(("number", "nil", "true", "false", "function", "table", "unary"))
_NUMBER_FUNCTIONS = frozenset(("tonumber", "os.time", "os.clock"))


class Inference:
    """What is known about the values in one tree. Variables are looked at only if a question needs them."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree

    @cached_property
    def declarations(self) -> dict[Node, Node]:
        """The `declared` node of each name that is a local."""
        return find_declarations(self._tree)

    def may_be_string(self, value: Node, *, knows_variables: bool = True) -> bool:
        """False only if the expression never gives a string."""
        pending = [value]
        while pending:
            node = pending.pop()
            if node.kind == "paren":
                pending.append(node.operand)
            elif node.kind == "binary":
                operator = self._tree.operator(node)
                if operator == "or":
                    pending += (node.left, node.right)
                elif operator == "and":
                    pending.append(node.right)
            elif node.kind == "name":
                if not knows_variables or self.declarations.get(node) not in self._stringless_variables:
                    return True
            elif node.kind not in _NEVER_STRINGS and not self._is_number_call(node):
                return True
        return False

    def _is_number_call(self, node: Node) -> bool:
        if node.kind != "call" or node.callee.last - node.callee.first > 2:
            return False
        callee = self._tree.text(node.callee)
        return callee in _NUMBER_FUNCTIONS or callee.startswith("math.")

    @cached_property
    def _stringless_variables(self) -> set[Node]:
        """The variables of `local` and of counting loops to which nothing assigns what may be a string."""
        candidates: set[Node] = set()
        given_strings: set[Node | None] = set()
        for node in self._tree.nodes:
            if node.kind in ("local", "fornumber"):
                candidates.update(node.targets)
            if node.kind in ("local", "assign"):
                for place, target in enumerate(node.targets):
                    if self._may_assign_string(node, place):
                        given_strings.add(target if node.kind == "local" else self.declarations.get(target))
        return candidates - given_strings

    def _may_assign_string(self, statement: Node, place: int) -> bool:
        values = statement.values
        if place < len(values):
            return self.may_be_string(values[place], knows_variables=False)
        return bool(values) and values[-1].kind in MULTI_VALUED
