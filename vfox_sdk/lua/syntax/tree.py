"""The syntax tree. Every node has a kind, a range of tokens, and the named fields of its kind.

| Kind | Example | Fields |
|---|---|---|
| nil, true, false, number, string, vararg | `1`, `"a"`, `...` | |
| name, declared | `a` where it is used, and where `local`, `for` or a function declares it | |
| paren, unary | `(a)`, `not a` | operand |
| binary | `a + b` | left, right |
| concat | `a .. b .. c` | operands |
| field | `t.k` | owner |
| index | `t[k]` | owner, key |
| call | `f(a)` | callee, arguments |
| method | `t:f(a)` | owner, arguments |
| function | `function(a) end` | parameters, body |
| table | `{ a, k = v, [k] = v }` | items |
| named | `k = v` in a table | value |
| keyed | `[k] = v` in a table | key, value |
| block | | statements |
| statement | `f(a)` on its own | call |
| local, assign | `local a = 1`, `a, t.k = 1, 2` | targets, values |
| localfunction, namedfunction | `local function f() end`, `function t.f() end` | target, function |
| if | `if a then elseif b then else end` | conditions, blocks, else_block |
| while, repeat | `while a do end`, `repeat until a` | condition, body |
| fornumber, forin | `for i = 1, 9 do end`, `for k in f do end` | targets, values, body |
| do | `do end` | body |
| return | `return a, b` | values |
| break, goto, label | | |

`children` holds a node's parts in the order of the source, for walks that treat all kinds alike. There, targets, values
and parameters stand in a node of the kind `list`, but for the values of `return`.

The fields are views of `children`, so they cost the parser nothing. Ask a node only for the fields of its kind.
"""

from collections.abc import Sequence

from .tokens import Tokens, string_value

# The kinds of expression that spread into any number of values at the end of a list.
MULTI_VALUED = ("call", "method", "vararg")


class Node:
    """A piece of syntax, from the token at index `first` to the one at `last`. Nodes compare by identity."""

    __slots__ = ("children", "first", "kind", "last")

    def __init__(self, kind: str, first: int, last: int, children: Sequence["Node"] = ()) -> None:
        self.kind = kind
        self.first = first
        self.last = last
        self.children = children

    # Expressions

    @property
    def operand(self) -> "Node":
        """What stands in parentheses, or after a unary operator."""
        return self.children[0]

    @property
    def operands(self) -> Sequence["Node"]:
        """The pieces that a chain of `..` joins."""
        return self.children

    @property
    def left(self) -> "Node":
        """The operand before a binary operator."""
        return self.children[0]

    @property
    def right(self) -> "Node":
        """The operand after a binary operator."""
        return self.children[1]

    @property
    def owner(self) -> "Node":
        """The `t` of `t.k`, `t[k]` and `t:f()`. `Tree.member_name` gives the name after it."""
        return self.children[0]

    @property
    def key(self) -> "Node":
        """The expression in square brackets."""
        return self.children[0 if self.kind == "keyed" else 1]

    @property
    def callee(self) -> "Node":
        """The `f` of `f(a)`."""
        return self.children[0]

    @property
    def arguments(self) -> Sequence["Node"]:
        """A call's arguments, without a method's `self`."""
        return self.children[1:]

    @property
    def parameters(self) -> Sequence["Node"]:
        """The names that a function declares, without `...` and a method's `self`."""
        return self.children[0].children

    @property
    def items(self) -> Sequence["Node"]:
        """What a table constructor holds: `named` and `keyed` nodes, and plain expressions."""
        return self.children

    @property
    def value(self) -> "Node":
        """What follows the `=` of an item in a table constructor."""
        return self.children[-1]

    # Statements

    @property
    def statements(self) -> Sequence["Node"]:
        """What a block holds."""
        return self.children

    @property
    def body(self) -> "Node":
        """The block of a function, a loop or `do`."""
        return self.children[0 if self.kind == "repeat" else -1]

    @property
    def call(self) -> "Node":
        """The `call` or `method` that stands as a statement."""
        return self.children[0]

    @property
    def targets(self) -> Sequence["Node"]:
        """What stands before the `=` or `in`."""
        return self.children[0].children

    @property
    def values(self) -> Sequence["Node"]:
        """What follows the `=`, `in` or `return`. There may be none."""
        return self.children if self.kind == "return" else self.children[1].children

    @property
    def target(self) -> "Node":
        """The `declared`, `name` or `field` that a function statement defines. `t:f` is a `field` here."""
        return self.children[0]

    @property
    def function(self) -> "Node":
        """The `function` of a function statement, which starts at its opening parenthesis."""
        return self.children[1]

    @property
    def condition(self) -> "Node":
        """What `while` or `until` tests."""
        return self.children[1 if self.kind == "repeat" else 0]

    @property
    def conditions(self) -> Sequence["Node"]:
        """What an `if` and each of its `elseif`s test."""
        return self.children[:-1:2]

    @property
    def blocks(self) -> Sequence["Node"]:
        """The block of each of `conditions`."""
        return self.children[1::2]

    @property
    def else_block(self) -> "Node | None":
        """The block after `else`, if there is one."""
        return self.children[-1] if len(self.children) % 2 == 1 else None


class Tree:
    """A parsed chunk: its tokens, and its nodes, which hold no text of their own."""

    def __init__(self, tokens: Tokens, nodes: list[Node], vararg_readers: set[int]) -> None:
        self.tokens = tokens
        # Every node after its children, so that edits made in this order nest.
        self.nodes = nodes
        # The chunk's block.
        self.root = nodes[-1]
        # The first tokens of the functions that use `...`.
        self.vararg_readers = vararg_readers

    def line(self, node: Node) -> int:
        """The line on which a node starts."""
        return self.tokens.lines[node.first]

    def text(self, node: Node) -> str:
        """The node's tokens with no space between them, such as `table.insert`."""
        return "".join(self.tokens.texts[node.first : node.last + 1])

    def operator(self, node: Node) -> str:
        """The operator of a `unary`, `binary` or `concat` node."""
        return self.tokens.texts[node.first if node.kind == "unary" else node.left.last + 1]

    def string(self, node: Node) -> str | None:
        """The value of a string literal, with one character for each byte. None for any other node."""
        return string_value(self.tokens.texts[node.first]) if node.kind == "string" else None

    def member_name(self, node: Node) -> str:
        """The `k` of a `field` (`t.k`), a `method` (`t:k()`) or a `named` item (`k = v`)."""
        return self.tokens.texts[node.first if node.kind == "named" else node.owner.last + 2]

    def called_name(self, call: Node) -> str:
        """The last name before a call's arguments, or nothing for a computed function."""
        if call.kind == "method":
            return self.member_name(call)
        return self.tokens.texts[call.callee.last] if call.callee.kind in ("name", "field") else ""
