"""What recorded cases can't show of mise's modules: confinement, limits, deadlines and round trips."""

import json
import tracemalloc

import pytest
from hypothesis import given, settings, strategies as st
from support import needs_symlinks, read_tree, write_tree

from vfox_sdk import DeadlineError, LimitError, LuaError, build_archive, load_plugin
from vfox_sdk.hosts import find_host
from vfox_sdk.model import limits
from vfox_sdk.model.platform import native_platform
from vfox_sdk.plugin.plugin import Plugin
from vfox_sdk.system.disk.confinement import ConfinedFiles
from vfox_sdk.system.system import System

MODULES = "".join(f'local {name} = require("{name}")\n' for name in ("archiver", "file", "html", "json"))


def write_plugin(folder, body):
    """A plugin whose EnvKeys runs `body`, with `input` as the context's path, and gives the text that it returns."""
    hook = f"""{MODULES}
    local function run(input) {body} end
    function PLUGIN:EnvKeys(ctx) return {{ {{ key = "RESULT", value = run(ctx.path) or "" }} }} end"""
    return write_tree(folder, {"metadata.lua": 'PLUGIN = { name = "a", version = "1" }', "hooks/env_keys.lua": hook})


def call(plugin, text=""):
    return plugin.call("EnvKeys", {"path": text})[0]["value"]


@pytest.fixture
def run(tmp_path):
    def run_body(body, text="", **options):
        with load_plugin(write_plugin(tmp_path / "plugin", body), host="mise", **options) as plugin:
            return call(plugin, text)

    return run_body


def test_a_confined_plugin_sees_its_changes_and_makes_none(tmp_path, monkeypatch):
    real = write_tree(tmp_path / "real", {"old/a": "a", "t.zip": build_archive("t.zip", {"top/b": "b"}).data})
    before = read_tree(real)
    monkeypatch.chdir(real)
    body = """
        file.move("old", "made/new")
        archiver.decompress("t.zip", "made/new", { strip_components = 1 })
        return json.encode({
            old_exists = file.exists("old"),
            old_status = file.stat("old") or false,
            listed = #file.list("made/new"),
            matched = #file.glob("**/[ab]"),
            content = file.read("made/new/a") .. file.read("made/new/b"),
        })"""
    system = System(files=ConfinedFiles(str(tmp_path / "sandbox")))
    with Plugin(write_plugin(tmp_path / "plugin", body), find_host("mise"), system, native_platform(), 60) as plugin:
        seen = json.loads(call(plugin))
    assert seen == {"old_exists": False, "old_status": False, "listed": 2, "matched": 2, "content": "ab"}
    assert read_tree(real) == before
    assert not (real / "made").exists()


def test_a_read_past_the_limit_is_refused(run, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "BODY_SIZE", 10)
    write_tree(tmp_path, {"large": "x" * 11})
    with pytest.raises(LimitError, match="larger than the limit"):
        run("pcall(file.read, input)", str(tmp_path / "large"))


def test_a_failure_names_the_path(run, tmp_path):
    with pytest.raises(LuaError, match=r"os error 2\): .*missing\.txt") as raised:
        run("file.read(input)", str(tmp_path / "missing.txt"))
    assert raised.value.kind == "module"


@needs_symlinks
def test_a_glob_through_loops_of_links_ends_at_the_deadline(run, tmp_path):
    (tmp_path / "loops").mkdir()
    for name in "ab":
        (tmp_path / "loops" / name).symlink_to(".", target_is_directory=True)
    with pytest.raises(DeadlineError):
        run('file.glob(input .. "/**/none")', str(tmp_path / "loops"), timeout=0.2)


@pytest.mark.parametrize("piece", ["<!--", "<a ", "<", "= ", "='", "<a>", "</a>", "<a     /"])
def test_a_page_that_repeats_one_piece_is_read_within_the_deadline(run, piece):
    body = 'return #html.parse("<p>x</p>" .. input:rep(50000)):find("p, p [x]").nodes'
    assert run(body, piece, timeout=10) == "0"


def test_nested_matches_are_searched_once(run):
    body = 'return #html.parse(("<a>"):rep(20000) .. ("</a>"):rep(20000)):find("a a a").nodes'
    assert run(body, timeout=10) == "19998"


def test_a_page_is_read_up_to_mises_limit_of_elements(run):
    assert run('return #html.parse(("<br>"):rep(100002)):find("br").nodes') == "100000"


def test_pages_that_are_no_longer_used_are_freed(run):
    tracemalloc.start()
    try:
        run('local page = ("x"):rep(2 ^ 20) for _ = 1, 40 do html.parse(page) end')
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < 40 * limits.MIB


def test_tables_nested_past_the_limit_are_not_encoded(run):
    with pytest.raises(LuaError, match="deeper than the limit"):
        run("local t = {} for _ = 1, 2000 do t = { t } end json.encode(t)")


@pytest.fixture(scope="module")
def round_trip(tmp_path_factory):
    folder = write_plugin(tmp_path_factory.mktemp("plugin"), "return json.encode(json.decode(input))")
    with load_plugin(folder, host="mise") as plugin:
        yield plugin


JSON_VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(-(2**53), 2**53) | st.floats(-1e300, 1e300) | st.text(),
    lambda values: st.lists(values) | st.dictionaries(st.text(), values),
    max_leaves=20,
)


@settings(max_examples=40)
@given(value=JSON_VALUES, escapes=st.booleans())
def test_json_survives_a_round_trip(round_trip, value, escapes):
    assert json.loads(call(round_trip, json.dumps(value, ensure_ascii=escapes))) == value
