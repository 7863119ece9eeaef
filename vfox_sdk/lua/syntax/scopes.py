"""Find the local variable that each name stands for."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from .tree import Node, Tree


class _Scope(NamedTuple):
    """The tokens in which a declared name can be seen."""

    first: int
    last: int
    declared: Node


def find_declarations(tree: Tree) -> dict[Node, Node]:
    """The `declared` node of each `name` node that has one. The other names are globals, or a method's `self`."""
    texts = tree.tokens.texts
    upcoming = sorted(_scopes(tree), key=lambda scope: (scope.first, scope.declared.first), reverse=True)
    # For each name, the scopes that have begun, with the innermost last.
    begun: defaultdict[str, list[_Scope]] = defaultdict(list)
    declarations = {}
    for node in tree.nodes:
        if node.kind != "name":
            continue
        while upcoming and upcoming[-1].first <= node.first:
            scope = upcoming.pop()
            begun[texts[scope.declared.first]].append(scope)
        candidates = begun[texts[node.first]]
        while candidates and candidates[-1].last < node.first:
            candidates.pop()
        if candidates:
            declarations[node] = candidates[-1].declared
    return declarations


def _scopes(tree: Tree) -> Iterator[_Scope]:
    # The condition of `repeat` sees the locals of its body.
    block_ends = {node.body: node.last for node in tree.nodes if node.kind == "repeat"}
    for node in tree.nodes:
        if node.kind == "function":
            yield from (_Scope(node.body.first, node.last, name) for name in node.parameters)
        elif node.kind in ("fornumber", "forin"):
            yield from (_Scope(node.body.first, node.last, name) for name in node.targets)
        elif node.kind == "block":
            end = block_ends.get(node, node.last)
            for statement in node.statements:
                if statement.kind == "local":
                    yield from (_Scope(statement.last + 1, end, name) for name in statement.targets)
                elif statement.kind == "localfunction":
                    yield _Scope(statement.function.first, end, statement.target)
