import shutil

from support import LOAD, SAMPLE, write_tree

PYTHON_TESTS = """
import pytest
from vfox_sdk import LuaError, build_archive

@pytest.mark.vfox_platforms
def test_each(vfox_plugin, vfox_platform):
    assert vfox_plugin.pre_install("1").url == f"https://example.com/sample-1-{vfox_platform.os}-{vfox_platform.arch}.zip"

@pytest.mark.vfox_platforms("linux/386")
def test_one(vfox_plugin):
    assert "linux-386" in vfox_plugin.pre_install("1").url

def test_offline(vfox_plugin):
    with pytest.raises(LuaError, match="HTTP is disabled"):
        vfox_plugin.available()

def test_install(vfox_workspace, vfox_http):
    vfox_http.get("https://example.com/*.zip", build_archive("a.zip", {"bin/a": "", "b": ""}))
    assert vfox_workspace.install("1").version == "1"
"""


def test_a_plugins_suite_under_xdist(pytester, monkeypatch):
    monkeypatch.setenv("VFOX_SAMPLE_MIRROR", "https://unseen.test")
    shutil.copytree(SAMPLE, pytester.path, dirs_exist_ok=True)
    write_tree(pytester.path, {"tests/test_it.py": PYTHON_TESTS, "tests/deep/bad_test.lua": LOAD + 'error("broken")'})
    result = pytester.runpytest_subprocess("-n", "2", "--strict-markers")
    result.assert_outcomes(passed=2 * 3 + 6 + 3, failed=2)
    result.stdout.fnmatch_lines(["*bad_test.lua:2: broken*"])


def test_a_project_with_no_plugin(pytester):
    tests = "def test_plain(): pass\ndef test_asks(vfox_plugin): pass"
    write_tree(
        pytester.path, {"main.lua": "function love.draw() end", "tests/a_test.lua": "error()", "test_it.py": tests}
    )
    result = pytester.runpytest_subprocess()
    result.assert_outcomes(passed=1, errors=1)
    result.stdout.fnmatch_lines(["*no vfox plugin above*"])


HOST_TESTS = """
import pytest
from vfox_sdk import Response

@pytest.mark.vfox_hosts
def test_each(vfox_plugin, vfox_host):
    assert vfox_plugin.host == vfox_host

def test_first(vfox_host):
    assert vfox_host == "mise"

def test_wrong_mirror(vfox_plugin, vfox_http):
    vfox_http.get("*", Response(404))
    vfox_plugin.available()

def test_wrong_mirror_in_a_step(vfox_workspace, vfox_http):
    vfox_http.get("*", Response(404))
    vfox_workspace.install("latest")
"""


def test_hosts_and_how_failures_look(pytester):
    shutil.copytree(SAMPLE, pytester.path, dirs_exist_ok=True, ignore=shutil.ignore_patterns("tests"))
    load = 'require("vfox.test").load({ http = function() return { status_code = 404 } end })'
    files = {
        "vfox-sdk.toml": 'hosts = ["mise", "vfox"]',
        "tests/test_it.py": HOST_TESTS,
        "tests/a_test.lua": f'local plugin = {load}\nif require("vfox.test").host then plugin:Available({{}}) end',
    }
    write_tree(pytester.path, files)
    result = pytester.runpytest_subprocess("--strict-markers")
    result.assert_outcomes(passed=4, failed=3)
    explanation = ["*GET https://example.com/releases -> 404", '* lib/releases.lua:*: error("cannot fetch *']
    titles = ["*_ a_test.lua?mise? _*", "*_ test_wrong_mirror _*", "*_ test_wrong_mirror_in_a_step _*"]
    result.stdout.fnmatch_lines([line for title in titles for line in (title, *explanation)])
    result.stdout.no_re_match_line(r".*vfox_sdk[/\\].*\.py:\d+")


def test_a_plugin_that_does_not_load_is_shown_without_our_frames(pytester):
    tests = "def test_fixture(vfox_plugin): pass\ndef test_call(load_vfox_plugin): load_vfox_plugin()"
    write_tree(pytester.path, {"main.lua": 'PLUGIN = {}\nerror("broken")', "test_it.py": tests})
    result = pytester.runpytest_subprocess()
    result.assert_outcomes(failed=1, errors=1)
    result.stdout.fnmatch_lines(['*main.lua:2: error("broken")'] * 2)
    result.stdout.no_re_match_line(r".*(vfox_sdk|_pytest)[/\\].*\.py:\d+")


def test_a_timeout_that_is_no_number(pytester):
    write_tree(pytester.path, {"main.lua": "PLUGIN = {}", "tests/a_test.lua": LOAD})
    result = pytester.runpytest_subprocess("-o", "vfox_timeout=5s")
    result.stdout.fnmatch_lines(["vfox_timeout must be a number of seconds, not '5s'"])


def test_a_lua_test_of_an_env_plugin_ends_at_its_deadline(pytester):
    files = {
        "metadata.lua": 'PLUGIN = { name = "env", version = "1" }',
        "hooks/mise_env.lua": "function PLUGIN:MiseEnv() return {} end",
        "tests/a_test.lua": LOAD + 'local _ = ("a"):rep(200):find(("a-"):rep(20) .. "b")',
        "tests/b_test.lua": LOAD + "plugin:MiseEnv({})",
    }
    write_tree(pytester.path, files)
    result = pytester.runpytest_subprocess("-o", "vfox_timeout=1")
    result.assert_outcomes(passed=1, failed=1)
    result.stdout.fnmatch_lines(["deadline exceeded*"])
