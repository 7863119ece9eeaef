"""The variables of a file, each with the places that read it and write it."""

from attrs import define, field

from ...lua.syntax.scopes import find_declarations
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


class Variables:
    """`locals` has the variable of each `declared` node, and of each `name` node that is no global."""

    def __init__(self, tree: Tree) -> None:
        self.locals: dict[Node, Variable] = {}
        self.global_reads: list[Node] = []
        self.global_writes: list[Node] = []
        values: dict[Node, Node] = {}
        written: set[Node] = set()
        for node in tree.nodes:
            if node.kind == "local":
                values.update(zip(node.targets, node.values, strict=False))
            elif node.kind == "localfunction":
                values[node.target] = node.function
            elif node.kind in ("assign", "namedfunction"):
                written.update(node.targets if node.kind == "assign" else [node.target])

        declarations = find_declarations(tree)
        # One function may declare both `self` and `arg`.
        variables: dict[tuple[Node, str], Variable] = {}
        for node in (node for node in tree.nodes if node.kind in ("name", "declared")):
            declaration = node if node.kind == "declared" else declarations.get(node)
            if declaration is None:
                (self.global_writes if node in written else self.global_reads).append(node)
                continue
            variable = variables.setdefault(
                (declaration, tree.text(node)), Variable(declaration, values.get(declaration))
            )
            self.locals[node] = variable
            if node.kind == "name":
                (variable.writes if node in written else variable.reads).append(node)
