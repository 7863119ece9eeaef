"""Questions that rules ask about a plugin's source."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from ..hosts.vfox.hooks import HOOKS
from ..lua.syntax.tree import Node, Tree
from .report import Finding

HOOK_FILES = {f"hooks/{hook.file}.lua": hook for hook in HOOKS.values()}


class SourceFile:
    def __init__(self, name: str, tree: Tree) -> None:
        self.name, self.tree = name, tree

    def nodes(self, *kinds: str) -> Iterator[Node]:
        return (node for node in self.tree.nodes if node.kind in kinds)

    @cached_property
    def parents(self) -> dict[Node, Node]:
        return {child: node for node in self.tree.nodes for child in node.children}

    def ancestors(self, node: Node) -> Iterator[Node]:
        while parent := self.parents.get(node):
            yield (node := parent)

    def finding(self, rule: str, node: Node, message: str, **details: Any) -> Finding:
        return Finding(rule, message, self.hook_around(node), self.name, self.tree.line(node), **details)

    def hook_around(self, node: Node) -> str | None:
        names = (self.plugin_function(each) for each in (node, *self.ancestors(node)))
        return next((name for name in names if name in HOOKS), None)

    def plugin_function(self, statement: Node) -> str | None:
        """The name of the function that a statement stores in `PLUGIN`."""
        if statement.kind == "assign" and statement.children[1].children[0].kind == "function":
            target = statement.children[0].children[0]
        elif statement.kind == "namedfunction":
            target = statement.children[0]
        else:
            return None
        is_plugin_field = target.kind == "field" and self.tree.text(target.children[0]) == "PLUGIN"
        return self.tree.tokens.texts[target.last] if is_plugin_field else None

    def required_module(self, node: Node) -> str | None:
        is_require = node.kind == "call" and len(node.children) == 2 and self.tree.text(node.children[0]) == "require"
        return self.tree.string(node.children[1]) if is_require else None

    @cached_property
    def requires(self) -> list[tuple[str, Node]]:
        return [(module, node) for node in self.nodes("call") if (module := self.required_module(node))]

    @cached_property
    def _aliases(self) -> dict[str, str]:
        pairs = (
            pair
            for node in self.nodes("local", "assign")
            for pair in zip(*(side.children for side in node.children), strict=False)
        )
        return {self.tree.text(name): module for name, value in pairs if (module := self.required_module(value))}

    @cached_property
    def declared(self) -> set[str]:
        return set(map(self.tree.text, self.nodes("declared")))

    def full_name(self, node: Node) -> str:
        """A global or a module's field by its true name, such as `vfox.strings.trim`. Anything else has none."""
        if node.kind == "field":
            owner = node.children[0]
            prefix = self.required_module(owner) or (self.full_name(owner) if owner.kind == "name" else "")
            return prefix and f"{prefix}.{self.tree.tokens.texts[node.last]}"
        name = self.tree.text(node) if node.kind == "name" else ""
        return self._aliases.get(name) or ("" if name in self.declared else name)

    def is_written(self, node: Node) -> bool:
        """Whether this is a target of an assignment."""
        statement = self.parents.get(self.parents[node])
        return statement is not None and statement.kind == "assign" and statement.children[0] is self.parents[node]

    def is_caught(self, node: Node) -> bool:
        calls = (each for each in self.ancestors(node) if each.kind == "call")
        return any(self.tree.text(call.children[0]) in ("pcall", "xpcall") for call in calls)

    def is_guarded(self, node: Node) -> bool:
        """Whether the code only looks at a feature here, catches its failure, or has tested for it or for the host."""
        text, parent = self.tree.text(node), self.parents[node]
        is_looked_at = parent.kind in ("binary", "unary", "if") or self.tree.text(parent) == f"type({text})"
        if is_looked_at or self.is_written(node) or self.is_caught(node):
            return True
        for each in self.ancestors(node):
            # An earlier `if` of the same block may have returned.
            for test in [each] if each.kind != "block" else each.children:
                conditions = test.children[:-1:2] if test.kind in ("if", "binary") else ()
                for condition in (self.tree.text(one) for one in conditions if one.last < node.first):
                    if text in condition or re.search("(?i)(is|on|in)_?(mise|vfox)|envType", condition):
                        return True
        return False


def module_files(module: str, *, has_main: bool) -> list[str]:
    """Where vfox looks for a module."""
    return [f"{folder}{module.replace('.', '/')}.lua" for folder in ([""] if has_main else ["hooks/", "lib/"])]


def reachable(files: list[SourceFile]) -> list[SourceFile]:
    by_name = {file.name: file for file in files}
    has_main = "main.lua" in by_name
    pending, found = ["main.lua"] if has_main else ["metadata.lua", *HOOK_FILES], set()
    while pending:
        if (name := pending.pop()) in by_name and name not in found:
            found.add(name)
            for module, _ in by_name[name].requires:
                pending += module_files(module, has_main=has_main)
    return [file for file in files if file.name in found]
