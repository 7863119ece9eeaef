"""The parser's two grammars, and the named fields of its tree."""

import pytest

from vfox_sdk import LuaError
from vfox_sdk.lua.syntax.parser import parse
from vfox_sdk.lua.syntax.tree import Node


@pytest.mark.parametrize(
    ("source", "kind", "fields"),
    [
        ("x = (a)", "paren", {"operand": "a"}),
        ("x = not a", "unary", {"operand": "a"}),
        ("x = a + b", "binary", {"left": "a", "right": "b"}),
        ("x = a .. b .. c", "concat", {"operands": ["a", "b", "c"]}),
        ("x = t.k", "field", {"owner": "t"}),
        ("x = t[k]", "index", {"owner": "t", "key": "k"}),
        ("f(a, b)", "call", {"callee": "f", "arguments": ["a", "b"]}),
        ("t:f(a)", "method", {"owner": "t", "arguments": ["a"]}),
        ("x = function(a, ...) f() end", "function", {"parameters": ["a"], "body": "f()"}),
        ("x = { a, k = v }", "table", {"items": ["a", "k=v"]}),
        ("x = { k = v }", "named", {"value": "v"}),
        ("x = { [k] = v }", "keyed", {"key": "k", "value": "v"}),
        ("f() g()", "block", {"statements": ["f()", "g()"]}),
        ("f()", "statement", {"call": "f()"}),
        ("local a, b", "local", {"targets": ["a", "b"], "values": []}),
        ("a, t.k = 1, 2", "assign", {"targets": ["a", "t.k"], "values": ["1", "2"]}),
        ("function t:f() end", "namedfunction", {"target": "t:f", "function": "()end"}),
        ("if a then f() elseif b then g() end", "if", {"conditions": ["a", "b"], "else_block": None}),
        ("if a then f() else g() end", "if", {"conditions": ["a"], "blocks": ["f()"], "else_block": "g()"}),
        ("while a do f() end", "while", {"condition": "a", "body": "f()"}),
        ("repeat f() until a", "repeat", {"condition": "a", "body": "f()"}),
        ("for i = 1, 9 do f() end", "fornumber", {"targets": ["i"], "values": ["1", "9"], "body": "f()"}),
        ("return a, b", "return", {"values": ["a", "b"]}),
    ],
)
def test_fields_name_the_parts_of_a_node(source, kind, fields):
    tree = parse(source.encode(), "main.lua")
    [node] = [each for each in tree.nodes if each.kind == kind]

    def as_text(part):
        if part is None:
            return None
        return tree.text(part) if isinstance(part, Node) else [tree.text(each) for each in part]

    assert {name: as_text(getattr(node, name)) for name in fields} == fields


@pytest.mark.parametrize("source", [b"local goto = t.goto", b"x = 0x1p4", b"--[= a note\nx = 1", b"x =\f1"])
def test_c_lua_takes_what_gopher_lua_refuses(source):
    assert len(parse(source, "main.lua", has_goto=False).root.statements) == 1
    with pytest.raises(LuaError, match=r"main.lua:1: syntax error"):
        parse(source, "main.lua")
