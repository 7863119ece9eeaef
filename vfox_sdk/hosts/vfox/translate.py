"""Rewrite gopher-lua source as Lua 5.2 that means the same, with every token on its own line still.

Each rule edits the text of a node's tokens. `dialect/tables.lua` explains the helpers for tables.
"""

from collections.abc import Callable

from ...lua.edits import TokenEdits, with_own_names as _own
from ...lua.syntax.tokens import with_standard_escapes
from ...lua.syntax.tree import MULTI_VALUED, Node, Tree
from .dialect.numbers import parse_number

# In the order in which `dialect/loading.lua` passes them. `$` stands for a prefix that no author uses.
_HELPERS = "$assign,$keys,$build,$list,$varargs,$length,$sparse_tables,$insert,$text,$bound,$pass,$depth,$counters"
_NEVER_NIL = frozenset(("true", "false", "number", "string", "function", "table", "concat", "unary"))
_APPEND = "if {} $v~=nil and $t and not $sparse_tables[$t] then $t[{}]=$v else {} end end;"


class Translation(TokenEdits):
    """The text of each token, edited. Coverage adds its probes to it before it is rendered."""

    def __init__(self, tree: Tree) -> None:
        super().__init__(tree)
        self.source = tree.tokens.texts
        if "_ENV" in self.source:
            # It is an ordinary name in gopher-lua.
            variables = {node.first for node in tree.nodes if node.kind in ("name", "declared")}
            self.source = tuple(
                _own("$env") if text == "_ENV" and i in variables else text for i, text in enumerate(self.source)
            )
        self.texts = list(self.source)
        self._own_functions: set[str] | None = None
        for node in tree.nodes:
            if rule := _RULES.get(node.kind):
                rule(self, node)

    def render(self) -> str:
        return f"{_own(f'local {_HELPERS}=...;')}return function(...) {super().render()}\nend"

    # Values

    def number(self, node: Node) -> None:
        text = self.source[node.first]
        if not text.isdigit() or text[0] == "0" or len(text) > 15:
            # The lexer drops one leading zero, and a second makes the number octal.
            value = parse_number(text[1:] if text[0] == "0" and text[1:2].isdigit() else text)
            text = "(0/0)" if value is None else repr(value)
        self.texts[node.first] = f" {text} "

    def string(self, node: Node) -> None:
        text = self.source[node.first]
        if "\\" in text and text[0] != "[":
            self.texts[node.first] = with_standard_escapes(text)

    def concat(self, node: Node) -> None:
        for operand in node.children:
            if operand.kind != "string":
                self.wrap(operand, "$text(")

    def unary(self, node: Node) -> None:
        if self.source[node.first] != "#":
            return
        operand = node.children[0]
        if operand.kind == "name":
            name = self.source[operand.first]
            self.texts[node.first] = _own(f"($sparse_tables[{name}] and $length({name}) or #")
        else:
            self.texts[node.first] = _own(" $length(")
        self.texts[node.last] += ")"

    def function(self, node: Node) -> None:
        body = node.children[1]
        if self.source[body.first - 2] == "..." and "arg" in self.source[body.first : node.last]:
            uses_dots = node.first in self.tree.vararg_readers
            self.after(body.first - 1, " local arg;" if uses_dots else " local arg=$varargs(...);")

    # Table constructors

    def table(self, node: Node) -> None:
        keys: list[str] = []
        positional: list[Node] = []
        is_computed = False
        for item in node.children:
            if item.kind == "named":
                keys.append(self.source[item.first])
            elif item.kind == "keyed":
                key = self.tree.string(item.children[0]) or ""
                is_computed = (
                    is_computed or not (key.isascii() and key.isprintable() and key) or bool({*key} & {*'"\\'})
                )
                keys.append(key)
            else:
                positional.append(item)
            if self.source[item.last + 1] != "}":
                extra = item.last + 2
                while self.source[extra] in (",", ";"):
                    self.texts[extra] = ""
                    extra += 1
        spreads = bool(positional) and positional[-1] is node.children[-1] and positional[-1].kind in MULTI_VALUED
        if is_computed:
            self._flatten(node, spreads)
            return
        if spreads or (positional and any(item.kind not in _NEVER_NIL for item in positional)):
            self._pass_items(node, f"$list({len(positional) - spreads},", spreads)
        if len(keys) > 1 and keys != sorted(keys):
            self.wrap(node, "($keys(", ',"{}"))'.format("\\000".join(keys)))

    def _pass_items(self, table: Node, opening: str, spreads: bool) -> None:
        """Hand a constructor to a helper. The values that its last item spreads follow it as arguments."""
        if spreads:
            last = table.children[-1]
            self.before(last.first, "},")
            self.texts[last.last + 1 : table.last + 1] = [""] * (table.last - last.last)
        self.wrap(table, "(" + opening, "))")

    def _flatten(self, table: Node, spreads: bool) -> None:
        """Turn a constructor into a list of keys and values, with `$build` as the key of a positional item."""
        items = table.children[:-1] if spreads else table.children
        for item in items:
            if item.kind == "named":
                self.texts[item.first : item.first + 2] = f'"{self.source[item.first]}"', ","
            elif item.kind == "keyed":
                closing = item.children[0].last + 1
                self.texts[item.first] = ""
                self.texts[closing : closing + 2] = "", ","
            else:
                self.before(item.first, "$build,")
        self._pass_items(table, f"$build({len(items)},", spreads)

    # Statements

    def local(self, node: Node) -> None:
        for value in node.children[1].children:
            # Most of these become short lists, and growing one from nothing takes three reallocations.
            if value.kind == "table" and not value.children:
                self.texts[value.first] = "{nil,nil,nil,nil"

    def _split_target(self, target: Node) -> None:
        """Turn `t.k` and `t[k]` into two values."""
        opener = target.children[0].last + 1
        self.texts[opener] = ","
        self.texts[target.last] = f'"{self.source[target.last]}"' if target.kind == "field" else ""

    def assign(self, node: Node) -> None:
        target_list, values = node.children
        targets, equals = target_list.children, target_list.last + 1
        if values.children[0].kind == "function" and targets[0].kind != "index":
            self._count_depth(targets[0], values.children[0])
        if all(target.kind == "name" for target in targets):
            return
        if len(targets) > 1:
            self._assign_several(node, equals)
            return
        self._split_target(targets[0])
        self.texts[equals] = ","
        owner = self.source[node.first]
        if self.source[node.first : equals] == (owner, "[", "#", owner, "+", "1", "]"):
            self.wrap(node, "do local $t,$k,$v=", _own(" " + _APPEND.format("", "$k", "$assign($t,$k,$v)")))
        else:
            self.wrap(node, "$assign(", ");")

    def _assign_several(self, node: Node, equals: int) -> None:
        stores = []
        for i, target in enumerate(node.children[0].children):
            if target.kind == "name":
                self.texts[target.first] = "nil,nil"
                stores.append(f"{self.source[target.first]}=$v{i}")
            else:
                self._split_target(target)
                stores.append(f"$assign($t{i},$k{i},$v{i})")
        places = ",".join(f"$t{i},$k{i}" for i in range(len(stores)))
        self.texts[equals] = _own(f" local {','.join(f'$v{i}' for i in range(len(stores)))}=")
        self.wrap(node, f"do local {places}=", _own(f" {' '.join(reversed(stores))} end;"))

    def statement(self, node: Node) -> None:
        """Append in place for `table.insert(t, v)`, which comparators of versions run more than anything else."""
        call, first = node.children[0], node.first
        if len(call.children) != 3 or self.source[first : first + 4] != ("table", ".", "insert", "("):
            return
        value = call.children[2]
        is_single = value.kind not in MULTI_VALUED or (
            value.kind == "call" and self.tree.text(value.children[0]) in ("tonumber", "tostring")
        )
        if (
            is_single
            and call.children[0].last == first + 2
            and "\n" not in "".join(self.tree.tokens.gaps[first + 1 : node.last + 1])
        ):
            self.texts[first + 3], self.texts[node.last] = ",", ""
            self.wrap(node, "do local $f,$t,$v=", _own(" " + _APPEND.format("$f==$insert and", "#$t+1", "$f($t,$v)")))

    def local_function(self, node: Node) -> None:
        self._count_depth(*node.children)

    def named_function(self, node: Node) -> None:
        target, function = node.children
        if target.kind == "field":
            if self.source[target.last - 1] == ":":
                self.after(function.first, "self" if self.source[function.first + 1] == ")" else "self,")
            self._split_target(target)
            self.texts[node.first] = ""
            self.after(target.last, ",function")
            self.wrap(node, "$assign(", ");")
        self._count_depth(target, function)

    def _count_depth(self, name: Node, function: Node) -> None:
        """gopher-lua's call stack is short, so a function that may call itself checks it."""
        body = function.children[1]
        if self.source[name.last] in self.source[body.first : body.last + 1]:
            self.after(body.first - 1, " $depth();")

    def for_number(self, node: Node) -> None:
        for bound in node.children[1].children:
            is_arithmetic = bound.kind == "binary" and self.tree.operator(bound) not in ("and", "or")
            is_math = bound.kind == "call" and self.source[bound.first] == "math"
            if not (is_arithmetic or is_math or bound.kind in ("number", "unary")):
                self.wrap(bound, "$bound(")

    def return_(self, node: Node) -> None:
        """A tail call to a library function would lose the line of its error. The file's own functions keep theirs."""
        if len(node.children) != 1 or node.children[0].kind not in ("call", "method"):
            return
        if self._own_functions is None:
            self._own_functions = {
                self.source[each.children[0].last] for each in self.tree.nodes if _defines_function(each)
            }
        if (name := self.tree.called_name(node.children[0])) and name not in self._own_functions:
            self.wrap(node.children[0], "$pass(")


def _defines_function(node: Node) -> bool:
    if node.kind in ("local", "assign"):
        return any(value.kind == "function" for value in node.children[1].children[:1])
    return node.kind in ("localfunction", "namedfunction")


_RULES: dict[str, Callable[[Translation, Node], None]] = {
    "number": Translation.number,
    "string": Translation.string,
    "concat": Translation.concat,
    "unary": Translation.unary,
    "function": Translation.function,
    "table": Translation.table,
    "local": Translation.local,
    "assign": Translation.assign,
    "statement": Translation.statement,
    "localfunction": Translation.local_function,
    "namedfunction": Translation.named_function,
    "fornumber": Translation.for_number,
    "return": Translation.return_,
}
