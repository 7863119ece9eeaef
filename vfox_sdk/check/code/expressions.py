"""A node together with its file, and what can be told of it within that file."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from ...lua.syntax.tree import Node
from ...observe import Place
from ...observe.sources import SourceFile
from .variables import Variable, Variables

_HOST_TEST = re.compile(r"(?i)(is|on|in)_?(mise|vfox)|envType")
_LONGEST_ALIAS_CHAIN = 8


class File:
    """A source file, with its variables."""

    def __init__(self, source: SourceFile) -> None:
        self.source, self.name, self.tree = source, source.name, source.tree

    @cached_property
    def variables(self) -> Variables:
        """The variable behind each name."""
        return Variables(self.tree)

    def find(self, *kinds: str) -> Iterator["Code"]:
        """Its pieces of these kinds."""
        return (Code(self, node) for node in self.source.nodes(*kinds))

    @cached_property
    def calls_by_line(self) -> Mapping[int, list["Code"]]:
        """The calls that start on each line."""
        found: dict[int, list[Code]] = {}
        for call in self.find("call"):
            found.setdefault(call.place.line, []).append(call)
        return found

    @property
    def result(self) -> "Code | None":
        """What `require` gives of it."""
        statements = self.tree.root.statements
        returns_a_value = statements and statements[-1].kind == "return" and statements[-1].values
        return Code(self, statements[-1].values[0]) if returns_a_value else None

    def mentions(self, *names: str) -> bool:
        """Whether any of these names stands anywhere in it."""
        return not self._token_texts.isdisjoint(names)

    @cached_property
    def _token_texts(self) -> frozenset[str]:
        return frozenset(self.tree.tokens.texts)


class Code(NamedTuple):
    """A piece of the plugin's source: an expression or a statement."""

    file: File
    node: Node

    def at(self, node: Node) -> "Code":
        """Another node of the same file."""
        return Code(self.file, node)

    def each(self, nodes: Sequence[Node]) -> list["Code"]:
        """Other nodes of the same file."""
        return [Code(self.file, node) for node in nodes]

    @property
    def kind(self) -> str:
        """The node's kind."""
        return self.node.kind

    @property
    def text(self) -> str:
        """Its tokens, with no space between them."""
        return self.file.tree.text(self.node)

    @property
    def tokens(self) -> Sequence[str]:
        """The text of each of its tokens."""
        return self.file.tree.tokens.texts[self.node.first : self.node.last + 1]

    @property
    def place(self) -> Place:
        """The line on which it starts."""
        return Place(self.file.name, self.file.tree.line(self.node))

    @property
    def parent(self) -> "Code":
        """The node that holds it. The whole file holds itself."""
        return self.at(self.file.source.parents.get(self.node, self.node))

    @property
    def ancestors(self) -> Iterator["Code"]:
        """The nodes that hold it, innermost first."""
        return map(self.at, self.file.source.ancestors(self.node))

    @property
    def parts(self) -> Iterator["Code"]:
        """Itself, and all that it holds."""
        pending = [self.node]
        while pending:
            node = pending.pop()
            pending += node.children
            yield self.at(node)

    @property
    def function_around(self) -> Node | None:
        """The innermost function that holds it."""
        return self.file.source.function_around(self.node)

    def holds(self, other: Node) -> bool:
        """Whether a node of the same file lies within it."""
        return self.node.first <= other.first and other.last <= self.node.last

    @property
    def string(self) -> str | None:
        """Its value, if it is a string literal."""
        return self.file.tree.string(self.node)

    @property
    def operator(self) -> str:
        """Its operator, or nothing if it has none."""
        return self.file.tree.operator(self.node) if self.kind in ("unary", "binary", "concat") else ""

    @property
    def other_operand(self) -> "Code":
        """What stands on the other side of the binary operator that holds it."""
        holder = self.parent.node
        return self.at(holder.right if holder.left is self.node else holder.left)

    @property
    def key(self) -> str | None:
        """The `k` of `t.k`, `t["k"]`, `t:k()`, `k = v` and `["k"] = v`."""
        if self.kind in ("field", "method", "named"):
            return self.file.tree.member_name(self.node)
        return self.at(self.node.key).origin.string if self.kind in ("index", "keyed") else None

    @property
    def arguments(self) -> list["Code"]:
        """Those of a call, with a method's owner first. Anything else has none."""
        if self.kind == "method":
            return self.each(self.node.children)
        return self.each(self.node.arguments) if self.kind == "call" else []

    @property
    def statement(self) -> "Code":
        """The innermost statement that holds it."""
        return next((each for each in (self, *self.ancestors) if each.parent.kind == "block"), self)

    @property
    def assigned_value(self) -> "Code | None":
        """What its statement gives it, if it is a target of one."""
        statement = self.parent.parent
        if self.parent.kind == "namedfunction" and self.is_written:
            return self.at(self.parent.node.function)
        pairs = zip(statement.node.targets, statement.node.values, strict=False) if self.is_written else ()
        return next((self.at(value) for target, value in pairs if target is self.node), None)

    @property
    def variable(self) -> Variable | None:
        """The local that it names or declares."""
        return self.file.variables.locals.get(self.node)

    @property
    def origin(self) -> "Code":
        """The expression behind parentheses, and behind locals that never change."""
        code = self
        for _ in range(_LONGEST_ALIAS_CHAIN):
            variable = code.variable if code.kind == "name" else None
            if code.kind == "paren":
                code = code.at(code.node.operand)
            elif variable and variable.value and not variable.writes:
                code = code.at(variable.value)
            else:
                break
        return code

    @property
    def required_module(self) -> str | None:
        """The module's name, if it is a call that requires one."""
        return self.file.source.required_module(self.node)

    @property
    def full_name(self) -> str:
        """A global or a module's field by its true name, such as `vfox.strings.trim`. Anything else has none."""
        keys: list[str] = []
        code = self.origin
        while code.kind in ("field", "index") and code.key and len(keys) < _LONGEST_ALIAS_CHAIN:
            keys.insert(0, code.key)
            code = code.at(code.node.owner).origin
        is_global = code.kind == "name" and not code.variable
        module = code.required_module if code.kind == "call" and len(code.node.arguments) == 1 else None
        root = code.text if is_global else module
        return ".".join([root, *keys]).removeprefix("_G.") if root else ""

    @property
    def called_name(self) -> str:
        """The full name of the function, if it is a call."""
        return self.at(self.node.callee).full_name if self.kind == "call" else ""

    @property
    def is_written(self) -> bool:
        """Whether it is the target of an assignment or of a function statement."""
        holder = self.parent
        if holder.kind == "namedfunction":
            return holder.node.target is self.node
        return holder.kind == "list" and holder.parent.kind == "assign" and self.node in holder.parent.node.targets

    @property
    def is_tested_for_truth(self) -> bool:
        """Whether the code asks only if it is true: as a condition, after `not`, or before `and` or `or`."""
        code, holder = self, self.parent
        while holder.kind == "paren" or (holder.operator in ("and", "or") and holder.node.right is code.node):
            code, holder = holder, holder.parent
        return holder.kind in ("if", "while", "repeat") or holder.operator in ("not", "and", "or")

    @property
    def is_only_looked_at(self) -> bool:
        """Whether nil does no harm here, since the code tests for it."""
        holder = self.parent
        return self.is_tested_for_truth or holder.operator in ("==", "~=", "or") or holder.called_name == "type"

    @property
    def is_caught(self) -> bool:
        """Whether it stands within the arguments of `pcall` or `xpcall`."""
        return any(each.called_name in ("pcall", "xpcall") for each in (self, *self.ancestors))

    def is_in_call_of(self, *names: str) -> bool:
        """Whether its statement hands it to a function or a method that has one of these names, whoever its owner."""
        calls = (each for each in self.ancestors if each.kind in ("call", "method") and self.statement.holds(each.node))
        return any(each.file.tree.called_name(each.node) in names for each in calls)

    @property
    def earlier_conditions(self) -> Iterator["Code"]:
        """The conditions that were tested on the way here. An earlier `if` of a block counts, since it may return."""
        for holder in self.ancestors:
            for test in holder.node.statements if holder.kind == "block" else [holder.node]:
                conditions = test.conditions if test.kind == "if" else [test.left] if test.kind == "binary" else []
                yield from (self.at(each) for each in conditions if each.last < self.node.first)

    @property
    def is_guarded(self) -> bool:
        """Whether the code only looks at a feature here, catches its failure, or has tested for it or for the host."""
        if self.is_only_looked_at or self.is_written or self.is_caught:
            return True
        text = self.text
        return any(text in each.text or _HOST_TEST.search(each.text) for each in self.earlier_conditions)
