"""The syntax tree: every node is a kind, a range of tokens, and children.

| Kind | Children |
|---|---|
| nil, true, false, number, string, vararg, name, declared, break, goto, label | none |
| paren, unary, field, named (`k = v`), statement (a call), do | the one operand |
| binary, index, keyed (`[k] = v`) | left, right |
| concat, table, list, block, return | all of them |
| call, method | the function or object, then the arguments |
| function | a list of declared names, a block |
| local, assign | a list of names or targets, a list of values |
| localfunction, namedfunction | the name or target, a function |
| if | a condition and a block for each branch, then the block of `else` |
| while / repeat | condition, block / block, condition |
| fornumber, forin | a list of declared names, a list of values, a block |
"""

from collections.abc import Sequence

from .tokens import Tokens, string_value

MULTI_VALUED = ("call", "method", "vararg")


class Node:
    __slots__ = ("children", "first", "kind", "last")

    def __init__(self, kind: str, first: int, last: int, children: Sequence["Node"] = ()) -> None:
        self.kind = kind
        self.first = first
        self.last = last
        self.children = children


class Tree:
    def __init__(self, tokens: Tokens, nodes: list[Node], vararg_readers: set[int]) -> None:
        self.tokens = tokens
        # Every node after its children, so that edits made in this order nest.
        self.nodes = nodes
        self.root = nodes[-1]
        # The first tokens of the functions that use `...`.
        self.vararg_readers = vararg_readers

    def line(self, node: Node) -> int:
        return self.tokens.lines[node.first]

    def text(self, node: Node) -> str:
        """The node's tokens with no space between them, such as `table.insert`."""
        return "".join(self.tokens.texts[node.first : node.last + 1])

    def operator(self, node: Node) -> str:
        return self.tokens.texts[node.first if node.kind == "unary" else node.children[0].last + 1]

    def string(self, node: Node) -> str | None:
        return string_value(self.tokens.texts[node.first]) if node.kind == "string" else None

    def called_name(self, call: Node) -> str:
        """The last name before a call's arguments, or nothing for a computed function."""
        callee = call.children[0]
        if call.kind == "method":
            return self.tokens.texts[callee.last + 2]
        return self.tokens.texts[callee.last] if callee.kind in ("name", "field") else ""
