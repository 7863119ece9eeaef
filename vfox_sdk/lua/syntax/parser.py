"""Parse Lua 5.1, as gopher-lua or as C Lua reads it, by recursive descent."""

import os
from collections.abc import Callable, Sequence

from ...model import limits
from ...model.errors import LuaError
from ...model.text import printable, to_text
from .tokens import Tokens
from .tree import Node, Tree

# How tightly each binary operator binds.
_POWER = {
    "or": 1,
    "and": 2,
    **dict.fromkeys(("<", ">", "<=", ">=", "~=", "=="), 3),
    "..": 4,
    **dict.fromkeys(("+", "-"), 5),
    **dict.fromkeys(("*", "/", "%"), 6),
    "^": 8,
}
_UNARY_POWER = 7
_LITERALS = {"nil": "nil", "true": "true", "false": "false", "<number>": "number", "<string>": "string"}
_BLOCK_ENDS = frozenset(("end", "else", "elseif", "until", "<eof>"))
# What is wrong with source that no token fits, by its first character.
_UNREADABLE = {
    '"': "unfinished string",
    "'": "unfinished string",
    "[": "unfinished long string",
    "-": "unfinished long comment",
}
_MARKS = {
    b"\xef\xbb\xbf": "a byte-order mark",
    b"\xff\xfe": "a UTF-16 byte-order mark",
    b"\xfe\xff": "a UTF-16 byte-order mark",
}


def parse(source: bytes, name: str, *, has_goto: bool = True) -> Tree:
    """Parse a chunk, or raise a `LuaError` that names its place.

    With `has_goto`, this takes exactly what gopher-lua's parser takes. Without it, `goto` is a plain name, and numbers
    and comments are those of C Lua 5.1. It then takes all that C Lua does and a little more, such as a stray `;`, so
    the engine has the last word on what is valid.
    """
    if len(source) > limits.SOURCE_SIZE:
        raise LuaError(f"{name}:1: the source is larger than the limit of {limits.in_mib(limits.SOURCE_SIZE)}", name, 1)
    for mark, description in _MARKS.items():
        if source.startswith(mark):
            advice = "which is not Lua; save it as UTF-8 without a BOM"
            raise LuaError(f"{name}:1: the file starts with {description}, {advice}", name, 1)
    return _Parser(Tokens(source.decode("latin-1"), has_goto=has_goto), name).chunk()


def read_source(path: str, *, keep_shebang: bool = False) -> bytes:
    """A file's Lua, or enough of it for `parse` to see that it is too large."""
    with open(path, "rb", buffering=0) as file:
        source = file.read(min(os.fstat(file.fileno()).st_size, limits.SOURCE_SIZE) + 1)
    if source.startswith(b"#") and not keep_shebang:
        # The line break stays, so that the other lines keep their numbers.
        _, line_break, rest = source.partition(b"\n")
        return line_break + rest
    return source


class _Parser:
    """Each rule reads from the token at `at`, and gives its node. A `first` argument is where that node starts."""

    def __init__(self, tokens: Tokens, name: str) -> None:
        self.tokens, self.kinds, self.name = tokens, tokens.kinds, name
        self.at = 0
        self.depth = 0
        self.nodes: list[Node] = []
        # The first token of the function that is being read.
        self.function_start = -1
        self.vararg_readers: set[int] = set()

    def chunk(self) -> Tree:
        self.block()
        if self.kinds[self.at] != "<eof>":
            raise self.error("unexpected symbol")
        return Tree(self.tokens, self.nodes, self.vararg_readers)

    def error(self, message: str) -> LuaError:
        near, line = self.tokens.texts[self.at], self.tokens.lines[self.at]
        if self.kinds[self.at] == "<unreadable>":
            near = self.tokens.unreadable.partition("\n")[0]
            message = _UNREADABLE.get(self.tokens.unreadable[0], "invalid token")
        place = f"'{printable(to_text(near[:40].encode('latin-1')))}'" if near else "the end"
        return LuaError(f"{self.name}:{line}: syntax error: {message} near {place}", self.name, line)

    def node(self, kind: str, first: int, children: Sequence[Node] = ()) -> Node:
        """A node that ends with the token that was read last."""
        node = Node(kind, first, self.at - 1, children)
        self.nodes.append(node)
        return node

    def accept(self, kind: str) -> bool:
        if self.kinds[self.at] != kind:
            return False
        self.at += 1
        return True

    def expect(self, kind: str) -> None:
        if self.kinds[self.at] != kind:
            raise self.error("a name expected" if kind == "<name>" else f"'{kind}' expected")
        self.at += 1

    def descend(self) -> None:
        self.depth += 1
        if self.depth > limits.SOURCE_NESTING:
            raise self.error(f"nested deeper than the limit of {limits.SOURCE_NESTING} levels")

    # Statements

    def block(self) -> Node:
        first, statements = self.at, []
        self.descend()
        while (kind := self.kinds[self.at]) not in _BLOCK_ENDS:
            start = self.at
            if rule := _STATEMENTS.get(kind):
                self.at += 1
                statements.append(rule(self, start))
                if kind == "return" or kind == "break":
                    self.accept(";")
                    if self.kinds[self.at] not in _BLOCK_ENDS:
                        raise self.error(f"'{kind}' must be the last statement of its block")
            elif not self.accept(";"):
                statements.append(self.call_or_assignment(start))
        self.depth -= 1
        return self.node("block", first, statements)

    def body(self, opener: str = "do") -> Node:
        self.expect(opener)
        block = self.block()
        self.expect("end")
        return block

    def call_or_assignment(self, first: int) -> Node:
        targets = [self.suffixed()]
        if targets[0].kind in ("call", "method"):
            return self.node("statement", first, targets)
        while self.accept(","):
            targets.append(self.suffixed())
        if any(target.kind not in ("name", "field", "index") for target in targets):
            raise self.error("a call or an assignment expected")
        target_list = self.node("list", first, targets)
        self.expect("=")
        return self.node("assign", first, (target_list, self.values()))

    def local(self, first: int) -> Node:
        if self.accept("function"):
            return self.node("localfunction", first, (self.single_name("declared"), self.function(self.at)))
        names = self.names()
        return self.node("local", first, (names, self.values() if self.accept("=") else self.node("list", self.at)))

    def named_function(self, first: int) -> Node:
        target = self.single_name("name")
        while self.accept("."):
            self.expect("<name>")
            target = self.node("field", target.first, (target,))
        if self.accept(":"):
            self.expect("<name>")
            target = self.node("field", target.first, (target,))
        return self.node("namedfunction", first, (target, self.function(self.at)))

    def if_(self, first: int) -> Node:
        parts: list[Node] = []
        while not parts or self.accept("elseif"):
            parts.append(self.expression())
            self.expect("then")
            parts.append(self.block())
        if self.accept("else"):
            parts.append(self.block())
        self.expect("end")
        return self.node("if", first, parts)

    def for_(self, first: int) -> Node:
        names = self.names()
        is_numeric = len(names.children) == 1 and self.accept("=")
        if not is_numeric:
            self.expect("in")
        values = self.values()
        if is_numeric and len(values.children) not in (2, 3):
            raise self.error("a start, a limit and an optional step expected")
        return self.node("fornumber" if is_numeric else "forin", first, (names, values, self.body()))

    def while_(self, first: int) -> Node:
        return self.node("while", first, (self.expression(), self.body()))

    def repeat(self, first: int) -> Node:
        block = self.block()
        self.expect("until")
        return self.node("repeat", first, (block, self.expression()))

    def do(self, first: int) -> Node:
        # `body` reads the keyword itself.
        self.at = first
        return self.node("do", first, (self.body(),))

    def return_(self, first: int) -> Node:
        kind = self.kinds[self.at]
        return self.node("return", first, () if kind in _BLOCK_ENDS or kind == ";" else self.expressions())

    def break_(self, first: int) -> Node:
        return self.node("break", first)

    def goto(self, first: int) -> Node:
        self.expect("<name>")
        return self.node("goto", first)

    def label(self, first: int) -> Node:
        self.expect("<name>")
        self.expect("::")
        return self.node("label", first)

    # Expressions

    def single_name(self, kind: str) -> Node:
        self.expect("<name>")
        return self.node(kind, self.at - 1)

    def names(self) -> Node:
        first, names = self.at, [self.single_name("declared")]
        while self.kinds[self.at] == "," and self.kinds[self.at + 1] == "<name>":
            self.at += 1
            names.append(self.single_name("declared"))
        return self.node("list", first, names)

    def values(self) -> Node:
        return self.node("list", self.at, self.expressions())

    def expressions(self) -> list[Node]:
        found = [self.expression()]
        while self.kinds[self.at] == ",":
            self.at += 1
            found.append(self.expression())
        return found

    def expression(self, weakest: int = 0) -> Node:
        """An expression whose operators all bind more tightly than `weakest`."""
        first = self.at
        kind = self.kinds[first]
        if literal := _LITERALS.get(kind):
            self.at = first + 1
            left = Node(literal, first, first)
            self.nodes.append(left)
        else:
            self.descend()
            left = self.suffixed() if kind == "<name>" else self.operand(first, kind)
            self.depth -= 1
        while (power := _POWER.get(operator := self.kinds[self.at], 0)) > weakest:
            operands = [left]
            self.descend()
            if operator == "..":
                while self.accept(".."):
                    operands.append(self.expression(power))
            else:
                self.at += 1
                # `^` groups from the right.
                operands.append(self.expression(power - 1 if operator == "^" else power))
            self.depth -= 1
            left = self.node("concat" if operator == ".." else "binary", first, operands)
        return left

    def operand(self, first: int, kind: str) -> Node:
        if kind == "{":
            return self.table()
        if kind == "function":
            self.at += 1
            return self.function(first)
        if kind in ("not", "-", "#"):
            self.at += 1
            return self.node("unary", first, (self.expression(_UNARY_POWER),))
        if self.accept("..."):
            self.vararg_readers.add(self.function_start)
            return self.node("vararg", first)
        return self.suffixed()

    def suffixed(self) -> Node:
        """A name or an expression in parentheses, with any fields, indexes and calls after it."""
        kinds, first = self.kinds, self.at
        if kinds[first] == "<name>":
            self.at = first + 1
            value = Node("name", first, first)
            self.nodes.append(value)
        elif self.accept("("):
            inner = self.expression()
            self.expect(")")
            value = self.node("paren", first, (inner,))
        else:
            raise self.error("unexpected symbol")
        while True:
            kind = kinds[self.at]
            if kind == ".":
                self.at += 1
                self.expect("<name>")
                value = self.node("field", first, (value,))
            elif kind == "(" or kind == "{" or kind == "<string>":
                value = self.node("call", first, (value, *self.arguments()))
            elif kind == ":":
                self.at += 1
                self.expect("<name>")
                value = self.node("method", first, (value, *self.arguments()))
            elif kind == "[":
                self.at += 1
                key = self.expression()
                self.expect("]")
                value = self.node("index", first, (value, key))
            else:
                return value

    def arguments(self) -> list[Node]:
        kinds, first = self.kinds, self.at
        if kinds[first] == "{":
            return [self.table()]
        if kinds[first] == "<string>":
            self.at += 1
            return [self.node("string", first)]
        self.expect("(")
        found = [] if kinds[self.at] == ")" else self.expressions()
        self.expect(")")
        return found

    def table(self) -> Node:
        kinds, first, items = self.kinds, self.at, []
        self.at += 1
        while (kind := kinds[start := self.at]) != "}":
            if kind == "<name>" and kinds[start + 1] == "=":
                self.at += 2
                items.append(self.node("named", start, (self.expression(),)))
            elif self.accept("["):
                key = self.expression()
                self.expect("]")
                self.expect("=")
                items.append(self.node("keyed", start, (key, self.expression())))
            else:
                items.append(self.expression())
            if kinds[self.at] not in (",", ";"):
                break
            # gopher-lua takes any number of separators in a row.
            while kinds[self.at] in (",", ";"):
                self.at += 1
        self.expect("}")
        return self.node("table", first, items)

    def function(self, first: int) -> Node:
        outer, self.function_start = self.function_start, first
        self.expect("(")
        names = self.names() if self.kinds[self.at] == "<name>" else self.node("list", self.at)
        if not names.children:
            self.accept("...")
        elif self.accept(","):
            self.expect("...")
        block = self.body(")")
        self.function_start = outer
        return self.node("function", first, (names, block))


# The rule for what follows each keyword that starts a statement.
_STATEMENTS: dict[str, Callable[[_Parser, int], Node]] = {
    "local": _Parser.local,
    "function": _Parser.named_function,
    "if": _Parser.if_,
    "for": _Parser.for_,
    "while": _Parser.while_,
    "repeat": _Parser.repeat,
    "do": _Parser.do,
    "return": _Parser.return_,
    "break": _Parser.break_,
    "goto": _Parser.goto,
    "::": _Parser.label,
}
