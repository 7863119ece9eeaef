"""Which variable each name in a file stands for."""

from collections import ChainMap
from collections.abc import Sequence

from attrs import define, field

from ...lua.syntax.tree import Node, Tree


@define(eq=False)
class Variable:
    """A local or a parameter."""

    # Its `declared` node, or the `function` whose `self` or `arg` it is.
    declaration: Node
    # The expression that its declaration gives it, if there is one.
    value: Node | None = None
    reads: list[Node] = field(factory=list)
    writes: list[Node] = field(factory=list)


class Scopes:
    """`variables` has the variable of each `declared` node, and of each `name` node that is no global."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self.variables: dict[Node, Variable] = {}
        self.global_reads: list[Node] = []
        self.global_writes: list[Node] = []
        self._visit_block(tree.root, ChainMap())

    def _visit_block(self, block: Node, outer: ChainMap[str, Variable]) -> ChainMap[str, Variable]:
        scope = outer.new_child()
        for statement in block.statements:
            self._visit_statement(statement, scope)
        return scope

    def _visit_statement(self, node: Node, scope: ChainMap[str, Variable]) -> None:
        if node.kind == "local":
            self._visit_all(node.values, scope)
            for position, target in enumerate(node.targets):
                self._declare(target, scope, node.values[position] if position < len(node.values) else None)
        elif node.kind == "localfunction":
            self._declare(node.target, scope, node.function)
            self._visit_function(node.function, scope)
        elif node.kind == "namedfunction":
            self._visit_target(node.target, scope)
            self._visit_function(node.function, scope, has_self=is_method_name(self._tree, node.target))
        elif node.kind == "assign":
            self._visit_all(node.values, scope)
            for target in node.targets:
                self._visit_target(target, scope)
        elif node.kind in ("fornumber", "forin"):
            self._visit_all(node.values, scope)
            inner = scope.new_child()
            for target in node.targets:
                self._declare(target, inner)
            self._visit_block(node.body, inner)
        elif node.kind == "repeat":
            # The condition sees the locals of the body.
            self._visit_all([node.condition], self._visit_block(node.body, scope))
        else:
            self._visit_all(node.children, scope)

    def _visit_all(self, nodes: Sequence[Node], scope: ChainMap[str, Variable]) -> None:
        # A chain such as `a + b + ...` nests as deep as it is long, so this walk keeps a stack of its own.
        pending = list(reversed(nodes))
        while pending:
            node = pending.pop()
            if node.kind == "name":
                self._use(node, scope, is_write=False)
            elif node.kind == "function":
                self._visit_function(node, scope)
            elif node.kind == "block":
                self._visit_block(node, scope)
            else:
                pending += reversed(node.children)

    def _visit_target(self, target: Node, scope: ChainMap[str, Variable]) -> None:
        if target.kind == "name":
            self._use(target, scope, is_write=True)
        else:
            self._visit_all([target], scope)

    def _visit_function(self, function: Node, outer: ChainMap[str, Variable], *, has_self: bool = False) -> None:
        scope = outer.new_child()
        if has_self:
            scope["self"] = Variable(function)
        if self._tree.tokens.texts[function.body.first - 2] == "...":
            scope["arg"] = Variable(function)
        for parameter in function.parameters:
            self._declare(parameter, scope)
        self._visit_block(function.body, scope)

    def _declare(self, node: Node, scope: ChainMap[str, Variable], value: Node | None = None) -> None:
        self.variables[node] = scope[self._tree.text(node)] = Variable(node, value)

    def _use(self, node: Node, scope: ChainMap[str, Variable], *, is_write: bool) -> None:
        if variable := scope.get(self._tree.text(node)):
            self.variables[node] = variable
            (variable.writes if is_write else variable.reads).append(node)
        else:
            (self.global_writes if is_write else self.global_reads).append(node)


def is_method_name(tree: Tree, target: Node) -> bool:
    """Whether a function statement defines `t:f`, and so has a `self`."""
    return target.kind == "field" and tree.tokens.texts[target.last - 1] == ":"
