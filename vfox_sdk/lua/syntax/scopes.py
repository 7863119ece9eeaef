"""Find the local variable that each name stands for."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from .tree import Node, Tree


class _Scope(NamedTuple):
    """The tokens in which a declared name can be seen."""

    first: int
    last: int
    name: str
    declaration: Node


def find_declarations(tree: Tree) -> dict[Node, Node]:
    """The `declared` node of each `name` node that is no global. That of `self` or `arg` is their `function`."""
    texts = tree.tokens.texts
    upcoming = sorted(_scopes(tree), key=lambda scope: (scope.first, scope.declaration.first), reverse=True)
    # For each name, the scopes that have begun, with the innermost last.
    begun: defaultdict[str, list[_Scope]] = defaultdict(list)
    declarations = {}
    for node in tree.nodes:
        if node.kind != "name":
            continue
        while upcoming and upcoming[-1].first <= node.first:
            scope = upcoming.pop()
            begun[scope.name].append(scope)
        candidates = begun[texts[node.first]]
        while candidates and candidates[-1].last < node.first:
            candidates.pop()
        if candidates:
            declarations[node] = candidates[-1].declaration
    return declarations


def is_method_name(tree: Tree, target: Node) -> bool:
    """Whether a function statement defines `t:f`, and so has a `self`."""
    return target.kind == "field" and tree.tokens.texts[target.last - 1] == ":"


def _scopes(tree: Tree) -> Iterator[_Scope]:
    texts = tree.tokens.texts

    def of_names(names: Iterable[Node], first: int, last: int) -> Iterator[_Scope]:
        return (_Scope(first, last, texts[name.first], name) for name in names)

    # The condition of `repeat` sees the locals of its body.
    block_ends = {node.body: node.last for node in tree.nodes if node.kind == "repeat"}
    for node in tree.nodes:
        if node.kind == "function":
            yield from of_names(node.parameters, node.body.first, node.last)
            if texts[node.body.first - 2] == "...":
                yield _Scope(node.body.first, node.last, "arg", node)
        elif node.kind == "namedfunction" and is_method_name(tree, node.target):
            yield _Scope(node.function.body.first, node.last, "self", node.function)
        elif node.kind in ("fornumber", "forin"):
            yield from of_names(node.targets, node.body.first, node.last)
        elif node.kind == "block":
            end = block_ends.get(node, node.last)
            for statement in node.statements:
                if statement.kind == "local":
                    yield from of_names(statement.targets, statement.last + 1, end)
                elif statement.kind == "localfunction":
                    yield from of_names([statement.target], statement.function.first, end)
