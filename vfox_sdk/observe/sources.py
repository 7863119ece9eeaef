"""A plugin's Lua files, parsed once."""

import os
import posixpath
from collections.abc import Iterator, Mapping
from functools import cached_property

from ..hosts import Host
from ..lua.syntax.parser import parse, read_source
from ..lua.syntax.tree import Node, Tree
from ..model.errors import LuaError, os_cause
from ..plugin.folders import relative_name, source_files


class SourceFile:
    """One parsed file. Its `name` is relative to the plugin."""

    def __init__(self, name: str, tree: Tree) -> None:
        self.name = name
        self.tree = tree
        self._nodes_by_kinds: dict[tuple[str, ...], list[Node]] = {}

    def nodes(self, *kinds: str) -> Iterator[Node]:
        """The nodes of these kinds."""
        if kinds not in self._nodes_by_kinds:
            self._nodes_by_kinds[kinds] = [node for node in self.tree.nodes if node.kind in kinds]
        return iter(self._nodes_by_kinds[kinds])

    @cached_property
    def parents(self) -> Mapping[Node, Node]:
        """The node that holds each node."""
        return {child: node for node in self.tree.nodes for child in node.children}

    def ancestors(self, node: Node) -> Iterator[Node]:
        """The nodes that hold this one, innermost first."""
        while parent := self.parents.get(node):
            node = parent
            yield node

    def function_around(self, node: Node) -> Node | None:
        """The innermost function that holds a node."""
        return next((each for each in self.ancestors(node) if each.kind == "function"), None)

    def required_module(self, node: Node) -> str | None:
        """The name in `require("name")` or `pcall(require, "name")`. None for any other node."""
        if node.kind != "call" or not node.arguments:
            return None
        *callers, argument = node.children
        is_require = [self.tree.text(each) for each in callers[:3]] in (["require"], ["pcall", "require"])
        return self.tree.string(argument) if is_require else None

    @cached_property
    def requires(self) -> list[tuple[str, Node]]:
        """Each module that it requires by name, with the call."""
        if "require" not in self.tree.tokens.texts:
            return []
        return [(module, node) for node in self.nodes("call") if (module := self.required_module(node))]

    @cached_property
    def words(self) -> frozenset[str]:
        """Its string literals, and the keys of its table constructors."""
        strings = {self.tree.string(node) or "" for node in self.nodes("string")}
        return frozenset(strings | {self.tree.member_name(node) for node in self.nodes("named")})


class Sources:
    """The plugin's own files, and its tests. Each is read when it is first asked for."""

    def __init__(self, directory: str) -> None:
        self.directory = directory
        self._read: dict[str, SourceFile | LuaError] = {}

    def read(self, name: str) -> SourceFile | LuaError:
        """A file by its relative name, or why it can't be parsed."""
        if name not in self._read:
            self._read[name] = self._parse(name)
        return self._read[name]

    def _parse(self, name: str) -> SourceFile | LuaError:
        try:
            source = read_source(os.path.join(self.directory, name))
        except OSError as error:
            return LuaError(f"{name}:1: cannot read it: {os_cause(error)}", name, 1)
        try:
            return SourceFile(name, parse(source, name))
        except LuaError:
            # Where `goto` is no keyword, it may be a name.
            try:
                return SourceFile(name, parse(source, name, has_goto=False))
            except LuaError as error:
                return error

    def in_folder(self, folder: str = "") -> list[SourceFile]:
        """The files that parse. The plugin's own folder is taken without its tests and editor types."""
        paths = source_files(os.path.join(self.directory, folder) if folder else self.directory)
        files = (self.read(relative_name(path, self.directory)) for path in paths)
        return [file for file in files if isinstance(file, SourceFile)]

    def module_file(self, host: Host, module: str) -> str | None:
        """The name of the file that `require` finds on a host, if it finds one."""
        if module in host.modules:
            return None
        paths = (each.replace("?", module.replace(".", "/")) for each in host.layout(self.directory).module_patterns)
        # A relative name, such as `../lib/x`, has become one with several slashes.
        names = (posixpath.normpath(path).lstrip("/") for path in paths)
        return next((name for name in names if os.path.isfile(os.path.join(self.directory, name))), None)

    def reachable_names(self, host: Host) -> list[str]:
        """The files that a host loads, or can come to through `require`, sorted."""
        pending, found = list(host.layout(self.directory).entry_files), set()
        while pending:
            name = pending.pop()
            if name in found:
                continue
            found.add(name)
            file = self.read(name)
            if isinstance(file, SourceFile):
                pending += filter(None, (self.module_file(host, module) for module, _ in file.requires))
        return sorted(found)

    def reachable(self, host: Host) -> list[SourceFile]:
        """Those of `reachable_names` that parse."""
        return [file for file in map(self.read, self.reachable_names(host)) if isinstance(file, SourceFile)]
