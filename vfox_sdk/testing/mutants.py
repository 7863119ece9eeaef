"""The small changes that mutation testing makes to Lua source."""

from collections.abc import Iterator
from typing import NamedTuple

from ..lua.syntax.tree import Node, Tree
from .pointless import pointless_changes, pointless_parts

_OPERATORS = {
    "==": "~=",
    "~=": "==",
    "<": "<=",
    "<=": "<",
    ">": ">=",
    ">=": ">",
    "and": "or",
    "or": "and",
    # The space keeps a new minus from starting a comment.
    "+": "- ",
    "-": "+",
    "*": "/",
    "/": "*",
}
_LITERALS = ("true", "false", "number", "string")
# A double holds a whole number of this many digits exactly.
_MOST_EXACT_DIGITS = 14


class Change(NamedTuple):
    """Tokens `first` to `last` become `text`. A test that runs `statement_line` can notice."""

    first: int
    last: int
    text: str
    statement_line: int = 0

    def apply(self, tree: Tree) -> bytes:
        """The changed source, with each line where it was."""
        texts = list(tree.tokens.texts)
        texts[self.first : self.last + 1] = ["\n" * text.count("\n") for text in texts[self.first : self.last + 1]]
        texts[self.first] = self.text + texts[self.first]
        return tree.tokens.render(texts).encode("latin-1")


def find_changes(tree: Tree) -> list[Change]:
    """Every change that is worth trying, in the order of the source."""
    skipped_parts, unchanged = pointless_parts(tree), pointless_changes(tree)
    changes = []
    pending = [(tree.root, 0)]
    while pending:
        node, line = pending.pop()
        if node in skipped_parts:
            continue
        if node not in unchanged:
            changes += [change._replace(statement_line=line) for change in _changes_of(tree, node)]
        pending += ((child, tree.line(child) if node.kind == "block" else line) for child in node.children)
    return sorted(changes)


def _changes_of(tree: Tree, node: Node) -> Iterator[Change]:
    texts = tree.tokens.texts
    if node.kind == "binary" and tree.operator(node) in _OPERATORS:
        operator = node.left.last + 1
        yield Change(operator, operator, _OPERATORS[texts[operator]])
    elif node.kind == "unary" and tree.operator(node) == "not":
        yield Change(node.first, node.first, "")
    elif node.kind in _LITERALS:
        yield Change(node.first, node.last, _other_literal(tree, node))
    elif node.kind in ("statement", "break", "return"):
        yield Change(node.first, node.last, "")
    elif node.kind in ("if", "while"):
        for condition in node.conditions if node.kind == "if" else [node.condition]:
            # A comparison or a `not` is turned around by a change of its own.
            if condition.kind not in ("binary", "unary", "true", "false"):
                yield Change(condition.first, condition.first, "not " + texts[condition.first])


def _other_literal(tree: Tree, node: Node) -> str:
    text = tree.text(node)
    if node.kind == "string":
        return '""' if tree.string(node) else '"x"'
    if node.kind == "number":
        return str(int(text) + 1) if text.isdigit() and len(text) <= _MOST_EXACT_DIGITS else f"({text} + 1)"
    return "false" if node.kind == "true" else "true"
