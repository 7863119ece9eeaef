"""The small changes that mutation testing makes to Lua source."""

from collections.abc import Iterator
from typing import NamedTuple

from ..lua.syntax.tree import Node, Tree

_OPERATORS = {
    "==": "~=",
    "~=": "==",
    "<": "<=",
    "<=": "<",
    ">": ">=",
    ">=": ">",
    "and": "or",
    "or": "and",
    "+": "-",
    "-": "+",
    "*": "/",
    "/": "*",
}


class Change(NamedTuple):
    """Tokens `first` to `last` become `text`. A test that runs `statement_line` can notice."""

    first: int
    last: int
    text: str
    statement_line: int

    def apply(self, tree: Tree) -> bytes:
        """The changed source, with each line where it was."""
        texts = list(tree.tokens.texts)
        texts[self.first : self.last + 1] = ["\n" * text.count("\n") for text in texts[self.first : self.last + 1]]
        texts[self.first] = self.text + texts[self.first]
        return tree.tokens.render(texts).encode("latin-1")


def find_changes(tree: Tree) -> list[Change]:
    changes = []
    pending = [(tree.root, 0)]
    while pending:
        node, line = pending.pop()
        changes += [Change(*edit, line) for edit in _edits(tree, node)]
        pending += (
            (child, tree.line(child) if node.kind == "block" else line) for child in _worth_changing(tree, node)
        )
    return sorted(changes)


def _worth_changing(tree: Tree, node: Node) -> list[Node]:
    """Any test notices a wrong module name, and none should notice the level of an error."""
    if node.kind == "call" and (callee := tree.text(node.children[0])) in ("require", "error"):
        return list(node.children[1:2]) if callee == "error" else []
    return list(node.children)


def _edits(tree: Tree, node: Node) -> Iterator[tuple[int, int, str]]:
    first, last, texts = node.first, node.last, tree.tokens.texts
    if node.kind == "binary" and (operator := tree.operator(node)) in _OPERATORS:
        # The space keeps a new minus from starting a comment.
        yield node.children[0].last + 1, node.children[0].last + 1, _OPERATORS[operator] + " " * (operator == "+")
    elif node.kind == "unary" and texts[first] == "not":
        yield first, first, ""
    elif node.kind in ("true", "false"):
        yield first, last, "true" if node.kind == "false" else "false"
    elif node.kind == "number":
        yield (
            first,
            last,
            str(int(texts[first]) + 1)
            if texts[first].isdigit() and len(texts[first]) < 15
            else f"({texts[first]} + 1)",
        )
    elif node.kind == "string":
        yield first, last, '""' if tree.string(node) else '"x"'
    elif node.kind in ("statement", "break") or (node.kind == "return" and not _ends_file(tree, node)):
        yield first, last, ""
    elif node.kind in ("if", "while"):
        # A comparison or a `not` is turned around by a change of its own.
        for condition in node.children[:-1:2]:
            if condition.kind not in ("binary", "unary", "true", "false"):
                yield condition.first, condition.first, "not " + texts[condition.first]


def _ends_file(tree: Tree, node: Node) -> bool:
    return node is tree.root.children[-1]
