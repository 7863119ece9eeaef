"""Properties of the dialect and its modules, on generated input."""

import json

import pytest
from hypothesis import given, strategies as st
from lupa import lua52
from support import PLAIN_PLUGIN, write_tree

from vfox_sdk import LuaError, Package, Release, load_plugin
from vfox_sdk.hosts.vfox.translate import Translation
from vfox_sdk.lua.syntax.parser import parse
from vfox_sdk.model.text import lua_string, to_text


@pytest.fixture(scope="module")
def plugin(tmp_path_factory):
    """A plugin whose PreUse and Available run the Lua that they are given."""
    hooks = """function PLUGIN:PreUse(ctx) return { version = assert(loadstring(ctx.version, "chunk"))() } end
        function PLUGIN:Available(ctx) return loadstring(ctx.args[1])() end"""
    with load_plugin(write_tree(tmp_path_factory.mktemp("plugin"), {"main.lua": PLAIN_PLUGIN + hooks})) as loaded:
        yield loaded


any_text = st.binary(max_size=8).map(to_text)


@given(st.lists(st.tuples(any_text, st.dictionaries(any_text, any_text, max_size=3)), max_size=4))
def test_the_codec_keeps_every_byte(plugin, rows):
    def table(headers):
        return ",".join(f"[{lua_string(name)}]={lua_string(value)}" for name, value in headers.items())

    items = ",".join(
        f"{{version={lua_string(version)},addition={{{{headers={{{table(headers)}}}}}}}}}" for version, headers in rows
    )
    expected = tuple(Release(version, addition=(Package(headers=headers),)) for version, headers in rows)
    assert plugin.available([f"return {{{items}}}"]) == expected


json_values = st.recursive(
    st.booleans() | st.text() | st.integers(-(2**53), 2**53) | st.floats(allow_nan=False, allow_infinity=False),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.text(max_size=4), inner, min_size=1, max_size=4),
    max_leaves=10,
)


@given(json_values, st.booleans())
def test_json_survives_a_round_trip(plugin, value, ascii_only):
    text = lua_string(json.dumps(value, ensure_ascii=ascii_only))
    encoded = plugin.pre_use(f'local json = require("json") return json.encode((json.decode({text})))')
    assert json.loads(encoded, parse_int=float) == json.loads(json.dumps(value), parse_int=float)


@given(st.lists(st.integers(0, 30), min_size=2, max_size=200))
def test_sort_sorts(plugin, numbers):
    code = f"local t = {{ {str(numbers)[1:-1]} }} table.sort(t) return table.concat(t, ', ')"
    assert plugin.pre_use(code) == str(sorted(numbers))[1:-1]


keys = st.sampled_from([1, 2, 3, 5, 0, -1, 1.5, "a", "m", "z", "b c"])


@given(st.lists(keys, unique=True, max_size=4), st.lists(st.tuples(keys, st.booleans()), max_size=12))
def test_key_order_and_length_follow_a_plain_model(plugin, initial, changes):
    # A dict keeps each key where it first got a value.
    model = dict.fromkeys(initial, True)
    for key, is_set in changes:
        if is_set or key in model:
            model[key] = is_set
    indexes = sorted(key for key in model if model[key] and isinstance(key, int) and key > 0)
    expected = [*indexes, *(key for key in model if model[key] and key not in indexes)]
    code = f"local t = {{ {','.join(f'[{json.dumps(key)}] = 1' for key in initial)} }} "
    code += " ".join(f"t[{json.dumps(key)}] = {1 if is_set else 'nil'}" for key, is_set in changes)
    code += " local seen = #t for key in pairs(t) do seen = seen .. '|' .. key end return seen"
    assert plugin.pre_use(code) == "|".join(map(str, [max(indexes, default=0), *expected]))


# Programs that mean the same in every Lua. Tokens are joined by `~`, which becomes any kind of space.
SIMPLE_NUMBERS = ["1", "07", "0x1F", "x", "t~.~a", "t~[~'b'~]", "#~list", "#~'a\\n'", "note~(~x~)", "t~:~get~(~)"]
# Each of these takes two numbers.
NUMBER_FORMS = [
    "{0}~+~{1}",
    "(~{0}~-~ -~{1}~)",
    "(~-~x~^~2~*~'2'~+~{0}~%~{1}~)",
    "(~{0}~<~{1}~and~1~or~2~)",
    "math~.~max~(~{0}~,~tonumber~(~x~)~,~{1}~)",
    "#~(~{0}~..~'é'~..~[[\n]]~..~(~{1}~)~)",
    "(~{{~z~=~{0}~;~a~=~{1}~}}~)~.~z",
    "#~{{~{0}~,~two~(~{1}~)~,~}}",
    "(~{{~[~x~+~0.5~]~=~{0}~,~two~(~{1}~)~}}~)~[~2~]",
    "first~{{~{0}~,~{1}~}}",
    "(~function~(~...~)~return~select~(~2~,~...~)~end~)~(~{0}~,~{1}~)",
]
STATEMENT_FORMS = [
    "x~=~{0}~%~99",
    "t~.~a~=~{0}~%~99~,~{1}",
    "t~[~'b'~]~,~x~,~t~.~a~=~{0}~%~99~,~{1}~%~99~,~3",
    "list~[~#~list~+~1~]~=~{0}",
    "table.insert(~list~,~{0}~)",
    "function~t~:~get~(~)~return~tonumber~(~self~.~a~)~end",
    "local~y~,~z~=~{{~}}~,~{0}~y~[~1~]~=~z~note~(~y~[~1~]~)",
    "note~(~debug.getinfo(1).currentline~)",
]
# Each of these takes two statements.
BLOCK_FORMS = [
    "{0}~{1}",
    "{0}~;~{1}",
    "if~x~>~9~then~{0}~else~{1}~end",
    "for~i~=~1~,~first{{2}}~do~{0}~goto~on~{1}~::on::~end",
    "for~digit~in~tostring~(~x~)~:~gmatch~(~'%d'~)~do~(~note~)~(~digit~)~{0}~end~{1}",
    "for~digit~in~string~.~gmatch~(~x~,~'%d'~)~do~note~(~tonumber~(~digit~)~)~{0}~break~end~{1}",
]


def filled(forms, parts, wrapper="{}"):
    """One of the forms, with two of the parts in it."""

    def fill(form, first, second):
        return form.format(wrapper.format(first), wrapper.format(second))

    return st.builds(fill, st.sampled_from(forms), parts, parts)


numbers = st.recursive(
    st.sampled_from(SIMPLE_NUMBERS), lambda inner: filled(NUMBER_FORMS, inner, "(~{}~%~900~+~1000~)"), max_leaves=4
)
statements = st.recursive(
    filled(STATEMENT_FORMS, numbers), lambda inner: filled(BLOCK_FORMS, inner, "do~{}~end"), max_leaves=4
)
PRELUDE = """local x, t, list, log = 1, { a = 2, b = 3, get = function() return 4 end }, {}, ""
local function note(value) log = log .. value .. "," return value end
local function two(value) return value, 2 end
local function first(values) return values[1] end
"""


@given(statements, st.randoms(use_true_random=False))
def test_translation_keeps_meaning_and_lines(plugin, program, random):
    body = "".join(token + random.choice([" ", " ", "\n", " --[[c]] ", " -- c\r\n"]) for token in program.split("~"))
    source = f"{PRELUDE}{body} return log .. x .. ',' .. t.a .. ',' .. t.b .. ',' .. #list .. ',' .. (list[1] or '')"
    assert plugin.pre_use(source) == lua52.LuaRuntime().execute(source)


SOUP = (
    r"""( ) { } [ ] = , ; . .. ... : :: # - -- x 1 'a' " [[ ]] \ function end local return if then for in do""".split()
)
SOUP.append("\n")


@given(st.lists(st.sampled_from(SOUP), max_size=12))
def test_any_source_is_translated_or_refused_by_line(words):
    source = " ".join(words).encode()
    try:
        translated = Translation(parse(source, "chunk")).render()
    except LuaError as error:
        assert 1 <= error.line <= source.count(b"\n") + 1
    else:
        assert translated.count("\n") == source.count(b"\n") + 1
