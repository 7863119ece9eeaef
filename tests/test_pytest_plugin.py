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
    result.assert_outcomes(passed=3 + 6 + 3, failed=1)
    result.stdout.fnmatch_lines(["*bad_test.lua:2: broken*"])


def test_a_project_with_no_plugin(pytester):
    tests = "def test_plain(): pass\ndef test_asks(vfox_plugin): pass"
    write_tree(
        pytester.path, {"main.lua": "function love.draw() end", "tests/a_test.lua": "error()", "test_it.py": tests}
    )
    result = pytester.runpytest_subprocess()
    result.assert_outcomes(passed=1, errors=1)
    result.stdout.fnmatch_lines(["*no vfox plugin above*"])
