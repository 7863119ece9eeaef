"""Rewrite gopher-lua source as Lua 5.2 that means the same, with every token still on its own line.

Before:

    local release = { version = tag, note = "v" .. major }
    release.files[#files + 1] = name

After, where `$` stands for a prefix that no author uses:

    local $helpers=...;local $keys=$helpers.keys;...;return function(...)
    local release = ($keys({ version = tag, note = "v" .. $text(major) },"version\\000note"))
    $assign(release.files,($sparse_tables[files] and $length(files) or #files) + 1,name);
    end

The first line shares the author's first line. `dialect/helpers.lua` says what each helper does.

Each rule of `Translation` edits the tokens of one kind of node. Nodes come after their children, so the edits nest.
"""

import re
from collections.abc import Callable
from functools import cached_property

from ...lua.edits import TokenEdits, with_own_names
from ...lua.syntax.tokens import with_standard_escapes
from ...lua.syntax.tree import MULTI_VALUED, Node, Tree
from .dialect.numbers import parse_number
from .inference import Inference
from .recursion import RecursionFinder, function_name

_ARITHMETIC = {"+": "add", "-": "subtract", "*": "multiply", "/": "divide", "%": "modulo", "^": "power"}
# A chain of operators becomes nested calls, and C Lua takes only 200 levels. Beyond this many, operators stay.
_MOST_NESTED_OPERATORS = 50
_HELPERS = frozenset(
    """assign bound build counters depth insert keys known_numbers length list matches native_math negate pass
    sparse_tables text tonumber varargs""".split()
).union(_ARITHMETIC.values())
_OWN_NAME = re.compile(with_own_names("$") + r"(\w+)", re.ASCII)
# After these tokens no statement starts, so a parenthesis can't be taken for a call of what came before.
_BEFORE_EXPRESSION = frozenset("( [ { , = == ~= < <= > >= + - * / and or if elseif return".split())
_NEVER_NIL = frozenset(("true", "false", "number", "string", "function", "table", "concat", "unary"))


def _append_in_place(guard: str, key: str, otherwise: str) -> str:
    """The end of a `do` block that adds `$v` to `$t`, with no call if that is a plain list."""
    store = f"if {guard} $v~=nil and $t and not $sparse_tables[$t] then $t[{key}]=$v"
    return with_own_names(f" {store} else {otherwise} end end;")


_APPEND_BY_INDEX = _append_in_place("", "$k", "$assign($t,$k,$v)")
_APPEND_BY_INSERT = _append_in_place("$f==$insert and", "#$t+1", "$f($t,$v)")


class Translation(TokenEdits):
    """The text of each token, edited. Coverage adds its probes to it before it is rendered."""

    def __init__(self, tree: Tree) -> None:
        super().__init__(tree)
        # The tokens before any rule has edited them.
        self._source = _without_env(tree) if "_ENV" in tree.tokens.texts else tree.tokens.texts
        self.texts = list(self._source)
        self._inference = Inference(tree)
        self._recursion = RecursionFinder(tree)
        # The place of each arithmetic operator in its chain, from 1.
        self._nested_operators: dict[Node, int] = {}
        for node in tree.nodes:
            if rule := _RULES.get(node.kind):
                rule(self, node)

    def render(self) -> str:
        """A chunk that takes the table of helpers, and gives the author's chunk as a function."""
        code = super().render()
        used = sorted(_HELPERS.intersection(_OWN_NAME.findall(code)))
        header = "local $helpers=...;" + "".join(f"local ${name}=$helpers.{name};" for name in used)
        return f"{with_own_names(header)}return function(...) {code}\nend"

    # Values

    def _number(self, node: Node) -> None:
        """`0010` becomes `8.0`: the lexer drops one leading zero, and a second makes the number octal."""
        text = self._source[node.first]
        is_plain = text == "0" or (text.isdigit() and text[0] != "0" and len(text) <= 15)
        if not is_plain:
            value = parse_number(text[1:] if text[0] == "0" and text[1:2].isdigit() else text)
            text = "(0/0)" if value is None else repr(value)
        self.texts[node.first] = f" {text} "

    def _string(self, node: Node) -> None:
        r"""`"\."` becomes `"\046"`: gopher-lua takes any escape."""
        text = self._source[node.first]
        if "\\" in text and text[0] != "[":
            self.texts[node.first] = with_standard_escapes(text)

    def _concat(self, node: Node) -> None:
        """`a .. "b"` becomes `$text(a) .. "b"`."""
        for operand in node.operands:
            if operand.kind != "string":
                self.wrap(operand, "$text(")

    def _binary(self, node: Node) -> None:
        """`a + 1` becomes `$add(a , 1,"local 'a'",nil)`, unless no operand can be a string."""
        left, right = node.left, node.right
        helper = _ARITHMETIC.get(self._source[left.last + 1])
        if not helper:
            return
        nesting = self._nested_operators[node] = self._nested_operators.get(left, 0) + 1
        may_be_string = self._inference.may_be_string
        if nesting <= _MOST_NESTED_OPERATORS and (may_be_string(left) or may_be_string(right)):
            self.texts[left.last + 1] = ","
            self.wrap(node, f"${helper}(", f",{self._description(left)},{self._description(right)})")

    def _description(self, operand: Node) -> str:
        """A Lua literal that names an operand in an error, as C Lua would."""
        if operand.kind == "name":
            kind = "local" if operand in self._inference.declarations else "global"
        elif operand.kind == "field":
            kind = "field"
        else:
            return "nil"
        return f"\"{kind} '{self.tree.tokens.texts[operand.last]}'\""

    def _unary(self, node: Node) -> None:
        """`-a` becomes `$negate(a,"local 'a'")`, unless `a` can't be a string."""
        operator = self._source[node.first]
        if operator == "#":
            self._length(node)
        elif operator == "-" and self._inference.may_be_string(node.operand):
            self.texts[node.first] = ""
            self.wrap(node, "$negate(", f",{self._description(node.operand)})")

    def _length(self, node: Node) -> None:
        """`#f()` becomes `$length(f())`. For a name, the call is left out unless the table is sparse."""
        if node.operand.kind == "name":
            name = self._source[node.operand.first]
            self.texts[node.first] = with_own_names(f"($sparse_tables[{name}] and $length({name}) or #")
        else:
            self.texts[node.first] = with_own_names(" $length(")
        self.texts[node.last] += ")"

    def _call(self, node: Node) -> None:
        self._recursion.note_call(node)
        first_name = self._source[node.first]
        if first_name == "math":
            self._call_math_directly(node)
        elif first_name == "tonumber":
            self._look_up_number(node)

    def _call_math_directly(self, call: Node) -> None:
        """`math.max(#a, #b)` becomes `$native_math[math.max](#a, #b)`, since no argument can be a string."""
        if call.callee.kind == "field" and not any(map(self._inference.may_be_string, call.arguments)):
            self.wrap(call.callee, "$native_math[", "]")

    def _look_up_number(self, call: Node) -> None:
        """`tonumber(s)` becomes `(tonumber==$tonumber and $known_numbers[s] or tonumber(s))`."""
        is_of_a_name = call.callee.kind == "name" and [argument.kind for argument in call.arguments] == ["name"]
        if is_of_a_name and self._source[call.first - 1] in _BEFORE_EXPRESSION:
            name = self._source[call.arguments[0].first]
            self.wrap(call, f"(tonumber==$tonumber and $known_numbers[{name}] or ")

    def _method(self, node: Node) -> None:
        self._recursion.note_call(node)

    def _function(self, node: Node) -> None:
        """gopher-lua's call stack is short, so a function that may be part of a recursion starts with `$depth();`."""
        self._declare_arg(node)
        if self._recursion.may_recurse(node):
            self.after(node.body.first - 1, " $depth();")

    def _declare_arg(self, function: Node) -> None:
        """A function with `...` gets Lua 5.0's `arg`, which is nil if it uses `...` too."""
        body = function.body
        closing_parenthesis = body.first - 1
        if self._source[closing_parenthesis - 1] == "..." and "arg" in self._source[body.first : function.last]:
            uses_dots = function.first in self.tree.vararg_readers
            self.after(closing_parenthesis, " local arg;" if uses_dots else " local arg=$varargs(...);")

    # Table constructors

    def _table(self, node: Node) -> None:
        """A constructor reports the order of its keys unless that is sorted, and its length if an item may be nil."""
        items = node.items
        keys: list[str] = []
        positional: list[Node] = []
        has_computed_key = False
        for item in items:
            if item.kind == "named":
                keys.append(self._source[item.first])
            elif item.kind != "keyed":
                positional.append(item)
            elif key := self._plain_key(item):
                keys.append(key)
            else:
                has_computed_key = True
            self._drop_extra_separators(item)
        spreads = bool(items) and items[-1].kind in MULTI_VALUED
        if has_computed_key:
            self._flatten(node, spreads)
            return
        if positional and any(item.kind not in _NEVER_NIL for item in positional):
            count = len(positional) - 1 if spreads else len(positional)
            self._pass_items(node, f"$list({count},", spreads)
        if len(keys) > 1 and keys != sorted(keys):
            self.wrap(node, "($keys(", ',"{}"))'.format("\\000".join(keys)))

    def _plain_key(self, item: Node) -> str | None:
        """The key of `["k"] = v`, if it is a string that needs no escape."""
        key = self.tree.string(item.key)
        is_plain = key and key.isascii() and key.isprintable() and '"' not in key and "\\" not in key
        return key if is_plain else None

    def _drop_extra_separators(self, item: Node) -> None:
        """`{ a,, b }` becomes `{ a, b }`."""
        if self._source[item.last + 1] != "}":
            extra = item.last + 2
            while self._source[extra] in (",", ";"):
                self.texts[extra] = ""
                extra += 1

    def _pass_items(self, table: Node, opening: str, spreads: bool) -> None:
        """Hand a constructor to a helper. The values that its last item spreads follow it as arguments.

        `{ a, f() }` becomes `($list(1, { a, }, f()))`.
        """
        if spreads:
            last = table.items[-1]
            self.before(last.first, "},")
            for index in range(last.last + 1, table.last + 1):
                self.texts[index] = ""
        self.wrap(table, "(" + opening, "))")

    def _flatten(self, table: Node, spreads: bool) -> None:
        """`{ [k] = 1, x = 2, 3 }` becomes `($build(3, { k, 1, "x", 2, $build, 3 }))`."""
        items = table.items[:-1] if spreads else table.items
        for item in items:
            if item.kind == "named":
                self.texts[item.first] = f'"{self._source[item.first]}"'
                self.texts[item.value.first - 1] = ","
            elif item.kind == "keyed":
                self.texts[item.first] = self.texts[item.key.last + 1] = ""
                self.texts[item.value.first - 1] = ","
            else:
                self.before(item.first, "$build,")
        self._pass_items(table, f"$build({len(items)},", spreads)

    # Statements

    def _local(self, node: Node) -> None:
        """`local t = {}` gets room for four items. Most become short lists, which would grow three times."""
        for value in node.values:
            if value.kind == "table" and not value.items:
                self.texts[value.first] = "{nil,nil,nil,nil"

    def _split_target(self, target: Node) -> None:
        """`t.k` becomes `t,"k"`, and `t[k]` becomes `t,k`."""
        self.texts[target.owner.last + 1] = ","
        self.texts[target.last] = f'"{self._source[target.last]}"' if target.kind == "field" else ""

    def _assign(self, node: Node) -> None:
        """`t.k = v` becomes `$assign(t,"k",v)`, and `t[#t + 1] = v` appends in place."""
        targets = node.targets
        if all(target.kind == "name" for target in targets):
            return
        equals = targets[-1].last + 1
        if len(targets) > 1:
            self._assign_several(node, equals)
            return
        self._split_target(targets[0])
        self.texts[equals] = ","
        owner = self._source[node.first]
        if self._source[node.first : equals] == (owner, "[", "#", owner, "+", "1", "]"):
            self.wrap(node, "do local $t,$k,$v=", _APPEND_BY_INDEX)
        else:
            self.wrap(node, "$assign(", ");")

    def _assign_several(self, node: Node, equals: int) -> None:
        """`a, t.k = 1, 2` keeps its tables, keys and values in locals, and then stores from right to left."""
        stores = []
        for i, target in enumerate(node.targets):
            if target.kind == "name":
                self.texts[target.first] = "nil,nil"
                stores.append(f"{self._source[target.first]}=$v{i}")
            else:
                self._split_target(target)
                stores.append(f"$assign($t{i},$k{i},$v{i})")
        places = ",".join(f"$t{i},$k{i}" for i in range(len(stores)))
        values = ",".join(f"$v{i}" for i in range(len(stores)))
        self.texts[equals] = with_own_names(f" local {values}=")
        self.wrap(node, f"do local {places}=", with_own_names(f" {' '.join(reversed(stores))} end;"))

    def _statement(self, node: Node) -> None:
        """`table.insert(t, v)` appends in place. Comparators of versions run it more than anything else."""
        call, first = node.call, node.first
        if self._source[first : first + 4] != ("table", ".", "insert", "("):
            return
        is_that_call = call.callee.last == first + 2
        is_on_one_line = "\n" not in "".join(self.tree.tokens.gaps[first + 1 : node.last + 1])
        if is_that_call and is_on_one_line and len(call.arguments) == 2 and self._is_one_value(call.arguments[-1]):
            self.texts[call.callee.last + 1] = ","
            self.texts[node.last] = ""
            self.wrap(node, "do local $f,$t,$v=", _APPEND_BY_INSERT)

    def _is_one_value(self, value: Node) -> bool:
        if value.kind == "call":
            return self.tree.text(value.callee) in ("tonumber", "tostring")
        return value.kind not in MULTI_VALUED

    def _named_function(self, node: Node) -> None:
        """`function t:f(a) end` becomes `$assign(t,"f",function(self,a) end)`."""
        target, opening_parenthesis = node.target, node.function.first
        if target.kind == "field":
            if self._source[target.last - 1] == ":":
                self.after(opening_parenthesis, "self" if self._source[opening_parenthesis + 1] == ")" else "self,")
            self._split_target(target)
            self.texts[node.first] = ""
            self.after(target.last, ",function")
            self.wrap(node, "$assign(", ");")

    def _for_number(self, node: Node) -> None:
        """`for i = 1, n` becomes `for i = 1, $bound(n)`: gopher-lua takes no string there."""
        for bound in node.values:
            is_arithmetic = bound.kind == "binary" and self.tree.operator(bound) not in ("and", "or")
            is_math = bound.kind == "call" and self._source[bound.first] == "math"
            if not (is_arithmetic or is_math or bound.kind in ("number", "unary")):
                self.wrap(bound, "$bound(")

    def _for_in(self, node: Node) -> None:
        """A loop over `gmatch` with one variable reads a list, and so calls no iterator.

        `for part in s:gmatch(p) do ... end` becomes:

            do local $s=s;local $m=$matches(s.gmatch,$s,p)
            for $i=1,1/0 do local part=$m[$i] if part==nil then break end; ... end end
        """
        call, *other_values = node.values
        if other_values or len(node.targets) > 1 or not self._is_gmatch(call):
            return
        name, keyword_in, keyword_do = self._source[node.first + 1], call.first - 1, call.last + 1
        self.texts[node.first] = "do"
        self.texts[node.first + 1] = ""
        opening_parenthesis = call.arguments[0].first - 1
        self.texts[opening_parenthesis] = ","
        if call.kind == "call":
            self.texts[keyword_in] = with_own_names("local $m=$matches(")
        else:
            # A name stays as it is, for the sake of errors. Anything else must not run twice.
            subject = self._source[call.first] if call.owner.kind == "name" else "$s"
            self.texts[keyword_in] = with_own_names("local $s=")
            self.texts[call.owner.last + 1] = ""
            self.texts[call.owner.last + 2] = with_own_names(f";local $m=$matches({subject}.gmatch,$s")
        self.texts[keyword_do] = with_own_names(f" for $i=1,1/0 do local {name}=$m[$i] if {name}==nil then break end;")
        self.after(node.last, " end")

    def _is_gmatch(self, call: Node) -> bool:
        """Whether this is `x.gmatch(s, p)` or `s:gmatch(p)`, with just those arguments, in parentheses."""
        if call.kind not in ("call", "method") or self.tree.called_name(call) != "gmatch":
            return False
        has_its_arguments = len(call.arguments) == (2 if call.kind == "call" else 1)
        return has_its_arguments and self._source[call.last] == ")" and call.arguments[-1].kind not in MULTI_VALUED

    def _return(self, node: Node) -> None:
        """`return s:rep(n)` becomes `return $pass(s:rep(n))`, unless the file defines a function of that name.

        A tail call would take its line out of errors and tracebacks.
        """
        if len(node.values) != 1:
            return
        [value] = node.values
        if value.kind in ("binary", "unary"):
            # It may have become the call of a helper.
            self.wrap(value, "(")
        elif value.kind in ("call", "method"):
            name = self.tree.called_name(value)
            if name and name not in self._own_functions:
                self.wrap(value, "$pass(")

    @cached_property
    def _own_functions(self) -> set[str]:
        return {function_name(self.tree, node) for node in self.tree.nodes if node.kind == "function"}


def _without_env(tree: Tree) -> tuple[str, ...]:
    """The tokens, with each variable `_ENV` renamed. It is an ordinary name in gopher-lua."""
    texts = list(tree.tokens.texts)
    for node in tree.nodes:
        if node.kind in ("name", "declared") and texts[node.first] == "_ENV":
            texts[node.first] = with_own_names("$env")
    return tuple(texts)


_RULES: dict[str, Callable[[Translation, Node], None]] = {
    "number": Translation._number,
    "string": Translation._string,
    "concat": Translation._concat,
    "binary": Translation._binary,
    "call": Translation._call,
    "method": Translation._method,
    "unary": Translation._unary,
    "function": Translation._function,
    "table": Translation._table,
    "local": Translation._local,
    "assign": Translation._assign,
    "statement": Translation._statement,
    "namedfunction": Translation._named_function,
    "fornumber": Translation._for_number,
    "forin": Translation._for_in,
    "return": Translation._return,
}
