"""Which files coverage and mutation take for the author's own source."""

import pytest
from support import LOAD

from vfox_sdk import run_mutations, run_tests

MODULE = "return function(n) return n + 1 end"
PLUGIN = {
    "lib/own.lua": MODULE,
    "tests/a_test.lua": LOAD,
    "vfox-sdk.toml": 'hosts = ["vfox"]',
}


def measured(folder):
    return [file.path for file in run_tests(folder, coverage=True).coverage.files]


@pytest.mark.parametrize("name", ["own.spec.lua", "own_spec.lua", "own.test.lua", "own_test.lua"])
def test_a_test_beside_the_source_is_not_measured(make_plugin, name):
    assert measured(make_plugin(files=PLUGIN | {f"lib/{name}": MODULE})) == ["lib/own.lua", "main.lua"]


@pytest.mark.parametrize(
    "pattern", ["lib/vendor/json.lua", "./lib/vendor/", r"lib\vendor\json.lua", "lib/vendor/*.lua", "lib/vendor/**/*"]
)
def test_what_the_settings_exclude_is_not_measured(make_plugin, pattern):
    files = {"lib/vendor/json.lua": MODULE, "vfox-sdk.toml": f"exclude = ['{pattern}']"}
    assert measured(make_plugin(files=PLUGIN | files)) == ["lib/own.lua", "main.lua"]


def test_a_pattern_that_excludes_nothing_gets_a_note(make_plugin, capsys):
    measured(make_plugin(files=PLUGIN | {"vfox-sdk.toml": 'exclude = ["lib/jsno.lua"]'}))
    assert "excludes 'lib/jsno.lua', which matches no source file" in capsys.readouterr().err


def test_mutation_leaves_out_the_same_files(make_plugin):
    files = {"lib/own.spec.lua": MODULE, "lib/json.lua": MODULE, "vfox-sdk.toml": 'exclude = ["lib/json.lua"]'}
    mutants = run_mutations(make_plugin(files=PLUGIN | files)).mutants
    assert {mutant.path for mutant in mutants} - {"main.lua"} == {"lib/own.lua"}
