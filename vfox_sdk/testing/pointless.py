"""The code that mutation leaves alone: what no test should pin, and changes that can't alter a result."""

import re
from collections.abc import Iterator

from ..lua.syntax.tree import Node, Tree

# The metadata that describes a plugin, and does not steer it.
_DESCRIPTIVE_FIELDS = frozenset(
    "name version description homepage license author notes updateUrl manifestUrl minRuntimeVersion shadowHints".split()
)
_PRINTS = re.compile(r"print|io\.write|io\.std(out|err):write|log\.(trace|debug|info|warn|error)")
_HOUSEKEEPING = ("close", "flush", "collectgarbage")
_PATTERN_MAGIC = re.compile(r"[\^$()%.\[\]*+\-?]")
_NEUTRAL_OPERANDS = {"+": "0", "-": "0", "*": "1", "/": "1"}


def pointless_parts(tree: Tree) -> set[Node]:
    """The nodes in which nothing is worth changing."""
    parts: set[Node] = set()
    for node in tree.nodes:
        if node.kind == "assign":
            parts.update(_descriptive_metadata(tree, node))
        elif node.kind == "statement" and _is_message(tree, node.call):
            parts.add(node)
        elif node.kind in ("call", "method"):
            parts.update(_pointless_arguments(tree, node))
    return parts


def pointless_changes(tree: Tree) -> set[Node]:
    """The nodes whose own change is not worth making, though one inside them may be."""
    # Any test notices a module that returns nothing.
    nodes = {last for last in tree.root.statements[-1:] if last.kind == "return"}
    for node in tree.nodes:
        if node.kind == "function":
            nodes.update(_empty_last_returns(node.body))
        elif node.kind == "statement" and tree.called_name(node.call) in _HOUSEKEEPING:
            nodes.add(node)
        elif node.kind == "binary" and node.right.kind == "number":
            is_neutral = _NEUTRAL_OPERANDS.get(tree.operator(node)) == tree.text(node.right)
            nodes.update([node] if is_neutral else [])
    return nodes


def _descriptive_metadata(tree: Tree, assignment: Node) -> Iterator[Node]:
    for target, value in zip(assignment.targets, assignment.values, strict=False):
        if target.kind == "name" and tree.text(target) == "PLUGIN" and value.kind == "table":
            yield from (item for item in value.items if _key_of(tree, item) in _DESCRIPTIVE_FIELDS)
        elif _key_of(tree, target) in _DESCRIPTIVE_FIELDS and tree.text(target.owner) == "PLUGIN":
            yield from (target, value)


def _key_of(tree: Tree, node: Node) -> str | None:
    """The `k` of `t.k`, `t["k"]`, `k = v` or `["k"] = v`."""
    if node.kind in ("index", "keyed"):
        return tree.string(node.key)
    return tree.member_name(node) if node.kind in ("field", "named") else None


def _function_name(tree: Tree, call: Node) -> str:
    """Such as `io.open` or `io.stderr:write`. Nothing if the function is computed."""
    start = call.callee if call.kind == "call" else call.owner
    # A chain of calls may be long, and names no function that we know.
    name = tree.text(start) if start.last - start.first <= 2 else ""
    return name if call.kind == "call" else f"{name}:{tree.called_name(call)}"


def _is_message(tree: Tree, call: Node) -> bool:
    """Whether a call prints words for the user."""
    is_print = _PRINTS.fullmatch(_function_name(tree, call))
    return bool(is_print) and "<string>" in tree.tokens.kinds[call.first : call.last + 1]


def _pointless_arguments(tree: Tree, call: Node) -> list[Node]:
    name, arguments = _function_name(tree, call), list(call.arguments)
    if name == "require":
        # Any test notices a wrong module name.
        return arguments
    if name == "error":
        # None should notice the level of an error.
        return arguments[1:]
    if name == "io.open":
        # Reading is the default.
        return [mode for mode in arguments[1:2] if tree.string(mode) in ("r", "rb")]
    if tree.called_name(call) == "find" and len(arguments) >= 3 and arguments[-1].kind == "true":
        # A search for plain text is the same whether or not it is marked as plain.
        needle = tree.string(arguments[-3])
        return arguments[-1:] if needle and not _PATTERN_MAGIC.search(needle) else []
    return []


def _empty_last_returns(block: Node) -> Iterator[Node]:
    """Each `return` or `return nil` after which its function would end anyway."""
    for last in block.statements[-1:]:
        if last.kind == "return" and all(value.kind == "nil" for value in last.values):
            yield last
        elif last.kind in ("if", "do"):
            for branch in (child for child in last.children if child.kind == "block"):
                yield from _empty_last_returns(branch)
