"""What a Lua test may do on mise, and what the plugin under it still may not."""

import pytest
from support import ROOT, SAMPLE, write_tree

from vfox_sdk import run_tests

METADATA = 'PLUGIN = { name = "demo", version = "1" }'
LOAD = 'local plugin = require("vfox.test").load({ http = function() return { status_code = 200, body = "1" } end })\n'
HELPER = 'local h = dofile(debug.getinfo(1, "S").source:gsub("a_test", "helper") .. "")\n'
GET = 'require("http").get({ url = "https://a.test/" }).body'


@pytest.fixture
def error_of(tmp_path):
    """Runs one test file against a plugin whose Available has this body, and gives the file's error."""

    def run(hook_body, test, **files):
        files |= {
            "metadata.lua": METADATA,
            "hooks/available.lua": f"function PLUGIN:Available(ctx) {hook_body} end",
            "tests/a_test.lua": test,
        }
        (result,) = run_tests(write_tree(tmp_path, files), hosts=["mise"])
        return result.error

    return run


@pytest.mark.parametrize("plugin", [SAMPLE, ROOT / "examples/plugins/backend"], ids=["sample", "backend"])
def test_the_examples_pass_and_are_covered(plugin):
    report = run_tests(plugin, hosts=["mise"], coverage=True)
    assert [result.error for result in report.failures] == []
    assert report.coverage.lines.percent == 100


@pytest.mark.parametrize(
    "test",
    ['h.fails("vault locked", function() plugin:Available({}) end) error("vault locked")', 'require("cmd").exec("op")'],
    ids=["through a hook", "called directly"],
)
def test_a_command_that_the_helper_fails_shows_its_words(error_of, test):
    helper = {"tests/helper.lua": (ROOT / "templates/plugin/tests/helper.lua").read_text("utf-8")}
    error = error_of('require("cmd").exec("op")', f'{HELPER}{LOAD}h.commands(1, "vault locked") {test}', **helper)
    assert "vault locked" in error
    assert "userdata" not in error


def test_a_test_can_tell_the_host(error_of):
    assert error_of("", LOAD + 'assert(require("vfox.test").host == "mise" and not plugin.PreUse)') is None


def test_the_test_has_debug_and_the_plugin_has_not(error_of):
    test = 'assert(debug.getinfo(1, "S").source:find("^[^@].*a_test.lua$")) assert(plugin:Available({})[1].version == "nil")'
    assert error_of("return { { version = type(debug) } }", LOAD + test) is None


def test_debug_does_not_open_our_own_functions(error_of):
    assert error_of("", LOAD + "assert(debug.getupvalue(print, 1) == nil and not debug.getregistry)") is None


def test_the_test_may_catch_around_a_request(error_of):
    test = "assert(xpcall(function() assert(plugin:Available({})[1].version == '1') end, tostring))"
    assert error_of(f"return {{ {{ version = {GET} }} }}", LOAD + test) is None


def test_the_plugin_may_not_catch_around_a_request(error_of):
    assert "attempt to yield" in error_of(f"assert(pcall(function() return {GET} end))", LOAD + "plugin:Available({})")


def test_a_test_may_make_a_request_outside_a_hook(error_of):
    assert error_of("", LOAD + f"assert({GET} == '1')") is None


def test_commands_are_refused_until_the_test_replaces_them(error_of):
    hook = 'return { { version = require("cmd").exec("tool --version") } }'
    assert "cmd.exec is disabled" in error_of(hook, LOAD + "plugin:Available({})")
    stub = 'require("cmd").exec = function() return "2" end assert(plugin:Available({})[1].version == "2")'
    assert error_of(hook, LOAD + stub) is None


def test_only_the_test_may_change_the_runtime(error_of):
    test = 'RUNTIME.osType = "plan9" assert(plugin:Available({})[1].version == "plan9")'
    assert error_of("return { { version = RUNTIME.osType } }", LOAD + test) is None
    assert "read-only" in error_of('RUNTIME.osType = "plan9"', LOAD + "plugin:Available({})")


def test_a_replaced_hook_stays_when_its_file_runs_again(error_of):
    test = "function PLUGIN:Available() return { { version = 'fake' } } end assert(plugin:Available({})[1].version == 'fake')"
    assert error_of("return {}", LOAD + test) is None


def test_the_environment_is_the_tests_with_the_variables_of_options(error_of):
    hook = 'function PLUGIN:PreInstall() return { version = os.getenv("A") .. os.getenv("MISE_TOOL_OPTS__N") .. type(os.getenv("PATH")) } end'
    test = """local plugin = require("vfox.test").load({ env = { A = "a" } })
        assert(plugin:PreInstall({ version = "1", options = { n = 2 } }).version == "a2nil")"""
    assert error_of("", test, **{"hooks/pre_install.lua": hook}) is None


def test_a_result_is_filled_in_as_on_vfox(error_of):
    test = 'local release = plugin:Available({})[1] assert(release.note == "" and #release.addition == 0 and release.checksum == nil)'
    assert error_of("return { { version = 1 } }", LOAD + test) is None


def test_a_crash_of_mise_fails_the_file_even_under_pcall(error_of):
    test = LOAD + "pcall(plugin.Available, plugin, {})"
    assert "crashes mise" in error_of('require("cmd").exec("a", nil)', test)
